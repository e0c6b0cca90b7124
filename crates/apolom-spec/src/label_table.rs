//! The numbers that enumerations give to text.

/// Each entry has the code that stands for a label in the logs, and that label's number.
#[derive(Debug, Clone, Default)]
pub struct LabelTable(Vec<(f64, f64)>);

impl LabelTable {
    pub fn new(mut entries: Vec<(f64, f64)>) -> Self {
        entries.sort_by(|(code, _), (other_code, _)| code.total_cmp(other_code));
        entries.dedup_by_key(|(code, _)| *code);
        Self(entries)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    fn number_of(&self, code: f64) -> Option<f64> {
        let position = self.0.binary_search_by(|(known_code, _)| known_code.total_cmp(&code)).ok()?;
        let (_, number) = self.0[position];
        Some(number)
    }

    #[inline]
    pub fn has(&self, code: f64) -> bool {
        self.number_of(code).is_some()
    }

    /// The number of the label with this code. Text that is not in the table keeps its code, which equals no value of
    /// an enumeration.
    #[inline]
    pub fn decode(&self, code: f64) -> f64 {
        self.number_of(code).unwrap_or(code)
    }
}
