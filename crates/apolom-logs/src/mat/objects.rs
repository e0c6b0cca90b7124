//! MATLAB's objects (MCOS). A variable holds only a reference; the properties are in the file's subsystem.
//!
//! The subsystem is a cell array: metadata first, property values from the third cell, and class defaults last.

use super::element::{Scalar, decode_word};
use super::value::{Fields, MatValue, field};

const REFERENCE_MARK: f64 = 0xDD00_0000_u32 as f64;
const FIRST_VALUE_CELL: usize = 2;
const FIRST_OFFSET_WORD: usize = 2;
const HEADER_WORDS: usize = 10;

type Properties = Vec<(String, Property)>;

enum Property {
    /// The index of a cell of the subsystem.
    Cell(usize),
    Inline(MatValue),
}

struct Instance {
    class: usize,
    properties: Properties,
}

/// The first cell of the subsystem: a header, the strings, and regions of numbers that refer to both.
struct Metadata {
    words: Vec<usize>,
    strings: Vec<String>,
}

/// The regions of the metadata, in the order in which its header gives their offsets.
#[derive(Clone, Copy)]
enum Region {
    Classes,
    SavedProperties,
    Instances,
    Properties,
}

impl Metadata {
    fn parse(cell: &MatValue) -> Option<Self> {
        let bytes: Vec<u8> = cell.array()?.to_vec().ok()?.into_iter().map(|byte| byte as u8).collect();
        let big_endian = *bytes.first()? == 0;
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| decode_word(word, big_endian) as usize).collect();
        let strings = bytes.get(HEADER_WORDS * 4..*words.get(FIRST_OFFSET_WORD)?)?.split(|&byte| byte == 0);
        let strings = strings.map(|string| String::from_utf8_lossy(string).into_owned()).collect();
        Some(Self { words, strings })
    }

    fn region(&self, region: Region) -> Option<&[usize]> {
        let offset_word = FIRST_OFFSET_WORD + region as usize;
        let start = self.words.get(offset_word)? / 4;
        let end = self.words.get(offset_word + 1)? / 4;
        self.words.get(start..end)
    }

    /// The string with this number, counted from 1.
    fn string(&self, number: usize) -> Option<String> {
        self.strings.get(number.checked_sub(1)?).cloned()
    }

    fn classes(&self) -> Option<Vec<String>> {
        let (entries, _) = self.region(Region::Classes)?.as_chunks();
        let full_name = |&[package, name, ..]: &[usize; 4]| {
            let parts: Vec<_> = self.string(package).into_iter().chain(self.string(name)).collect();
            parts.join(".")
        };
        Some(entries.iter().map(full_name).collect())
    }

    fn property(&self, &[name, kind, value]: &[usize; 3]) -> Option<(String, Property)> {
        let property = match kind {
            0 => Property::Inline(MatValue::Text { rows: 1, chars: self.string(value)?.chars().collect() }),
            1 => Property::Cell(value + FIRST_VALUE_CELL),
            _ => Property::Inline(MatValue::scalar(value as f64)),
        };
        Some((self.string(name)?, property))
    }

    /// Each list is a count and three words for each property, padded to an even length.
    fn property_lists(&self, region: Region) -> Option<Vec<Properties>> {
        let mut lists = Vec::new();
        let mut rest = self.region(region)?;
        while let Some(&count) = rest.first() {
            let end = 1 + count * 3;
            let (entries, _) = rest.get(1..end)?.as_chunks();
            lists.push(entries.iter().filter_map(|entry| self.property(entry)).collect());
            rest = rest.get(end.next_multiple_of(2)..).unwrap_or_default();
        }
        Some(lists)
    }

    fn instances(&self) -> Option<Vec<Instance>> {
        let mut saved_lists = self.property_lists(Region::SavedProperties)?;
        let mut lists = self.property_lists(Region::Properties)?;
        let (entries, _) = self.region(Region::Instances)?.as_chunks();
        let mut instances = Vec::new();
        for &[class, _, _, saved_list, list, _] in entries {
            let properties = if saved_list != 0 { saved_lists.get_mut(saved_list) } else { lists.get_mut(list) };
            instances.push(Instance { class, properties: properties.map(std::mem::take).unwrap_or_default() });
        }
        Some(instances)
    }
}

