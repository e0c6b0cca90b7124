//! Collecting the entries of a tree as a parser meets them.

use std::ops::Range;

use apolom_diag::Diagnostic;
use encoding_rs::Encoding;

use super::tree::{Entry, NodeKind, Notation, Syntax};
use crate::bytes::SharedBytes;
use crate::errors::damaged_at;

/// How deep sections may nest. A subsystem takes two levels, and a branch of a line one.
const MAX_NESTING: usize = 1000;

/// Builds a [`Syntax`]. A `String` error says only what is wrong, and the parser adds where.
pub struct TreeBuilder {
    entries: Vec<Entry>,
    unclosed: Vec<usize>,
}

impl TreeBuilder {
    pub fn new(text_length: usize) -> Self {
        let mut entries = Vec::with_capacity(text_length / 64);
        let root = Entry { end: text_length as u32, body_end: text_length as u32, ..Entry::default() };
        entries.push(root);
        Self { entries, unclosed: Vec::new() }
    }

    pub fn is_at_top_level(&self) -> bool {
        self.unclosed.is_empty()
    }

    pub fn open(&mut self, kind: NodeKind, start: usize, tag_length: usize, body_start: usize) -> Result<(), String> {
        if self.unclosed.len() == MAX_NESTING {
            return Err(format!("it nests deeper than the limit of {MAX_NESTING} levels"));
        }
        let tag_length = u16::try_from(tag_length).map_err(|_| "a name is too long")?;
        self.unclosed.push(self.entries.len());
        self.entries.push(Entry {
            start: start as u32,
            body_start: body_start as u32,
            tag_length,
            kind,
            ..Entry::default()
        });
        Ok(())
    }

    pub fn close(&mut self, body_end: usize, end: usize) -> Result<(), String> {
        let index = self.unclosed.pop().ok_or("a section is closed that was never opened")?;
        let next = self.entries.len() as u32;
        let entry = &mut self.entries[index];
        entry.body_end = body_end as u32;
        entry.end = end as u32;
        entry.next = next;
        Ok(())
    }

    pub fn add_param(&mut self, span: Range<usize>, tag_length: usize, value: Range<usize>) -> Result<(), String> {
        self.open(NodeKind::Param, span.start, tag_length, value.start)?;
        self.close(value.end, span.end)
    }

    pub fn finish(
        mut self,
        bytes: SharedBytes,
        notation: Notation,
        encoding: &'static Encoding,
    ) -> Result<Syntax, Diagnostic> {
        if let Some(&innermost) = self.unclosed.last() {
            let start = self.entries[innermost].start as usize;
            return Err(damaged_at(&bytes, start, "the file is truncated, or a section is never closed"));
        }
        self.entries[0].next = self.entries.len() as u32;
        Ok(Syntax { notation, bytes, encoding, entries: self.entries })
    }
}
