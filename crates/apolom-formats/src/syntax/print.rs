//! Printing new text in the notation, encoding, indentation and line ends of the text around it.

use std::ops::Range;

use apolom_diag::{Diagnostic, Result};

use super::{Node, Notation, Syntax, braces, xml};

const TAB: usize = 8;
const INDENT: usize = 2;
/// Classic files start each value this far from its key.
const VALUE_COLUMN: usize = 24;

#[derive(Clone)]
pub enum Value<'a> {
    /// A word, number or vector, which classic files do not quote.
    Bare(String),
    Quoted(String),
    /// A value of the file, with its bytes as they are.
    Copied(Node<'a>),
}

#[derive(Clone)]
pub enum Item<'a> {
    Param(String, Value<'a>),
    Section(Section<'a>),
    /// A node of the file, with its bytes as they are.
    Copied(Node<'a>),
}

impl<'a> Item<'a> {
    pub fn bare(key: &str, value: impl ToString) -> Self {
        Self::Param(key.into(), Value::Bare(value.to_string()))
    }

    pub fn quoted(key: &str, value: impl ToString) -> Self {
        Self::Param(key.into(), Value::Quoted(value.to_string()))
    }

    pub fn has_key(&self, key: &str) -> bool {
        match self {
            Self::Param(own, _) => own == key,
            Self::Copied(node) => node.is_param() && node.key() == key,
            Self::Section(_) => false,
        }
    }
}

#[derive(Clone, Default)]
pub struct Section<'a> {
    pub tag: &'a str,
    /// Between braces these come out as the first parameters.
    pub attributes: Vec<(String, Value<'a>)>,
    pub items: Vec<Item<'a>>,
}

impl<'a> Section<'a> {
    pub fn new(tag: &'a str) -> Self {
        Self { tag, ..Self::default() }
    }

    pub fn attribute(mut self, key: &str, value: impl ToString) -> Self {
        self.attributes.push((key.into(), Value::Quoted(value.to_string())));
        self
    }

    pub fn with(mut self, items: impl IntoIterator<Item = Item<'a>>) -> Self {
        self.items.extend(items);
        self
    }
}

struct Printer<'a> {
    syntax: &'a Syntax,
    line_end: &'static str,
    tabs: bool,
    out: Vec<u8>,
}

impl Printer<'_> {
    fn text(&mut self, text: &str) -> Result<()> {
        let (bytes, encoding, unmappable) = self.syntax.encoding.encode(text);
        if unmappable && self.syntax.notation == Notation::Braces {
            return Diagnostic::error(format!("{text} cannot be written in the file's encoding, {}", encoding.name()))
                .help("use ASCII, or save the model as .slx")
                .into();
        }
        self.out.extend_from_slice(&bytes);
        Ok(())
    }

    fn pad(&mut self, from: usize, to: usize) {
        let tabs = if self.tabs { to / TAB - from / TAB } else { 0 };
        let blanks = if tabs > 0 { to % TAB } else { to - from };
        self.out.extend(std::iter::repeat_n(b'\t', tabs).chain(std::iter::repeat_n(b' ', blanks)));
    }

    fn new_line(&mut self, column: usize) {
        self.out.extend_from_slice(self.line_end.as_bytes());
        self.pad(0, column);
    }

    fn value(&mut self, value: &Value, in_attribute: bool) -> Result<()> {
        match (value, self.syntax.notation) {
            (Value::Copied(node), _) => self.out.extend_from_slice(node.raw_body()),
            (Value::Bare(text) | Value::Quoted(text), Notation::Xml) => self.text(&xml::escape(text, in_attribute))?,
            (Value::Bare(text), Notation::Braces) => self.text(text)?,
            (Value::Quoted(text), Notation::Braces) => self.text(&braces::quote(text))?,
        }
        Ok(())
    }

    fn param(&mut self, key: &str, value: &Value, column: usize) -> Result<()> {
        if self.syntax.notation == Notation::Xml {
            self.text(&format!("<P Name=\"{}\">", xml::escape(key, true)))?;
            self.value(value, false)?;
            return self.text("</P>");
        }
        self.text(key)?;
        self.pad(column + key.len(), column + VALUE_COLUMN.max(key.len() + 1));
        self.value(value, false)
    }

    fn item(&mut self, item: &Item, column: usize) -> Result<()> {
        match item {
            Item::Param(key, value) => self.param(key, value, column),
            Item::Section(section) => self.section(section, column),
            Item::Copied(node) => {
                self.out.extend_from_slice(node.raw());
                Ok(())
            }
        }
    }

    fn section(&mut self, section: &Section, column: usize) -> Result<()> {
        let is_xml = self.syntax.notation == Notation::Xml;
        self.text(&if is_xml { format!("<{}", section.tag) } else { format!("{} {{", section.tag) })?;
        for (key, value) in &section.attributes {
            if is_xml {
                self.text(&format!(" {key}=\""))?;
                self.value(value, true)?;
                self.text("\"")?;
            } else {
                self.new_line(column + INDENT);
                self.param(key, value, column + INDENT)?;
            }
        }
        if is_xml && section.items.is_empty() {
            return self.text("/>");
        }
        self.text(if is_xml { ">" } else { "" })?;
        for item in &section.items {
            self.new_line(column + INDENT);
            self.item(item, column + INDENT)?;
        }
        self.new_line(column);
        self.text(&if is_xml { format!("</{}>", section.tag) } else { "}".into() })
    }
}

