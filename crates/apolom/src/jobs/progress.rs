//! How long jobs tell a front end what they are doing.

pub trait Progress: Sync {
    /// A task is under way, and this share of it is done if that is known. It is told again and again.
    fn working(&self, _task: &str, _share: Option<f64>) {}

    /// A task is over. `outcome` is a few words on it, if there is something to say.
    fn done(&self, _task: &str, _outcome: Option<&str>) {}
}

impl Progress for () {}
