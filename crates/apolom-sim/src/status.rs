//! How a job ended, as the drivers write it: a word, any message, and the line `end`.

use std::path::Path;

const STATUS_FILE: &str = "apolom_status.txt";
const UNLOADED: &str = "the model did not load";

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// With the time at which the run ended, where the simulator can tell, and its warnings.
    Finished(Option<f64>, Vec<String>),
    /// With the simulator's own words.
    Failed(String),
    TimedOut,
    /// The observer had seen enough.
    Stopped,
    Interrupted,
}

impl Outcome {
    /// What the driver has said of the job in this folder, once it is over.
    pub fn read(folder: &Path) -> Option<Self> {
        let bytes = std::fs::read(folder.join(STATUS_FILE)).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines.dedup();
        match lines[..] {
            ["failed", ref message @ .., "end"] => Some(Self::Failed(message.join("\n"))),
            ["unloadable", ref message @ .., "end"] => {
                Some(Self::Failed(format!("{UNLOADED}: {}", message.join("\n"))))
            }
            [status, ref warnings @ .., "end"] => Some(Self::Finished(
                status.strip_prefix("finished")?.trim().parse().ok(),
                warnings.iter().map(|&own| own.into()).collect(),
            )),
            _ => None,
        }
    }

    /// Puts paths in place of the marks with a block's id that the driver leaves in messages.
    pub fn name_blocks(&mut self, path_of: impl Fn(&str) -> Option<String>) {
        let messages = match self {
            Self::Finished(_, warnings) => warnings.as_mut_slice(),
            Self::Failed(words) => std::slice::from_mut(words),
            _ => &mut [],
        };
        let named = |marked: &str| {
            let (id, rest) = marked.split_once('}').unwrap_or((marked, ""));
            format!("(at `{}`){rest}", path_of(id).unwrap_or(id.into()))
        };
        for message in messages {
            let mut parts = message.split("{block ");
            *message = parts.next().map(String::from).into_iter().chain(parts.map(named)).collect();
        }
    }

    pub(crate) fn is_unloaded(&self) -> bool {
        matches!(self, Self::Failed(words) if words.starts_with(UNLOADED))
    }

    pub(crate) fn has_begun(folder: &Path) -> bool {
        folder.join(STATUS_FILE).exists()
    }

    pub fn forget(folder: &Path) {
        _ = std::fs::remove_file(folder.join(STATUS_FILE));
    }
}
