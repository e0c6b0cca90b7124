//! Adding a signal to the text of a mapping and removing one, with its layout and comments kept.

use apolom_diag::{Diagnostic, Result};
use apolom_instrument::Mapping;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::text_file::TextFile;

pub fn with_signal(file: &TextFile, name: &str, selector: &str) -> Result<String> {
    edit_signals(file, |signals| {
        if signals.contains_key(name) {
            return Diagnostic::error(format!("`{name}` is mapped already")).help("choose another name").into();
        }
        let selector =
            selector.parse().map_err(|error| Diagnostic::error(format!("cannot write the selector: {error}")))?;
        signals.insert(name, Item::Value(selector));
        Ok(())
    })
}

pub fn without_signal(file: &TextFile, name: &str) -> Result<String> {
    edit_signals(file, |signals| match signals.remove(name) {
        Some(_) => Ok(()),
        None => Diagnostic::error(format!("`{name}` is not mapped")).into(),
    })
}

/// Refuses a file that is not a valid mapping.
fn edit_signals(file: &TextFile, change: impl FnOnce(&mut dyn TableLike) -> Result<()>) -> Result<String> {
    Mapping::parse(file.source(&file.text))?;
    let mut document: DocumentMut = file.text.parse().map_err(|error| Diagnostic::error(format!("{error}")))?;
    let signals = document.entry("signals").or_insert_with(toml_edit::table);
    if let Some(signals) = signals.as_table_like_mut() {
        change(signals)?;
    }
    Ok(document.to_string())
}

/// Puts back the comments that went with a removed entry, since they may head the entries below it too.
pub fn keeping_comments(old: &str, new: &str) -> String {
    let old_lines: Vec<_> = old.split_inclusive('\n').collect();
    let mut new_lines: Vec<_> = new.split_inclusive('\n').collect();
    let first_change = old_lines.iter().zip(&new_lines).take_while(|(old, new)| old == new).count();
    let removed_count = old_lines.len().saturating_sub(new_lines.len());
    let removed = &old_lines[first_change..][..removed_count];
    let comments = removed.iter().copied().filter(|line| line.trim_start().starts_with('#'));
    new_lines.splice(first_change..first_change, comments);
    new_lines.concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_outlive_the_entry_below_them() {
        let old = "[signals]\n# Plant\na = 'A'\nb = 'B'\n";
        let mut document: toml_edit::DocumentMut = old.parse().unwrap();
        document["signals"].as_table_mut().unwrap().remove("a");
        assert_eq!(super::keeping_comments(old, &document.to_string()), "[signals]\n# Plant\nb = 'B'\n");
    }
}
