//! Text in a log, as the numbers that stand for it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use apolom_diag::Diagnostic;

const MOST_LABELS: usize = 1 << 20;
/// Codes count up from here, far from the values of any enumeration.
const FIRST_CODE: f64 = 4.0e15;

#[derive(Default)]
struct Dictionary {
    codes: HashMap<String, f64>,
    texts: HashMap<u64, String>,
    /// The texts that a spec names.
    mentioned: HashSet<String>,
}

/// Shared by all readers of one run, so that the same text is the same number everywhere.
#[derive(Clone, Default)]
pub struct Labels(Arc<Mutex<Dictionary>>);

impl Labels {
    fn dictionary(&self) -> MutexGuard<'_, Dictionary> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes `text` another spelling of the text that has this code.
    pub fn add_spelling(&self, text: &str, code: f64) {
        self.dictionary().codes.insert(text.into(), code);
    }

    /// The code of a text, which gets a new one if it has none yet. `None` if that would exceed `MOST_LABELS`.
    pub fn code(&self, text: &str) -> Option<f64> {
        let mut dictionary = self.dictionary();
        if let Some(&code) = dictionary.codes.get(text) {
            return Some(code);
        }
        if dictionary.codes.len() >= MOST_LABELS {
            return None;
        }
        let code = FIRST_CODE + dictionary.codes.len() as f64;
        dictionary.codes.insert(text.into(), code);
        dictionary.texts.insert(code.to_bits(), text.into());
        Some(code)
    }

    /// Like `code`, with an error for too many.
    pub fn code_within_limit(&self, text: &str) -> Result<f64, Diagnostic> {
        self.code(text).ok_or_else(|| Diagnostic::error("the log has over a million different labels"))
    }

    /// Like `code`, and also remembers that a spec names the text.
    pub fn mention(&self, text: &str) -> Option<f64> {
        self.dictionary().mentioned.insert(text.into());
        self.code(text)
    }

    /// A text of the spec, such as `RUN`, and one of a log that only adds a prefix to it, such as `Mode.RUN`.
    pub fn qualified_twin(&self) -> Option<[String; 2]> {
        let dictionary = self.dictionary();
        let logged = dictionary.codes.keys().filter(|&text| !dictionary.mentioned.contains(text));
        let twins = logged.filter_map(|qualified| {
            let (_prefix, bare) = qualified.rsplit_once('.')?;
            Some([dictionary.mentioned.get(bare)?, qualified])
        });
        let [bare, qualified] = twins.min()?;
        Some([bare.clone(), qualified.clone()])
    }

    /// Two texts that differ in letter case alone, if there are any.
    pub fn look_alikes(&self) -> Option<[String; 2]> {
        let mut texts: Vec<_> =
            self.dictionary().codes.keys().map(|text| (text.to_lowercase(), text.clone())).collect();
        texts.sort_unstable();
        let [(_, first), (_, second)] =
            texts.array_windows().find(|[(lowercase, _), (next_lowercase, _)]| lowercase == next_lowercase)?;
        Some([first.clone(), second.clone()])
    }

    pub fn text(&self, code: f64) -> Option<String> {
        self.dictionary().texts.get(&code.to_bits()).cloned()
    }
}
