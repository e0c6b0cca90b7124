//! XML and the braces of classic `.mdl` files, as one kind of tree whose nodes know their bytes.
//!
//! Nothing is decoded until it is asked for, so offsets are always offsets into the file.

mod braces;
mod print;
mod xml;

use std::borrow::Cow;
use std::ops::Range;

use apolom_diag::{Diagnostic, line_of};
use encoding_rs::{Encoding, UTF_8};

use crate::package::{Bytes, damaged};
pub use print::{Item, Replacement, Section, Value};

/// Subsystems take two levels each, and branches of a line one each.
const MAX_NESTING: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Xml,
    Braces,
}

/// Entries are in document order, so a node's descendants follow it directly.
#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    start: u32,
    end: u32,
    /// Between the tags or braces, or the value of a `Key value` line.
    body_start: u32,
    body_end: u32,
    /// The entry after its last descendant.
    next: u32,
    tag_length: u16,
    is_param: bool,
}

pub struct Syntax {
    pub notation: Notation,
    bytes: Bytes,
    encoding: &'static Encoding,
    entries: Vec<Entry>,
}

impl Syntax {
    /// The nameless node around the whole text.
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: u32) -> Node<'_> {
        Node { syntax: self, index }
    }

    pub fn identity(&self) -> usize {
        self.bytes.identity()
    }

    pub fn line_end(&self) -> &'static str {
        line_end_of(&self.bytes)
    }

    fn decode(&self, range: Range<usize>) -> Cow<'_, str> {
        match self.bytes.as_utf8().filter(|_| self.encoding == UTF_8).and_then(|text| text.get(range.clone())) {
            Some(text) => text.into(),
            None => self.encoding.decode_without_bom_handling(&self.bytes[range]).0,
        }
    }
}

pub fn line_end_of(bytes: &[u8]) -> &'static str {
    if memchr::memchr(b'\n', bytes).is_some_and(|at| bytes[..at].ends_with(b"\r")) { "\r\n" } else { "\n" }
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

fn damaged_at(bytes: &[u8], offset: usize, cause: impl std::fmt::Display) -> Diagnostic {
    damaged(format!("{cause}, at line {}", line_of(bytes, offset)))
}

/// Collects entries as a parser meets them.
struct Builder {
    entries: Vec<Entry>,
    open: Vec<usize>,
}

impl Builder {
    fn new(length: usize) -> Self {
        let mut entries = Vec::with_capacity(length / 64);
        entries.push(Entry { end: length as u32, body_end: length as u32, ..Entry::default() });
        Self { entries, open: Vec::new() }
    }

    fn open(&mut self, start: usize, tag_length: usize, body_start: usize, is_param: bool) -> Result<(), String> {
        if self.open.len() == MAX_NESTING {
            return Err(format!("it nests deeper than the limit of {MAX_NESTING} levels"));
        }
        let tag_length = u16::try_from(tag_length).map_err(|_| "a name is too long")?;
        self.open.push(self.entries.len());
        let (start, body_start) = (start as u32, body_start as u32);
        self.entries.push(Entry { start, body_start, tag_length, is_param, ..Entry::default() });
        Ok(())
    }

    fn close(&mut self, body_end: usize, end: usize) -> Result<(), String> {
        let index = self.open.pop().ok_or("a section is closed that was never opened")?;
        let next = self.entries.len() as u32;
        let entry = &mut self.entries[index];
        (entry.body_end, entry.end, entry.next) = (body_end as u32, end as u32, next);
        Ok(())
    }

    fn finish(mut self, bytes: Bytes, notation: Notation, encoding: &'static Encoding) -> Result<Syntax, Diagnostic> {
        if let Some(&open) = self.open.last() {
            let start = self.entries[open].start as usize;
            return Err(damaged_at(&bytes, start, "the file is truncated, or a section is never closed"));
        }
        self.entries[0].next = self.entries.len() as u32;
        Ok(Syntax { notation, bytes, encoding, entries: self.entries })
    }
}

/// A section or a parameter. In XML, a parameter is a `<P Name="key">` element.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub syntax: &'a Syntax,
    pub index: u32,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.syntax.entries[self.index as usize]
    }

    fn is_xml(self) -> bool {
        self.syntax.notation == Notation::Xml
    }

    pub fn span(self) -> Range<usize> {
        self.entry().start as usize..self.entry().end as usize
    }

    pub fn body(self) -> Range<usize> {
        self.entry().body_start as usize..self.entry().body_end as usize
    }

    pub fn raw(self) -> &'a [u8] {
        &self.syntax.bytes[self.span()]
    }

    pub fn raw_body(self) -> &'a [u8] {
        &self.syntax.bytes[self.body()]
    }

    /// The span with the line break and indentation before it: what to cut to take the node out.
    pub fn span_with_lead(self) -> Range<usize> {
        self.syntax.bytes[..self.span().start].trim_ascii_end().len()..self.span().end
    }

    fn tag_span(self) -> Range<usize> {
        let start = self.span().start + usize::from(self.is_xml() && self.index != 0);
        start..start + usize::from(self.entry().tag_length)
    }

    pub fn tag(self) -> &'a str {
        let bytes = &self.syntax.bytes;
        bytes
            .as_utf8()
            .map_or_else(|| str::from_utf8(&bytes[self.tag_span()]).ok(), |text| text.get(self.tag_span()))
            .unwrap_or_default()
    }

    pub fn is(self, tag: &str) -> bool {
        !self.is_param() && &self.syntax.bytes[self.tag_span()] == tag.as_bytes()
    }

    pub fn is_param(self) -> bool {
        self.entry().is_param
    }

    pub fn children(self) -> impl Iterator<Item = Self> + use<'a> {
        let end = self.entry().next;
        let within = move |index: u32| (index < end).then(|| self.syntax.node(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().next))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> + use<'a> {
        (self.index + 1..self.entry().next).map(move |index| self.syntax.node(index))
    }

    pub fn sections(self) -> impl Iterator<Item = Self> + use<'a> {
        self.children().filter(|child| !child.is_param())
    }

    pub fn all<'t>(self, tag: &'t str) -> impl Iterator<Item = Self> + use<'a, 't> {
        self.children().filter(move |child| child.is(tag))
    }

    pub fn first(self, tag: &str) -> Option<Self> {
        self.all(tag).next()
    }

    /// The name of a parameter.
    pub fn key(self) -> Cow<'a, str> {
        if self.is_xml() { xml::param_name(self) } else { self.tag().into() }
    }

    /// The value of a parameter, or the text of an element.
    pub fn text(self) -> Cow<'a, str> {
        if self.is_xml() { xml::text(self) } else { braces::value(self) }
    }

    pub fn attributes(self) -> Vec<(Cow<'a, str>, Cow<'a, str>)> {
        if self.is_xml() { xml::attributes(self) } else { Vec::new() }
    }

    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        self.attributes().into_iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub fn param_node(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is_param() && child.key() == name)
    }

    pub fn param(self, name: &str) -> Option<Cow<'a, str>> {
        self.param_node(name).map(Self::text)
    }

    /// An attribute or a parameter: what is one in XML is the other between braces.
    pub fn get(self, name: &str) -> Option<Cow<'a, str>> {
        self.attribute(name).or_else(|| self.param(name))
    }

    pub fn params(self) -> impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)> + use<'a> {
        self.children().filter(|child| child.is_param()).map(|child| (child.key(), child.text()))
    }

    pub fn damaged(self, cause: impl std::fmt::Display) -> Diagnostic {
        damaged_at(&self.syntax.bytes, self.span().start, cause)
    }
}
