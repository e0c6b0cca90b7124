//! A rule for Make that says which files a copy was made from.

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};

pub fn rule(target: &Path, inputs: &[PathBuf]) -> Result<String> {
    let inputs = inputs.iter().map(|input| escaped(input)).collect::<Result<Vec<_>>>()?;
    // Only in a target does `%` make a pattern.
    Ok(format!("{}: {}\n", escaped(target)?.replace('%', "\\%"), inputs.join(" ")))
}

fn escaped(path: &Path) -> Result<String> {
    let text = path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/");
    // Make has no escape for these that works in every place, and `a(b)` is a member of an archive to it.
    let unwritable =
        text.chars().find(|&c| c.is_control() || ";|\\".contains(c)).or(text.ends_with(')').then_some(')'));
    if let Some(character) = unwritable {
        return Diagnostic::error(format!("Make cannot read the {character:?} in the path {text:?}"))
            .help("rename that file or folder, or leave out --depfile")
            .into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            ' ' | '#' | ':' | '*' | '?' | '[' => escaped.extend(['\\', character]),
            '$' => escaped += "$$",
            '=' => escaped += "$(strip =)",
            _ => escaped.push(character),
        }
    }
    Ok(escaped)
}
