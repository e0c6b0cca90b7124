//! Reads a team's list of system requirements, from CSV or ReqIF. Knows nothing of specs.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod reqif;
mod table;

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Result};

/// For a file, and for all that a `.reqifz` unpacks to.
pub const MOST_BYTES: u64 = 512 << 20;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub id: String,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct List {
    pub requirements: Vec<Listed>,
    /// What the file holds that is not counted, or could not be read well.
    pub warnings: Vec<String>,
}

impl List {
    /// `id_name` is the column or attribute with the ids, if the user has named it.
    pub fn parse(bytes: &[u8], id_name: Option<&str>) -> Result<Self> {
        let mut list = if bytes.starts_with(ZIP_SIGNATURE) {
            reqif::read(&reqif::unpack(bytes)?, id_name)?
        } else {
            let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
            if text.trim_start().starts_with('<') {
                reqif::read(&[text.into()], id_name)?
            } else {
                table::read(&text, id_name)?
            }
        };
        list.check()?;
        Ok(list)
    }

    fn check(&mut self) -> Result<()> {
        const SAVE_AS_UTF8: &str = "save the list with the encoding UTF-8";
        if self.requirements.is_empty() {
            let problem = Diagnostic::error("the list has no requirement with an id");
            return problem.help("--id-column names the column or attribute that has them").into();
        }
        let mut ids = HashSet::new();
        for Listed { id, .. } in &self.requirements {
            if id.contains(char::REPLACEMENT_CHARACTER) {
                return Diagnostic::error(format!("the id `{id}` is not UTF-8 text")).help(SAVE_AS_UTF8).into();
            }
            if !ids.insert(id) {
                return Diagnostic::error(format!("the id `{id}` is listed twice"))
                    .help(
                        "give each requirement an id of its own, or name another column or attribute with --id-column",
                    )
                    .into();
            }
        }
        if let Some(listed) = self.requirements.iter().find(|listed| listed.text.contains(char::REPLACEMENT_CHARACTER))
        {
            self.warnings.push(format!("some letters are lost, as in the text of `{}`; {SAVE_AS_UTF8}", listed.id));
        }
        Ok(())
    }
}

/// The text with each run of white space as one blank, and none at its ends.
fn tidied(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether two names differ only in case, blanks and signs.
fn is_same_name(left: &str, right: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(left) == letters(right)
}

/// The first few of some places, as in "3, 7, 9 and 4 more".
fn first_few(places: &[String]) -> String {
    apolom_diag::first_names(places, 5)
}
