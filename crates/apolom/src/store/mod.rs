//! What Apolom keeps on disk, and how it gets there safely.

pub(crate) mod build_lock;
pub mod record;

pub use apolom_copy::{digests, outputs, paths};
pub(crate) use apolom_copy::{json, manifest};

#[cfg(test)]
mod tests {
    #[test]
    fn no_report_may_be_named_like_a_log() {
        for extension in apolom_logs::FORMATS.iter().flat_map(|format| format.extensions) {
            assert!(super::outputs::check_report_name(format!("run.{extension}").as_ref()).is_err(), "{extension}");
        }
    }
}
