//! STL as Breach, RTAMT and MoonLight write it, translated into the text of a spec.

mod breach;
mod cursor;
mod draft;
mod formula;
mod grammar;
mod hint;
mod moonlight;
mod operators;
mod rtamt;
mod term;
#[cfg(test)]
mod tests;
mod tokens;
mod writing;

use apolom_diag::{Diagnostic, Error, Result, Source};

use crate::load::with_deep_stack;
use cursor::Cursor;
use draft::Draft;
pub(crate) use hint::add_hints;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Breach,
    Rtamt,
    MoonLight,
}

/// Where the formulas of a file must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judged {
    /// As STL defines it.
    AtStart,
    /// As an online monitor is watched.
    Throughout,
}

pub struct Translation {
    pub text: String,
    pub requirements: Vec<String>,
    /// The formulas that others use, which get no verdict of their own.
    pub helpers: Vec<String>,
    /// The constants that have no value.
    pub unset: Vec<String>,
    /// How the spec differs in meaning from the file.
    pub differences: Vec<String>,
    /// What is likely to surprise in single lines of the file.
    pub warnings: Vec<Diagnostic>,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Breach => "Breach",
            Self::Rtamt => "RTAMT",
            Self::MoonLight => "MoonLight",
        }
    }
}

/// The error has every line that cannot be translated.
pub fn translate(source: &Source, dialect: Dialect, judged: Judged) -> Result<Translation> {
    with_deep_stack(|| {
        let tokens = tokens::of(source.text(), dialect);
        let mut cursor = Cursor::new(source, &tokens);
        let mut draft = Draft::new(source, dialect, judged);
        match dialect {
            Dialect::Breach => breach::read(&mut cursor, &mut draft),
            Dialect::Rtamt => rtamt::read(&mut cursor, &mut draft),
            Dialect::MoonLight => moonlight::read(&mut cursor, &mut draft),
        }
        draft.check_whole();
        Error::check(std::mem::take(&mut draft.errors))?;
        Ok(draft.finish())
    })
}
