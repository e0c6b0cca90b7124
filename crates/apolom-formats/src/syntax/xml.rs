//! Reading XML.

use std::borrow::Cow;
use std::io::BufRead;

use apolom_diag::Diagnostic;
use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;

use super::{Builder, Node, Notation, Syntax, damaged_at, without_bom};
use crate::package::Bytes;

const PARAM_START: &[u8] = b"<P Name=\"";
const PARAM_END: &[u8] = b"</P>";

/// Where the value of a leading `<P Name="key">value</P>` starts and ends. Most of a model is these, and taking
/// each in one step halves the time to read it.
fn plain_param(text: &[u8]) -> Option<(usize, usize)> {
    let head = text.strip_prefix(PARAM_START).and_then(|rest| memchr::memchr(b'>', rest))? + PARAM_START.len();
    let is_whole_tag = text[head - 1] == b'"' && text[..head].iter().filter(|&&byte| byte == b'"').count() % 2 == 0;
    let end = head + memchr::memchr(b'<', &text[head..])?;
    (is_whole_tag && text[end..].starts_with(PARAM_END)).then_some((head + 1, end))
}

impl Syntax {
    pub fn xml(bytes: Bytes) -> Result<Self, Diagnostic> {
        let text = without_bom(&bytes);
        let skipped = bytes.len() - text.len();
        // Markup is ASCII in every encoding that models use, so a masked copy has the same structure and offsets.
        let masked = || Cow::Owned(text.iter().map(|&byte| if byte.is_ascii() { byte as char } else { '_' }).collect());
        let text = bytes.as_utf8().map_or_else(masked, |text| Cow::Borrowed(&text[skipped..]));
        let (mut reader, mut builder, mut encoding) = (Reader::from_str(&text), Builder::new(bytes.len()), UTF_8);
        let mut is_inside_text = true;
        loop {
            let at = reader.buffer_position() as usize + skipped;
            let start = bytes.len() - bytes[at..].trim_ascii_start().len();
            let plain = plain_param(&bytes[start..]).filter(|_| !is_inside_text);
            if !is_inside_text {
                reader.stream().consume(start - at + plain.map_or(0, |(_, body_end)| body_end + PARAM_END.len()));
            }
            if let Some((body, body_end)) = plain {
                let added = builder
                    .open(start, 1, start + body, true)
                    .and_then(|()| builder.close(start + body_end, start + body_end + PARAM_END.len()));
                added.map_err(|cause| damaged_at(&bytes, start, cause))?;
                continue;
            }
            let event = reader.read_event().map_err(|error| damaged_at(&bytes, start, error))?;
            let end = reader.buffer_position() as usize + skipped;
            // After text, the reader may have looked at the next byte already.
            is_inside_text = matches!(event, Event::Text(_) | Event::GeneralRef(_));
            let outcome = match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    let name = tag.name().0;
                    let opened = builder.open(start, name.len(), end, name == "P");
                    opened
                        .and_then(|()| if matches!(event, Event::Empty(_)) { builder.close(end, end) } else { Ok(()) })
                }
                Event::End(_) => builder.close(start, end),
                Event::Decl(declaration) => {
                    let label = declaration.encoding().and_then(Result::ok);
                    let declared = label.and_then(|label| Encoding::for_label(label.as_bytes()));
                    encoding = declared.filter(|encoding| encoding.is_ascii_compatible()).unwrap_or(UTF_8);
                    Ok(())
                }
                Event::Eof => break,
                _ => Ok(()),
            };
            outcome.map_err(|cause| damaged_at(&bytes, start, cause))?;
        }
        builder.finish(bytes.clone(), Notation::Xml, encoding)
    }
}

fn unescape(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.bytes().fold(false, |found, byte| found | (byte == b'&') | (byte == b'\r')) {
        return text;
    }
    let text = if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text };
    quick_xml::escape::unescape(&text).map(Cow::into_owned).map_or_else(|_| text.clone(), Cow::Owned)
}

/// What lies between the tag's name and its end.
fn head(node: Node<'_>) -> Cow<'_, str> {
    let (start, end) = (node.tag_span().end, node.body().start.saturating_sub(1));
    let closes_itself = node.syntax.bytes[..end].ends_with(b"/");
    node.syntax.decode(start..(end - usize::from(closes_itself)).max(start))
}

pub fn attributes(node: Node<'_>) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
    fn of(head: &str) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
        let mut attributes = Attributes::new(head, 0);
        attributes.with_checks(false).map_while(Result::ok).map(|a| (a.key.0.into(), unescape(a.value))).collect()
    }
    match head(node) {
        Cow::Borrowed(head) => of(head),
        Cow::Owned(head) => {
            of(&head).into_iter().map(|(k, v)| (k.into_owned().into(), v.into_owned().into())).collect()
        }
    }
}

pub fn param_name(node: Node<'_>) -> Cow<'_, str> {
    match node.raw().strip_prefix(PARAM_START).and_then(|rest| rest.iter().position(|&byte| byte == b'"')) {
        Some(length) => {
            let start = node.span().start + PARAM_START.len();
            unescape(node.syntax.decode(start..start + length))
        }
        None => node.attribute("Name").unwrap_or_default(),
    }
}

pub fn text(node: Node<'_>) -> Cow<'_, str> {
    let text = node.syntax.decode(node.body());
    match text.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(literal) => literal.to_owned().into(),
        None => unescape(text),
    }
}

pub fn escape(text: &str, in_attribute: bool) -> String {
    let escaped = quick_xml::escape::escape(text).replace('\r', "&#xD;");
    // A parser turns raw white space in an attribute into blanks.
    if in_attribute { escaped.replace('\n', "&#xA;").replace('\t', "&#x9;") } else { escaped }
}