#[derive(Default)]
pub struct Objects<'a> {
    cells: &'a [MatValue],
    classes: Vec<String>,
    instances: Vec<Instance>,
}

/// A struct element or an object: both are things with named parts.
#[derive(Clone, Copy)]
pub enum Record<'a> {
    Fields(&'a Fields),
    Object(&'a Objects<'a>, usize),
}

impl<'a> Objects<'a> {
    /// Metadata that cannot be read gives no objects, and each reference to one is then noted as skipped.
    pub fn new(cells: &'a [MatValue]) -> Self {
        Self::parse(cells).unwrap_or_default()
    }

    fn parse(cells: &'a [MatValue]) -> Option<Self> {
        let metadata = Metadata::parse(cells.first()?)?;
        Some(Self { cells, classes: metadata.classes()?, instances: metadata.instances()? })
    }

    /// The elements of a struct array or of an array of objects.
    pub fn records(&'a self, value: &'a MatValue) -> Vec<Record<'a>> {
        if let MatValue::Struct(elements) = value {
            return elements.iter().map(Record::Fields).collect();
        }
        let ids = referenced_ids(value).unwrap_or_default();
        ids.into_iter().filter(|&id| id > 0 && id < self.instances.len()).map(|id| Record::Object(self, id)).collect()
    }

    /// Follows a dotted path of fields and properties.
    pub fn lookup(&'a self, record: Record<'a>, path: &str) -> Option<&'a MatValue> {
        let Some((name, rest)) = path.split_once('.') else { return self.member(record, path) };
        let inner = *self.records(self.member(record, name)?).first()?;
        self.lookup(inner, rest)
    }

    fn member(&'a self, record: Record<'a>, name: &str) -> Option<&'a MatValue> {
        // An object that saves itself keeps its content in the one property `any`.
        let saved = record.get("any").and_then(|content| self.records(content).first()?.get(name));
        saved.or_else(|| record.get(name))
    }
}

/// Whether a numeric array stands for objects.
pub fn is_reference(value: &MatValue) -> bool {
    referenced_ids(value).is_some()
}

/// The ids in a reference: a mark, the number of dimensions, the dimensions, the ids and a class.
fn referenced_ids(value: &MatValue) -> Option<Vec<usize>> {
    let array = value.array()?;
    if array.real.element.scalar != Scalar::U32 || !array.is_vector() || array.count() < 5 {
        return None;
    }
    let words = value.numbers();
    let &[REFERENCE_MARK, dimensions, ref dims_and_ids @ .., _class] = &words[..] else { return None };
    let (dims, ids) = dims_and_ids.split_at_checked(dimensions as usize)?;
    if ids.len() as f64 != dims.iter().product::<f64>() {
        return None;
    }
    Some(ids.iter().map(|&id| id as usize).collect())
}

impl<'a> Record<'a> {
    /// The name of an object's class. It is empty for a struct.
    pub fn class(self) -> &'a str {
        match self {
            Self::Fields(_) => "",
            Self::Object(objects, id) => {
                objects.classes.get(objects.instances[id].class).map_or("object", String::as_str)
            }
        }
    }

    fn get(self, name: &str) -> Option<&'a MatValue> {
        let (objects, instance) = match self {
            Self::Fields(fields) => return field(fields, name),
            Self::Object(objects, id) => (objects, &objects.instances[id]),
        };
        match instance.properties.iter().find(|(property, _)| property == name) {
            Some((_, Property::Cell(cell))) => objects.cells.get(*cell),
            Some((_, Property::Inline(value))) => Some(value),
            None => {
                let MatValue::Cells(defaults) = objects.cells.last()? else { return None };
                let MatValue::Struct(elements) = defaults.get(instance.class)? else { return None };
                field(elements.first()?, name)
            }
        }
    }
}
