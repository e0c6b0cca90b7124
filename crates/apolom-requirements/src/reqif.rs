//! ReqIF, as DOORS, Polarion and their like export it. Each object has values, which refer to their definitions.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use apolom_diag::{Diagnostic, Result, line_of, plural};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::{List, Listed, MOST_BYTES, first_few, is_same_name, tidied};

/// In each of these, an earlier name outranks a later one.
const ID_ATTRIBUTES: [&str; 4] = ["ReqIF.ForeignID", "IE PUID", "ID", "UID"];
const TEXT_ATTRIBUTES: [&str; 4] = ["ReqIF.Text", "Object Text", "Text", "Description"];
const HEADING_ATTRIBUTES: [&str; 2] = ["ReqIF.ChapterName", "Object Heading"];
/// An object's own id in the file, as `--id-column` names it.
const OWN_ID: &str = "IDENTIFIER";
/// The XHTML elements that part their text from what is around them.
const BLOCKS: [&str; 7] = ["br", "div", "li", "p", "td", "th", "tr"];

#[derive(Default)]
struct Object {
    identifier: String,
    values: Vec<Value>,
}

#[derive(Default)]
struct Value {
    /// The id of its definition, and once the file is read, the name.
    attribute: String,
    text: String,
}

/// Which part of a value the text that comes belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
enum Field {
    #[default]
    None,
    Definition,
    Text,
}

#[derive(Default)]
struct Reader {
    objects: Vec<Object>,
    names: HashMap<String, String>,
    object: Option<Object>,
    field: Field,
    has_ended: bool,
}

/// The text of each ReqIF file in a `.reqifz`.
pub fn unpack(bytes: &[u8]) -> Result<Vec<String>> {
    let damaged = |cause: String| Diagnostic::error(format!("the archive is damaged: {cause}")).help("export it again");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(error.to_string()))?;
    let mut documents = Vec::new();
    let mut room = MOST_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(error.to_string()))?;
        let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
        if !name.ends_with(".reqif") || name.starts_with("__macosx/") {
            continue;
        }
        let mut document = Vec::new();
        entry.take(room + 1).read_to_end(&mut document).map_err(|error| damaged(error.to_string()))?;
        let Some(left) = room.checked_sub(document.len() as u64) else {
            let message = format!("the archive holds more than the limit of {} MB", MOST_BYTES >> 20);
            return Diagnostic::error(message).help("export fewer modules at a time").into();
        };
        room = left;
        documents.push(encoding_rs::UTF_8.decode(&document).0.into_owned());
    }
    if documents.is_empty() {
        return Diagnostic::error("the archive holds no .reqif file").help("save a spreadsheet as CSV first").into();
    }
    Ok(documents)
}

fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.into(), Into::into)
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(unescaped(&element.try_get_attribute(name).ok()??.value))
}

impl Reader {
    fn value(&mut self) -> Option<&mut Value> {
        self.object.as_mut()?.values.last_mut()
    }

