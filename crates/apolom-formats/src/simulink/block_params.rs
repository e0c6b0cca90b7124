//! Looking up a block's parameters, with the file's defaults behind them.

use apolom_model::Params;

#[derive(Clone, Copy)]
pub struct BlockParams<'a> {
    pub written: &'a Params,
    pub defaults: Option<&'a Params>,
}

impl<'a> BlockParams<'a> {
    /// Empty if there is no such parameter.
    pub fn get(self, name: &str) -> &'a str {
        self.written.get(name).or_else(|| self.defaults?.get(name)).unwrap_or_default()
    }

    /// The fallback also stands for an empty value.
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
