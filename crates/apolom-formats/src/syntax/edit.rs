//! The splices that replace, insert and cut nodes.

use apolom_diag::Result;
use memchr::memmem;

use super::item::{Item, ParamValue, Section};
use super::print::Printer;
use super::tree::{Node, Syntax};
use super::xml;
use crate::splice::Splice;

impl<'a> Node<'a> {
    pub fn replace(self, item: &Item) -> Result<Splice> {
        let mut printer = Printer::beside(self);
        printer.item(item)?;
        Ok(Splice { range: self.span(), with: printer.into_bytes() })
    }

    /// Changes a parameter's value, quoting it if the old one was quoted.
    pub fn replace_value(self, text: &str) -> Result<Splice> {
        let is_word = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let was_quoted = self.raw_body().starts_with(b"\"");
        let was_vector = self.raw_body().starts_with(b"[");
        let stays_bare = !was_quoted && (is_word || was_vector);
        let value = if stays_bare { ParamValue::Bare(text.into()) } else { ParamValue::Quoted(text.into()) };
        if self.is_xml() {
            return self.replace(&Item::Param(self.key().into(), value));
        }
        let mut printer = Printer::beside(self);
        printer.braces_value(&value)?;
        Ok(Splice { range: self.body(), with: printer.into_bytes() })
    }

    /// Changes an attribute and nothing else of the element. `None` unless it is written exactly as ` name="value"`.
    pub fn replace_attribute(self, name: &str, value: &str) -> Option<Splice> {
        let written = |value: &str| format!(" {name}=\"{}\"", xml::escape_attribute(value));
        let old_text = written(&self.attribute(name)?);
        let opening_tag = &self.syntax.bytes[self.span().start..self.body().start];
        let start = self.span().start + memmem::find(opening_tag, old_text.as_bytes())?;
        let with = self.syntax.encoding.encode(&written(value)).0.into_owned();
        Some(Splice { range: start..start + old_text.len(), with })
    }

    pub fn insert_after(self, items: &[Item]) -> Result<Splice> {
        self.insert_siblings(self.span().end, items)
    }

    pub fn insert_before(self, items: &[Item]) -> Result<Splice> {
        self.insert_siblings(self.span_with_lead().start, items)
    }

    fn insert_siblings(self, offset: usize, items: &[Item]) -> Result<Splice> {
        let mut printer = Printer::beside(self);
        printer.items(items)?;
        Ok(Splice { range: offset..offset, with: printer.into_bytes() })
    }

    /// Adds children after `anchor`, which is one of them, or else at the end.
    pub fn insert_children(self, anchor: Option<Self>, items: &[Item<'a>]) -> Result<Splice> {
        match anchor.or_else(|| self.children().last()) {
            Some(anchor) => anchor.insert_after(items),
            None => self.replace(&Item::Section(Section::like(self).with(items.iter().cloned()))),
        }
    }

    pub fn cut(self) -> Splice {
        Splice { range: self.span_with_lead(), with: Vec::new() }
    }
}

impl Syntax {
    /// A whole new XML part, with the line ends of this one.
    pub fn sibling_part(&self, declaration: &str, root: &Section) -> Result<Vec<u8>> {
        let mut printer = Printer::for_part(self, declaration);
        printer.new_line();
        printer.section(root)?;
        printer.new_line();
        Ok(printer.into_bytes())
    }
}
