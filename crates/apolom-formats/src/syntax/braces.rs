//! Reading classic `.mdl` text: one `Tag {`, `}` or `Key value` a line.
//!
//! The second byte of a Shift_JIS or GBK character can be a backslash or a brace, but never a quote, a blank or a
//! line end. So lines are told apart on the bytes, and a value is decoded before its escapes are read.

use std::borrow::Cow;

use apolom_diag::Diagnostic;
use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};

use super::builder::TreeBuilder;
use super::tree::{Node, NodeKind, Notation, Syntax};
use crate::bytes::{SharedBytes, without_bom};
use crate::errors::damaged_at;

impl Syntax {
    pub fn braces(bytes: SharedBytes) -> Result<Self, Diagnostic> {
        let mut builder = TreeBuilder::new(bytes.len());
        let mut lines = Lines { bytes: &bytes, at: bytes.len() - without_bom(&bytes).len() };
        let mut encoding = None;
        while let Some((start, line)) = lines.next() {
            let key_length = line.iter().position(|byte| b" \t{\"".contains(byte)).unwrap_or(line.len());
            let key = &line[..key_length];
            let value = line[key_length..].trim_ascii_start();
            let line_end = start + line.len();
            let outcome = match (key, value) {
                ([b'#', ..], _) => Ok(()),
                (b"}", []) => builder.close(start, line_end),
                ([], _) => Err("a line has no key".to_owned()),
                (_, b"{") => builder.open(NodeKind::Section, start, key_length, line_end),
                _ if builder.is_at_top_level() => Err("a line stands outside every section".to_owned()),
                _ => {
                    if key == b"SavedCharacterEncoding" && encoding.is_none() {
                        encoding = Some(encoding_named(&String::from_utf8_lossy(value)));
                    }
                    let value_start = line_end - value.len();
                    let end =
                        if value.starts_with(b"\"") { lines.end_of_string(value_start, line_end) } else { line_end };
                    builder.add_param(start..end, key_length, value_start..end)
                }
            };
            outcome.map_err(|cause| damaged_at(&bytes, start, cause))?;
        }
        builder.finish(bytes.clone(), Notation::Braces, encoding.unwrap_or(WINDOWS_1252))
    }
}

/// The lines that are not blank, trimmed, each with its offset.
#[derive(Clone)]
struct Lines<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.bytes[self.at..].trim_ascii_start();
        let start = self.bytes.len() - rest.len();
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        self.at = start + line.len();
        (!line.is_empty()).then(|| (start, line.trim_ascii_end()))
    }
}

impl Lines<'_> {
    /// Consumes the lines that continue a string, and returns the offset of its end. Those are any lines before its
    /// closing quote, and any that start with another quote.
    fn end_of_string(&mut self, start: usize, mut end: usize) -> usize {
        loop {
            let is_closed = end > start + 1 && self.bytes[end - 1] == b'"';
            let mut ahead = self.clone();
            match ahead.next() {
                Some((line_start, line)) if !is_closed || line.starts_with(b"\"") => {
                    end = line_start + line.len();
                    *self = ahead;
                }
                _ => return end,
            }
        }
    }
}

/// The encoding that `SavedCharacterEncoding` names. MATLAB writes ICU's names for the Windows code pages. An unknown
/// name gives Windows-1252, which reads each byte as a character.
fn encoding_named(quoted: &str) -> &'static Encoding {
    let label = quoted.trim_matches('"').to_ascii_lowercase();
    match label.split('_').next().unwrap_or_default() {
        "ibm-943" | "ibm-942" => SHIFT_JIS,
        "ibm-1386" | "windows-936-2000" => GBK,
        "ibm-1363" | "windows-949-2000" => EUC_KR,
        "ibm-1373" | "windows-950-2000" => BIG5,
        "ibm-5346" => WINDOWS_1250,
        "ibm-5347" => WINDOWS_1251,
        _ => Encoding::for_label(label.as_bytes()).filter(|found| found.is_ascii_compatible()).unwrap_or(WINDOWS_1252),
    }
}

pub fn value(node: Node<'_>) -> Cow<'_, str> {
    let raw = node.raw_body();
    let body = node.body();
    if raw.len() < 2 || raw[0] != b'"' {
        return node.syntax.decode(body);
    }
    if memchr::memchr2(b'\n', b'\\', raw).is_none() {
        return node.syntax.decode(body.start + 1..body.end - 1);
    }
    // Pieces are joined before they are decoded, since a long string may wrap inside a character.
    let mut joined = Vec::with_capacity(raw.len());
    for line in raw.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
        let piece = line.strip_prefix(b"\"").unwrap_or(line);
        match piece.strip_suffix(b"\"") {
            Some(closed) => joined.extend_from_slice(closed),
            None => joined.extend(piece.iter().chain(b"\n")),
        }
    }
    let (decoded, _) = node.syntax.encoding.decode_without_bom_handling(&joined);
    unescape(&decoded).into()
}

fn unescape(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(character) = chars.next() {
        if character != '\\' {
            result.push(character);
            continue;
        }
        match chars.next() {
            None => result.push('\\'),
            Some('n') => result.push('\n'),
            Some('t') => result.push('\t'),
            Some('r') => result.push('\r'),
            Some(literal @ ('"' | '\\')) => result.push(literal),
            Some(other) => result.extend(['\\', other]),
        }
    }
    result
}

pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t");
    format!("\"{}\"", escaped.replace('\r', "\\r"))
}
