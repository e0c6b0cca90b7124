//! What the tests of the passes share.

use apolom_diag::{Diagnostic, Result, Source};

use crate::{Options, Program, SignalInfo, Signals, Spec, compile};

/// `v` and `w` have two elements, `u` has three, `m` is 2 by 2, and `mode` is text. `missing` and `time` are not
/// logged, and any other name is a scalar.
struct Logged;

impl Signals for Logged {
    fn signal(&self, name: &str) -> std::result::Result<Option<SignalInfo>, Diagnostic> {
        let shape = match name {
            "missing" | "time" => return Err(Diagnostic::error(format!("no signal `{name}`"))),
            "v" | "w" => vec![2],
            "u" => vec![3],
            "m" => vec![2, 2],
            _ => Vec::new(),
        };
        Ok(Some(SignalInfo { shape, is_text: name == "mode" }))
    }

    fn has(&self, name: &str) -> bool {
        name == "speed"
    }

    fn label(&self, text: &str, same_as: Option<f64>) -> f64 {
        same_as.unwrap_or(1e15 + text.bytes().fold(0.0, |code, byte| code * 3.0 + f64::from(byte)))
    }
}

/// Removes the leading line break and the indentation from a test's multi-line text.
pub fn unindented(text: &str) -> String {
    text.trim_start_matches('\n').replace("        ", "")
}

pub fn source(text: &str) -> Source {
    Source::new("s.trio", &unindented(text))
}

pub fn compile_text(text: &str, options: &Options) -> Result<Program> {
    compile(&Spec::parse(source(text)), &Logged, options)
}

/// Renders diagnostics as a user sees them.
pub fn rendered(problems: &[Diagnostic]) -> String {
    joined(problems, "\n", |problem| problem.render_plain())
}

pub fn joined<T>(items: impl IntoIterator<Item = T>, separator: &str, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(separator)
}

/// A line for each input, with what `show` makes of it.
pub fn table(inputs: &[&str], show: impl Fn(&str) -> String) -> String {
    let width = inputs.iter().map(|input| input.chars().count()).max().unwrap_or(0);
    joined(inputs, "\n", |input| format!("{input:width$}  =>  {}", show(input)))
}
