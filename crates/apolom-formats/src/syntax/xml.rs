//! Reading XML.

use std::borrow::Cow;
use std::io::BufRead;
use std::ops::Range;

use apolom_diag::Diagnostic;
use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesDecl, BytesStart, Event};

use super::builder::TreeBuilder;
use super::tree::{Node, NodeKind, Notation, Syntax};
use crate::bytes::{SharedBytes, without_bom};
use crate::errors::damaged_at;

const PARAM_TAG: &str = "P";
const PARAM_START: &[u8] = b"<P Name=\"";
const PARAM_END: &[u8] = b"</P>";

impl Syntax {
    pub fn xml(bytes: SharedBytes) -> Result<Self, Diagnostic> {
        let bom_length = bytes.len() - without_bom(&bytes).len();
        let text = match bytes.as_utf8() {
            Some(text) => Cow::Borrowed(&text[bom_length..]),
            None => Cow::Owned(mask_non_ascii(&bytes[bom_length..])),
        };
        let mut reader = quick_xml::Reader::from_str(&text);
        let mut builder = TreeBuilder::new(bytes.len());
        let mut encoding = UTF_8;
        // Whether input may be consumed past the reader. Not after text, when it may have read the next byte already.
        let mut may_skip = false;
        loop {
            let position = reader.buffer_position() as usize + bom_length;
            let start = bytes.len() - bytes[position..].trim_ascii_start().len();
            let damaged_here = |cause: String| damaged_at(&bytes, start, cause);
            if may_skip {
                if let Some(value) = plain_param_value(&bytes[start..]) {
                    let value = start + value.start..start + value.end;
                    let end = value.end + PARAM_END.len();
                    reader.stream().consume(end - position);
                    builder.add_param(start..end, PARAM_TAG.len(), value).map_err(damaged_here)?;
                    continue;
                }
                reader.stream().consume(start - position);
            }
            let event = reader.read_event().map_err(|error| damaged_at(&bytes, start, error))?;
            let end = reader.buffer_position() as usize + bom_length;
            may_skip = !matches!(event, Event::Text(_) | Event::GeneralRef(_));
            match &event {
                Event::Start(tag) => open_element(&mut builder, tag, start..end).map_err(damaged_here)?,
                Event::Empty(tag) => {
                    open_element(&mut builder, tag, start..end).map_err(damaged_here)?;
                    builder.close(end, end).map_err(damaged_here)?;
                }
                Event::End(_) => builder.close(start, end).map_err(damaged_here)?,
                Event::Decl(declaration) => encoding = declared_encoding(declaration).unwrap_or(UTF_8),
                Event::Eof => break,
                _ => {}
            }
        }
        builder.finish(bytes.clone(), Notation::Xml, encoding)
    }
}

/// A copy with `_` for each non-ASCII byte. Markup is ASCII in every encoding that models use, so the copy has the same
/// structure and offsets.
fn mask_non_ascii(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if byte.is_ascii() { byte as char } else { '_' }).collect()
}

/// Where the value of a leading `<P Name="key">value</P>` lies. Most of a model is these, and taking each in one
/// step halves the time to read it.
fn plain_param_value(text: &[u8]) -> Option<Range<usize>> {
    let tag_end = PARAM_START.len() + memchr::memchr(b'>', text.strip_prefix(PARAM_START)?)?;
    // A `>` between quotes does not end the tag.
    let is_whole_tag =
        text[tag_end - 1] == b'"' && text[..tag_end].iter().filter(|&&byte| byte == b'"').count() % 2 == 0;
    let value_end = tag_end + memchr::memchr(b'<', &text[tag_end..])?;
    (is_whole_tag && text[value_end..].starts_with(PARAM_END)).then_some(tag_end + 1..value_end)
}

fn open_element(builder: &mut TreeBuilder, tag: &BytesStart, span: Range<usize>) -> Result<(), String> {
    let name = tag.name().0;
    let kind = if name == PARAM_TAG { NodeKind::Param } else { NodeKind::Section };
    builder.open(kind, span.start, name.len(), span.end)
}

fn declared_encoding(declaration: &BytesDecl) -> Option<&'static Encoding> {
    let label = declaration.encoding()?.ok()?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

/// Resolves entities, and turns CRLF into LF. If any entity is malformed, all are left as they are.
fn unescape(text: Cow<'_, str>) -> Cow<'_, str> {
    // With no early exit, this compiles to vector instructions.
    let needs_work = text.bytes().fold(false, |found, byte| found | (byte == b'&') | (byte == b'\r'));
    if !needs_work {
        return text;
    }
    let text = if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text };
    match quick_xml::escape::unescape(&text) {
        Ok(unescaped) => Cow::Owned(unescaped.into_owned()),
        Err(_) => text,
    }
}

/// What lies between the name of the opening tag and its `>` or `/>`.
fn attribute_text(node: Node<'_>) -> Cow<'_, str> {
    let start = node.tag_span().end;
    let mut end = node.body().start.saturating_sub(1);
    if node.syntax.bytes[..end].ends_with(b"/") {
        end -= 1;
    }
    node.syntax.decode(start..end.max(start))
}

/// The attributes up to the first malformed one. The rest are ignored.
fn parse_attributes(text: &str) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
    let mut attributes = Attributes::new(text, 0);
    let well_formed = attributes.with_checks(false).map_while(Result::ok);
    well_formed.map(|attribute| (attribute.key.0.into(), unescape(attribute.value))).collect()
}

pub fn attributes(node: Node<'_>) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
    match attribute_text(node) {
        Cow::Borrowed(text) => parse_attributes(text),
        Cow::Owned(text) => parse_attributes(&text)
            .into_iter()
            .map(|(key, value)| (key.into_owned().into(), value.into_owned().into()))
            .collect(),
    }
}

pub fn attribute<'a>(node: Node<'a>, name: &str) -> Option<Cow<'a, str>> {
    attributes(node).into_iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

pub fn param_name(node: Node<'_>) -> Cow<'_, str> {
    match node.raw().strip_prefix(PARAM_START).and_then(|rest| rest.iter().position(|&byte| byte == b'"')) {
        Some(length) => {
            let start = node.span().start + PARAM_START.len();
            unescape(node.syntax.decode(start..start + length))
        }
        None => attribute(node, "Name").unwrap_or_default(),
    }
}

pub fn text(node: Node<'_>) -> Cow<'_, str> {
    let text = node.syntax.decode(node.body());
    match text.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(literal) => literal.to_owned().into(),
        None => unescape(text),
    }
}

pub fn escape_text(text: &str) -> String {
    quick_xml::escape::escape(text).replace('\r', "&#xD;")
}

/// A parser turns raw white space in an attribute into blanks, so that is escaped too.
pub fn escape_attribute(text: &str) -> String {
    escape_text(text).replace('\n', "&#xA;").replace('\t', "&#x9;")
}
