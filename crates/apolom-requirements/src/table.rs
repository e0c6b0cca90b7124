//! A list as a spreadsheet saves it: a row of headings, perhaps below a title, and then a row for each requirement.

use apolom_diag::{Diagnostic, Result};

use crate::{List, Listed, first_few, is_same_name, tidied};

/// In each of these, an earlier name outranks a later one.
const ID_HEADINGS: [&str; 9] = [
    "id",
    "requirement id",
    "req id",
    "identifier",
    "object identifier",
    "key",
    "issue key",
    "ReqIF.ForeignID",
    "IE PUID",
];
const TEXT_HEADINGS: [&str; 9] =
    ["text", "requirement text", "object text", "ReqIF.Text", "requirement", "description", "summary", "title", "name"];
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
const MOST_TITLE_ROWS: usize = 30;
/// Is put after the file. It is no row of its own if a quote is left open.
const END_MARK: &str = "\u{1}";

struct Row {
    line: u64,
    cells: Vec<String>,
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| Row {
        line: record.position().map_or(0, csv::Position::line),
        cells: record.iter().map(tidied).collect(),
    };
    reader.into_records().flatten().map(row)
}

impl Row {
    fn column_named(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.cells.iter().position(|cell| is_same_name(cell, name)))
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub fn read(text: &str, id_name: Option<&str>) -> Result<List> {
    let text = format!("{}\n{END_MARK}", text.replace("\r\n", "\n").replace('\r', "\n"));
    let id_names = id_name.as_ref().map_or(&ID_HEADINGS[..], std::slice::from_ref);
    let heading_for = |separator| {
        let with_id_column = |row: Row| Some((separator, row.column_named(id_names)?, row));
        rows(&text, separator).take(MOST_TITLE_ROWS).find_map(with_id_column)
    };
    // Of equals, the first separator is taken.
    let widest = SEPARATORS.into_iter().rev().filter_map(heading_for).max_by_key(|(_, _, row)| row.cells.len());
    let Some((separator, id_column, heading)) = widest else {
        return Diagnostic::error(format!("the list has no column headed `{}`", id_names[0]))
            .help("give it a row of headings, and name the one above the ids with --id-column")
            .into();
    };
    let text_column =
        heading.column_named(&TEXT_HEADINGS).filter(|&column| column != id_column).unwrap_or(id_column + 1);

    let mut rows: Vec<_> = rows(&text, separator).filter(|row| row.line > heading.line).collect();
    let last = rows.pop().unwrap_or(heading);
    if last.cells != [END_MARK] {
        let problem = Diagnostic::error(format!("a quote in the row at line {} is never closed", last.line));
        return problem.help("close it, or save the list again").into();
    }
    let mut list = List::default();
    let mut lines_without_id = Vec::new();
    for row in rows {
        if !row.cell(id_column).is_empty() {
            list.requirements.push(Listed { id: row.cell(id_column).into(), text: row.cell(text_column).into() });
        } else if row.cells.iter().any(|cell| !cell.is_empty()) {
            lines_without_id.push(row.line.to_string());
        }
    }
    if !lines_without_id.is_empty() {
        list.warnings.push(format!("rows without an id are not counted: line {}", first_few(&lines_without_id)));
    }
    Ok(list)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_alike_however_it_is_saved() {
        let expected =
            [("A-1", "Stop; then, wait"), ("A-2", "Go")].map(|(id, text)| Listed { id: id.into(), text: text.into() });
        let utf16: Vec<_> =
            "\u{feff}ID\tText\r\nA-1\tStop; then, wait\r\nA-2\tGo".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            "id,text\nA-1,\"Stop; then, wait\"\nA-2,Go\n".as_bytes(),
            "\u{feff}sep=;\r\nBrakes, issue 3;;\r\n;;\r\nOwner;Req. ID;Description\r\nx;A-1 ;\"Stop;\r\nthen, wait\"\r\ny;A-2;Go\r\n;;".as_bytes(),
            "Key,Wording\rA-1,\"Stop; then, wait\"\rA-2,Go".as_bytes(),
            &utf16,
        ] {
            let list = List::parse(bytes, None).unwrap();
            assert_eq!((list.requirements, list.warnings), (expected.to_vec(), vec![]));
        }
    }

    #[test]
    fn no_row_is_lost_in_silence() {
        let message = |text: &str| List::parse(text.as_bytes(), None).unwrap_err().diagnostics()[0].message.clone();
        assert_eq!(message("id,text\nA-1,\"open\nA-2,Go\n"), "a quote in the row at line 2 is never closed");
        assert_eq!(message("A-1,Stop\nA-2,Go\n"), "the list has no column headed `id`");
        assert_eq!(message("id\nA-1\nA-1"), "the id `A-1` is listed twice");
        let warnings = List::parse(b"id,text\nA-1,Stop\n,Go", None).unwrap().warnings;
        assert_eq!(warnings, ["rows without an id are not counted: line 3"]);
    }
}