    fn open(&mut self, element: &BytesStart) {
        let local_name = element.local_name();
        match local_name.as_ref() {
            name if self.field == Field::Text => self.add_text(if BLOCKS.contains(&name) { " " } else { "" }),
            "SPEC-OBJECT" => {
                self.object =
                    Some(Object { identifier: attribute(element, OWN_ID).unwrap_or_default(), values: Vec::new() });
            }
            "THE-VALUE" => self.field = Field::Text,
            name if name.starts_with("ATTRIBUTE-VALUE-") => {
                let value =
                    Value { attribute: String::new(), text: attribute(element, "THE-VALUE").unwrap_or_default() };
                if let Some(object) = &mut self.object {
                    object.values.push(value);
                }
            }
            name if name.starts_with("ATTRIBUTE-DEFINITION-") && name.ends_with("-REF") => {
                self.field = Field::Definition
            }
            name if name.starts_with("ATTRIBUTE-DEFINITION-") => {
                self.names.extend(attribute(element, OWN_ID).zip(attribute(element, "LONG-NAME")));
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "THE-VALUE" => self.field = Field::None,
            _ if self.field == Field::Text => self.add_text(if BLOCKS.contains(&name) { " " } else { "" }),
            "SPEC-OBJECT" => self.objects.extend(self.object.take()),
            "REQ-IF" => self.has_ended = true,
            _ => self.field = Field::None,
        }
    }

    fn add_text(&mut self, text: &str) {
        let field = self.field;
        let Some(value) = self.value() else { return };
        match field {
            Field::Definition => value.attribute += text.trim(),
            Field::Text => value.text += text,
            Field::None => {}
        }
    }
}

fn objects_in(document: &str) -> Result<Vec<Object>> {
    let mut xml = quick_xml::Reader::from_str(document);
    xml.config_mut().expand_empty_elements = true;
    let mut reader = Reader::default();
    loop {
        match xml.read_event() {
            Ok(Event::Start(element)) => reader.open(&element),
            Ok(Event::End(element)) => reader.close(element.local_name().as_ref()),
            Ok(Event::Text(text)) => reader.add_text(&text),
            Ok(Event::CData(text)) => reader.add_text(&text),
            Ok(Event::GeneralRef(name)) => reader.add_text(&unescaped(&format!("&{};", &*name))),
            Ok(Event::Eof) => break,
            Ok(_) => {}
            Err(error) => {
                let line = line_of(document.as_bytes(), xml.error_position() as usize);
                return Diagnostic::error(format!("its XML is damaged at line {line}: {error}"))
                    .help("export it again")
                    .into();
            }
        }
    }
    if !reader.has_ended {
        return Diagnostic::error("it is cut short, or is XML of another kind than ReqIF")
            .help("export it again")
            .into();
    }
    for value in reader.objects.iter_mut().flat_map(|object| &mut object.values) {
        value.text = tidied(&value.text);
        if let Some(name) = reader.names.get(&value.attribute) {
            value.attribute.clone_from(name);
        }
    }
    Ok(reader.objects)
}

impl Object {
    fn first_of(&self, names: &[&str]) -> Option<&str> {
        let filled = |name: &&str| {
            self.values.iter().find(|value| !value.text.is_empty() && is_same_name(&value.attribute, name))
        };
        names.iter().find_map(filled).map(|value| value.text.as_str())
    }

    /// Where no attribute has a usual name, the longest value stands for the text.
    fn text(&self) -> &str {
        let longest = || self.values.iter().map(|value| value.text.as_str()).max_by_key(|text| text.len());
        self.first_of(&TEXT_ATTRIBUTES).or_else(longest).unwrap_or_default()
    }
}

pub fn read(documents: &[String], id_name: Option<&str>) -> Result<List> {
    let mut objects = Vec::new();
    for document in documents {
        objects.extend(objects_in(document)?);
    }
    let is_used = |name: &&str| objects.iter().any(|object| object.first_of(&[name]).is_some());
    let id_attribute = match id_name {
        Some(OWN_ID) => None,
        Some(name) if !is_used(&name) => {
            let known = objects.iter().flat_map(|object| &object.values).map(|value| value.attribute.as_str());
            return Diagnostic::error(format!("no object has the attribute `{name}`")).suggest(name, known).into();
        }
        Some(name) => Some(name),
        None => ID_ATTRIBUTES.into_iter().find(is_used),
    };
    let mut list = List::default();
    let mut headings = Vec::new();
    let mut without_id = Vec::new();
    for object in &objects {
        let id = id_attribute.map_or(Some(object.identifier.as_str()), |name| object.first_of(&[name]));
        let has_text = object.first_of(&TEXT_ATTRIBUTES).is_some();
        match (id, object.first_of(&HEADING_ATTRIBUTES)) {
            (Some(id), Some(_)) if !has_text => headings.push(format!("`{id}`")),
            (Some(id), _) => list.requirements.push(Listed { id: id.into(), text: object.text().into() }),
            (None, None) => without_id.push(format!("`{}`", object.identifier)),
            (None, Some(_)) => {}
        }
    }
    if !headings.is_empty() {
        let count = plural(headings.len(), "heading");
        list.warnings.push(format!("not counted, for lack of a text: {count}, {}", first_few(&headings)));
    }
    if !without_id.is_empty() {
        list.warnings.push(format!("objects without an id are not counted: {}", first_few(&without_id)));
    }
    Ok(list)
}
