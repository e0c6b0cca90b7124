//! The results of a search's runs so far, so that one which is killed can go on where it was.
//!
//! A search makes the same choices from the same results. So it simply starts again, and finds its answers here.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use apolom_diag::{Diagnostic, Result};

use super::observer::Observation;

pub struct Journal {
    path: PathBuf,
    /// By a digest of all that the run was asked.
    earlier: HashMap<String, Observation>,
    file: Mutex<File>,
}

impl Journal {
    /// `campaign` is a digest of the files and options. A line that the kill has cut short is passed over.
    pub fn open(folder: &Path, campaign: &str, resumes: bool) -> Result<Self> {
        let path = folder.join(format!("journal-{}.jsonl", &campaign[..16]));
        let text = if resumes { std::fs::read_to_string(&path).unwrap_or_default() } else { String::new() };
        let earlier = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let opened = File::options().create(true).write(true).append(resumes).truncate(!resumes).open(&path);
        let file = Mutex::new(opened.map_err(|error| Diagnostic::io("write", &path, &error))?);
        Ok(Self { path, earlier, file })
    }

    pub fn earlier_count(&self) -> usize {
        self.earlier.len()
    }

    pub fn recall(&self, question: &str) -> Option<Observation> {
        self.earlier.get(question).cloned()
    }

    pub fn note(&self, question: &str, observation: &Observation) -> Result<()> {
        let line = format!("\n{}", serde_json::json!([question, observation]));
        let written = self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes());
        Ok(written.map_err(|error| Diagnostic::io("write", &self.path, &error))?)
    }

    /// A search that has ended leaves nothing to resume, since the simulator may change unseen before the next.
    pub fn discard(self) {
        drop(self.file);
        _ = std::fs::remove_file(self.path);
    }
}
