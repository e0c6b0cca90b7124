//! The layouts of topics, which a file gives as text such as `attitude:uint64_t timestamp;float[4] q;`.

use std::collections::HashMap;

use crate::records::{Field, Kind};

const MOST_DEPTH: usize = 16;
/// The length of a message has two bytes.
const MOST_BYTES: usize = 1 << 16;

/// A field that is no structure. Within an array of structures, it has an element for each of them.
#[derive(Clone)]
pub struct Leaf {
    pub name: String,
    /// Its first element.
    pub field: Field,
    pub is_text: bool,
    /// The length and the stride of each dimension, from the outermost.
    pub dimensions: Vec<(usize, usize)>,
}

#[derive(Clone, Default)]
pub struct Layout {
    pub leaves: Vec<Leaf>,
    pub bytes: usize,
    /// The length without the padding at the end, which a logger may leave out.
    pub least_bytes: usize,
}

#[derive(Default)]
pub struct Formats {
    texts: HashMap<String, String>,
    layouts: HashMap<String, Layout>,
}

fn plain_type(name: &str) -> Option<(Kind, usize)> {
    Some(match name {
        "int8_t" => (Kind::Signed, 1),
        "int16_t" => (Kind::Signed, 2),
        "int32_t" => (Kind::Signed, 4),
        "int64_t" => (Kind::Signed, 8),
        "uint8_t" | "bool" | "char" => (Kind::Unsigned, 1),
        "uint16_t" => (Kind::Unsigned, 2),
        "uint32_t" => (Kind::Unsigned, 4),
        "uint64_t" => (Kind::Unsigned, 8),
        "float" => (Kind::Float, 4),
        "double" => (Kind::Float, 8),
        _ => return None,
    })
}

impl Formats {
    pub fn add(&mut self, text: &str) -> Option<()> {
        let (name, fields) = text.split_once(':')?;
        self.texts.insert(name.into(), fields.into());
        Some(())
    }

    /// `None` if the format is missing or is not valid.
    pub fn layout(&mut self, name: &str, depth: usize) -> Option<Layout> {
        if let Some(known) = self.layouts.get(name) {
            return Some(known.clone());
        }
        let text = self.texts.get(name).filter(|_| depth < MOST_DEPTH)?.clone();
        let mut layout = Layout::default();
        for declaration in text.split(';').filter(|declaration| !declaration.is_empty()) {
            self.add_field(&mut layout, declaration, depth)?;
        }
        self.layouts.insert(name.into(), layout.clone());
        Some(layout)
    }

    fn add_field(&mut self, layout: &mut Layout, declaration: &str, depth: usize) -> Option<()> {
        let (full_type, name) = declaration.split_once(' ')?;
        let (type_name, count) = match full_type.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
            Some((type_name, count)) => (type_name, usize::from(count.parse::<u16>().ok()?)),
            None => (full_type, 1),
        };
        let is_text = type_name == "char";
        let (element, count) = match plain_type(type_name) {
            Some((kind, _)) if is_text => (Layout::of_one(kind, count, true), 1),
            Some((kind, bytes)) => (Layout::of_one(kind, bytes, false), count),
            None => (self.layout(type_name, depth + 1)?, count),
        };
        let start = layout.bytes;
        layout.bytes = Some(start + count * element.bytes).filter(|&bytes| bytes <= MOST_BYTES)?;
        if name.starts_with("_padding") || layout.bytes == start {
            return Some(());
        }
        layout.least_bytes = layout.bytes - (element.bytes - element.least_bytes);
        for mut leaf in element.leaves {
            leaf.name = if leaf.name.is_empty() { name.into() } else { format!("{name}.{}", leaf.name) };
            leaf.field.offset += start;
            if count > 1 {
                leaf.dimensions.insert(0, (count, element.bytes));
            }
            layout.leaves.push(leaf);
        }
        Some(())
    }
}

impl Layout {
    fn of_one(kind: Kind, bytes: usize, is_text: bool) -> Self {
        let leaf =
            Leaf { name: String::new(), field: Field::of_bytes(kind, 0, bytes), is_text, dimensions: Vec::new() };
        Self { leaves: vec![leaf], bytes, least_bytes: bytes }
    }

    /// Where the topic's time stamp is.
    pub fn stamp(&self) -> Option<Field> {
        let leaf = self.leaves.iter().find(|leaf| leaf.name == "timestamp" && !leaf.is_text)?;
        Some(leaf.field).filter(|field| field.kind == Kind::Unsigned && field.bits == 64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_in_an_array_of_structures_is_a_vector() {
        let mut formats = Formats::default();
        formats.add("motor:int16_t rpm;uint8_t[2] _padding0;");
        formats.add("status:uint64_t timestamp;char[4] name;motor[3] esc;uint8_t[5] _padding0;");
        formats.add("circle:circle inner;");
        let layout = formats.layout("status", 0).unwrap();
        let rpm = &layout.leaves[2];
        assert_eq!((rpm.name.as_str(), rpm.field.offset, &rpm.dimensions[..]), ("esc.rpm", 12, &[(3, 4)][..]));
        assert_eq!((layout.least_bytes, layout.bytes), (22, 29));
        assert!(formats.layout("circle", 0).is_none());
    }
}
