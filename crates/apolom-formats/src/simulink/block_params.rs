//! Looking up a block's parameters, with the file's defaults behind them.

use apolom_model::Params;

#[derive(Clone, Copy)]
pub struct BlockParams<'a> {
    pub written: &'a Params,
    pub defaults: Option<&'a Params>,
}

impl<'a> BlockParams<'a> {
    /// The parameter's written value, or else its default, or else the empty string.
    pub fn get(self, name: &str) -> &'a str {
        self.written.get(name).or_else(|| self.defaults?.get(name)).unwrap_or_default()
    }

    /// Like [`Self::get`], but gives `fallback` if the parameter is missing or empty.
    pub fn get_or(self, name: &str, fallback: &'a str) -> &'a str {
        match self.get(name) {
            "" => fallback,
            value => value,
        }
    }

    pub fn is_on(self, name: &str) -> bool {
        self.get(name) == "on"
    }
}