/// A range of the file, and what replaces it.
pub type Replacement = (Range<usize>, Vec<u8>);

impl<'a> Node<'a> {
    /// A printer for this node's neighbours, and their column.
    fn printer(self) -> (Printer<'a>, usize) {
        let lead = &self.syntax.bytes[self.span_with_lead().start..self.span().start];
        let indent = lead.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let column = indent.iter().fold(0, |at, &byte| if byte == b'\t' { at / TAB * TAB + TAB } else { at + 1 });
        let tabs = indent.contains(&b'\t') || self.syntax.notation == Notation::Braces;
        (Printer { syntax: self.syntax, line_end: self.syntax.line_end(), tabs, out: Vec::new() }, column)
    }

    pub fn replace(self, item: &Item) -> Result<Replacement> {
        let (mut printer, column) = self.printer();
        printer.item(item, column)?;
        Ok((self.span(), printer.out))
    }

    /// Changes a parameter's value, quoting it if the old one was quoted.
    pub fn replace_value(self, text: &str) -> Result<Replacement> {
        let is_word = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let stays_bare = !self.raw_body().starts_with(b"\"") && (is_word || self.raw_body().starts_with(b"["));
        let value = if stays_bare { Value::Bare(text.into()) } else { Value::Quoted(text.into()) };
        if self.is_xml() {
            return self.replace(&Item::Param(self.key().into(), value));
        }
        let (mut printer, _) = self.printer();
        printer.value(&value, false)?;
        Ok((self.body(), printer.out))
    }

    pub fn insert_after(self, items: &[Item]) -> Result<Replacement> {
        let (mut printer, column) = self.printer();
        for item in items {
            printer.new_line(column);
            printer.item(item, column)?;
        }
        Ok((self.span().end..self.span().end, printer.out))
    }

    pub fn insert_before(self, items: &[Item]) -> Result<Replacement> {
        let start = self.span_with_lead().start;
        Ok((start..start, self.insert_after(items)?.1))
    }

    /// Changes an attribute that is written in the usual way, and nothing else of the element.
    pub fn replace_attribute(self, name: &str, value: &str) -> Option<Replacement> {
        let (head, old) = (self.span().start..self.body().start, self.attribute(name)?);
        let written = |value: &str| format!(" {name}=\"{}\"", xml::escape(value, true));
        let start = head.start + memchr::memmem::find(&self.syntax.bytes[head], written(&old).as_bytes())?;
        Some((start..start + written(&old).len(), self.syntax.encoding.encode(&written(value)).0.into_owned()))
    }

    /// Adds children after `anchor`, which is one of them, or else at the end.
    pub fn insert_children(self, anchor: Option<Self>, items: &[Item<'a>]) -> Result<Replacement> {
        if let Some(anchor) = anchor.or_else(|| self.children().last()) {
            return anchor.insert_after(items);
        }
        let attributes = self.attributes().into_iter().map(|(key, value)| (key.into(), Value::Quoted(value.into())));
        self.replace(&Item::Section(Section {
            tag: self.tag(),
            attributes: attributes.collect(),
            items: items.to_vec(),
        }))
    }

    pub fn cut(self) -> Replacement {
        (self.span_with_lead(), Vec::new())
    }
}

impl Syntax {
    /// A whole new XML part, with the line ends of this one.
    pub fn sibling_part(&self, declaration: &str, root: &Section) -> Result<Vec<u8>> {
        let mut printer = Printer { syntax: self, line_end: self.line_end(), tabs: false, out: declaration.into() };
        printer.new_line(0);
        printer.section(root, 0)?;
        printer.new_line(0);
        Ok(printer.out)
    }
}
