//! The tree of a parsed text: where each node is, and how to walk from one to another.

use std::borrow::Cow;
use std::ops::Range;

use apolom_diag::Diagnostic;
use encoding_rs::{Encoding, UTF_8};

use crate::bytes::{SharedBytes, line_end_of};
use crate::errors::damaged_at;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Xml,
    Braces,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum NodeKind {
    #[default]
    Section,
    Param,
}

/// Where one node is in the text. Entries are in document order, so a node's descendants follow it directly.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    pub start: u32,
    pub end: u32,
    /// The body is what lies between the tags or braces, or the value of a `Key value` line.
    pub body_start: u32,
    pub body_end: u32,
    /// The index of the entry after this node's last descendant.
    pub next: u32,
    pub tag_length: u16,
    pub kind: NodeKind,
}

pub struct Syntax {
    pub notation: Notation,
    pub(super) bytes: SharedBytes,
    pub(super) encoding: &'static Encoding,
    pub(super) entries: Vec<Entry>,
}

impl Syntax {
    /// The nameless node around the whole text.
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: u32) -> Node<'_> {
        Node { syntax: self, index }
    }

    /// The [`SharedBytes::identity`] of the text.
    pub fn identity(&self) -> usize {
        self.bytes.identity()
    }

    pub fn line_end(&self) -> &'static str {
        line_end_of(&self.bytes)
    }

    pub(super) fn decode(&self, range: Range<usize>) -> Cow<'_, str> {
        if self.encoding == UTF_8
            && let Some(whole) = self.bytes.as_utf8()
            && let Some(text) = whole.get(range.clone())
        {
            return text.into();
        }
        self.encoding.decode_without_bom_handling(&self.bytes[range]).0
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

    pub fn is_xml(self) -> bool {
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

    pub(super) fn tag_span(self) -> Range<usize> {
        // In XML a `<` comes first, except at the nameless root.
        let bracket_length = if self.is_xml() && self.index != 0 { 1 } else { 0 };
        let start = self.span().start + bracket_length;
        start..start + usize::from(self.entry().tag_length)
    }

    pub fn tag(self) -> &'a str {
        let bytes = &self.syntax.bytes;
        match bytes.as_utf8() {
            Some(text) => text.get(self.tag_span()).unwrap_or_default(),
            None => str::from_utf8(&bytes[self.tag_span()]).unwrap_or_default(),
        }
    }

    /// Whether it is a section with this tag.
    pub fn is(self, tag: &str) -> bool {
        !self.is_param() && &self.syntax.bytes[self.tag_span()] == tag.as_bytes()
    }

    pub fn is_param(self) -> bool {
        self.entry().kind == NodeKind::Param
    }

    pub fn children(self) -> impl Iterator<Item = Self> + use<'a> {
        let end = self.entry().next;
        let within = move |index: u32| (index < end).then(|| self.syntax.node(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().next))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> + use<'a> {
        (self.index + 1..self.entry().next).map(move |index| self.syntax.node(index))
    }

    pub fn self_and_descendants(self) -> impl Iterator<Item = Self> + use<'a> {
        std::iter::once(self).chain(self.descendants())
    }

    pub fn has_children(self) -> bool {
        self.children().next().is_some()
    }

    /// The children that are not parameters.
    pub fn sections(self) -> impl Iterator<Item = Self> + use<'a> {
        self.children().filter(|child| !child.is_param())
    }

    /// The child sections with this tag.
    pub fn all<'t>(self, tag: &'t str) -> impl Iterator<Item = Self> + use<'a, 't> {
        self.children().filter(move |child| child.is(tag))
    }

    pub fn first(self, tag: &str) -> Option<Self> {
        self.all(tag).next()
    }

    pub fn damaged(self, cause: impl std::fmt::Display) -> Diagnostic {
        damaged_at(&self.syntax.bytes, self.span().start, cause)
    }
}
