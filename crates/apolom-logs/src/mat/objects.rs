//! MATLAB's objects (MCOS). A variable holds only a reference; the properties are in the file's subsystem.
//!
//! The subsystem is a cell array: metadata first, property values from the third cell, and class defaults last.

use super::array::Scalar;
use super::value::{Fields, Value, field};

const REFERENCE_MARK: f64 = 0xDD00_0000_u32 as f64;
const FIRST_VALUE_CELL: usize = 2;
const HEADER_WORDS: usize = 10;

type Properties = Vec<(String, Property)>;

enum Property {
    Cell(usize),
    Inline(Value),
}

struct Instance {
    class: usize,
    properties: Properties,
}

#[derive(Default)]
pub struct Objects<'a> {
    cells: &'a [Value],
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
    pub fn new(cells: &'a [Value]) -> Self {
        Self::parse(cells).unwrap_or_default()
    }

    fn parse(cells: &'a [Value]) -> Option<Self> {
        let bytes: Vec<u8> = cells.first()?.array()?.to_vec().ok()?.into_iter().map(|byte| byte as u8).collect();
        let is_big_endian = *bytes.first()? == 0;
        let word =
            |&raw: &[u8; 4]| if is_big_endian { u32::from_be_bytes(raw) } else { u32::from_le_bytes(raw) } as usize;
        let words: Vec<_> = bytes.as_chunks().0.iter().map(word).collect();
        let region = |index: usize| words.get(words.get(2 + index)? / 4..words.get(3 + index)? / 4);
        let strings: Vec<_> = bytes
            .get(HEADER_WORDS * 4..*words.get(2)?)?
            .split(|&byte| byte == 0)
            .map(String::from_utf8_lossy)
            .collect();
        let string = |number: usize| Some(strings.get(number.checked_sub(1)?)?.to_string());
        let class =
            |entry: &[usize]| [string(entry[0]), string(entry[1])].into_iter().flatten().collect::<Vec<_>>().join(".");
        let property = |triple: &[usize]| {
            let value = match triple[1] {
                0 => Property::Inline(Value::Text { rows: 1, chars: string(triple[2])?.chars().collect() }),
                1 => Property::Cell(triple[2] + FIRST_VALUE_CELL),
                _ => Property::Inline(Value::scalar(triple[2] as f64)),
            };
            Some((string(triple[0])?, value))
        };
        let lists = |mut rest: &[usize]| {
            let mut lists = Vec::new();
            while let Some(&count) = rest.first() {
                lists.push(Some(rest.get(1..1 + count * 3)?.chunks(3).filter_map(property).collect::<Properties>()));
                rest = rest.get((1 + count * 3).next_multiple_of(2)..).unwrap_or_default();
            }
            Some(lists)
        };
        let (mut saved, mut ordinary) = (lists(region(1)?)?, lists(region(3)?)?);
        let instance = |entry: &[usize]| {
            let list = if entry[3] != 0 { saved.get_mut(entry[3]) } else { ordinary.get_mut(entry[4]) };
            Instance { class: entry[0], properties: list.and_then(Option::take).unwrap_or_default() }
        };
        Some(Self {
            cells,
            classes: region(0)?.chunks_exact(4).map(class).collect(),
            instances: region(2)?.chunks_exact(6).map(instance).collect(),
        })
    }

    /// The ids in a reference: a mark, the number of dimensions, the dimensions, the ids and a class.
    pub fn ids(value: &Value) -> Option<Vec<usize>> {
        value
            .array()
            .filter(|array| array.real.element.scalar == Scalar::U32 && array.is_vector() && array.count() >= 5)?;
        let words = value.numbers();
        let dims = words.get(2..2 + *words.get(1).filter(|_| words[0] == REFERENCE_MARK)? as usize)?;
        let ids = words
            .get(2 + dims.len()..words.len() - 1)
            .filter(|ids| ids.len() as f64 == dims.iter().product::<f64>())?;
        Some(ids.iter().map(|&id| id as usize).collect())
    }

    /// The elements of a struct array or of an array of objects.
    pub fn records(&'a self, value: &'a Value) -> Vec<Record<'a>> {
        match value {
            Value::Struct(elements) => elements.iter().map(Record::Fields).collect(),
            _ => Self::ids(value)
                .into_iter()
                .flatten()
                .filter(|&id| id > 0 && id < self.instances.len())
                .map(|id| Record::Object(self, id))
                .collect(),
        }
    }

    /// Follows a dotted path of fields and properties.
    pub fn lookup(&'a self, record: Record<'a>, path: &str) -> Option<&'a Value> {
        let (first, rest) = path.split_once('.').map_or((path, None), |(first, rest)| (first, Some(rest)));
        // An object that saves itself keeps its content in the one property `any`.
        let value = record
            .get("any")
            .and_then(|saved| self.records(saved).first()?.get(first))
            .or_else(|| record.get(first))?;
        rest.map_or(Some(value), |rest| self.lookup(*self.records(value).first()?, rest))
    }
}

impl<'a> Record<'a> {
    /// Empty for a struct.
    pub fn class(self) -> &'a str {
        match self {
            Self::Fields(_) => "",
            Self::Object(objects, id) => {
                objects.classes.get(objects.instances[id].class).map_or("object", String::as_str)
            }
        }
    }

    fn get(self, name: &str) -> Option<&'a Value> {
        let (objects, instance) = match self {
            Self::Fields(fields) => return field(fields, name),
            Self::Object(objects, id) => (objects, &objects.instances[id]),
        };
        match instance.properties.iter().find(|(own, _)| own == name) {
            Some((_, Property::Cell(cell))) => objects.cells.get(*cell),
            Some((_, Property::Inline(value))) => Some(value),
            None => {
                let Value::Cells(defaults) = objects.cells.last()? else { return None };
                let Value::Struct(elements) = defaults.get(instance.class)? else { return None };
                field(elements.first()?, name)
            }
        }
    }
}
