//! `dictionary.ser`: a list of Scilab values in Java's serialisation format.

use std::rc::Rc;

use apolom_diag::{Diagnostic, Result};

use super::value::ScilabValue;
use crate::errors::damaged;

const MAGIC: [u8; 4] = [0xac, 0xed, 0, 5];
const FIRST_HANDLE: usize = 0x7e_0000;
const MAX_NESTING: usize = 400;
const MAX_ANCESTORS: usize = 16;
/// The most cells to decode. One array can be referred to many times, so the size of the file is no limit.
const MAX_CELLS: usize = 16 << 20;

const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const ARRAY: u8 = 0x75;
const SHORT_DATA: u8 = 0x77;
const END: u8 = 0x78;
const LONG_DATA: u8 = 0x7a;
const LONG_STRING: u8 = 0x7c;
/// The flags of a class whose objects write more than their fields.
const WRITES_ITSELF: u8 = 0x01 | 0x04;

struct Class {
    name: String,
    flags: u8,
    /// The type code of each field.
    fields: Vec<u8>,
    parent: Option<Rc<Class>>,
}

impl Class {
    fn is_scilab_type(&self) -> bool {
        self.name.starts_with("org.scilab.modules.types.")
    }
}

/// An item of the stream, as far as it matters here.
#[derive(Clone)]
enum JavaItem {
    Nothing,
    Class(Rc<Class>),
    Text(Rc<str>),
    Array(Rc<[JavaItem]>),
    /// `height` is how many lists deep the value nests.
    Object {
        value: Rc<ScilabValue>,
        height: usize,
    },
}

struct Decoder<'a> {
    rest: &'a [u8],
    /// The items that a later one can refer to.
    handles: Vec<JavaItem>,
    cell_count: usize,
}

fn unreadable(cause: &str) -> Diagnostic {
    damaged(format!("its part dictionary.ser {cause}"))
}

fn too_deep() -> Diagnostic {
    unreadable(&format!("nests deeper than the limit of {MAX_NESTING} levels"))
}

pub fn read(bytes: &[u8]) -> Result<Vec<Rc<ScilabValue>>> {
    let rest = bytes.strip_prefix(&MAGIC).ok_or_else(|| unreadable("is not in Java's serialisation format"))?;
    let mut decoder = Decoder { rest, handles: Vec::new(), cell_count: 0 };
    if let JavaItem::Object { value, .. } = decoder.item(0)?
        && let ScilabValue::List(entries) = &*value
    {
        return Ok(entries.clone());
    }
    unreadable("holds no list").into()
}

impl<'a> Decoder<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        Ok(self.rest.split_off(..count).ok_or_else(|| unreadable("is truncated"))?)
    }

    fn unsigned(&mut self, bytes: usize) -> Result<u64> {
        Ok(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn length_prefixed(&mut self, length_bytes: usize) -> Result<&'a [u8]> {
        let length = self.unsigned(length_bytes)?;
        self.take(usize::try_from(length).unwrap_or(usize::MAX))
    }

    /// Reads an item and gives it the next handle. That is reserved first, since Java numbers an item before its
    /// contents.
    fn with_handle(&mut self, read: impl FnOnce(&mut Self) -> Result<JavaItem>) -> Result<JavaItem> {
        let handle = self.handles.len();
        self.handles.push(JavaItem::Nothing);
        self.handles[handle] = read(self)?;
        Ok(self.handles[handle].clone())
    }

    fn item(&mut self, depth: usize) -> Result<JavaItem> {
        if depth > MAX_NESTING {
            return too_deep().into();
        }
        match self.unsigned(1)? as u8 {
            NULL => Ok(JavaItem::Nothing),
            REFERENCE => {
                let handle = (self.unsigned(4)? as usize).wrapping_sub(FIRST_HANDLE);
                Ok(self.handles.get(handle).ok_or_else(|| unreadable("refers to an item that it lacks"))?.clone())
            }
            STRING => self.with_handle(|decoder| decoder.string(2)),
            LONG_STRING => self.with_handle(|decoder| decoder.string(8)),
            CLASS => self.with_handle(|decoder| decoder.class(depth + 1)),
            ARRAY => {
                let class = self.class_of_item(depth + 1)?;
                self.with_handle(|decoder| decoder.array(&class, depth + 1))
            }
            OBJECT => {
                let class = self.class_of_item(depth + 1)?;
                self.with_handle(|decoder| decoder.object(&class, depth + 1))
            }
            tag => unreadable(&format!("holds an item of the unknown kind {tag:#x}")).into(),
        }
    }

    fn string(&mut self, length_bytes: usize) -> Result<JavaItem> {
        Ok(JavaItem::Text(String::from_utf8_lossy(self.length_prefixed(length_bytes)?).into()))
    }

    fn class_of_item(&mut self, depth: usize) -> Result<Rc<Class>> {
        let JavaItem::Class(class) = self.item(depth)? else { return unreadable("holds an object of no class").into() };
        Ok(class)
    }

    fn class(&mut self, depth: usize) -> Result<JavaItem> {
        let name = String::from_utf8_lossy(self.length_prefixed(2)?).into_owned();
        let _version = self.take(8)?;
        let flags = self.unsigned(1)? as u8;
        let mut fields = Vec::new();
        for _ in 0..self.unsigned(2)? {
            let code = self.unsigned(1)? as u8;
            let _name = self.length_prefixed(2)?;
            if matches!(code, b'L' | b'[') {
                let _class_name = self.item(depth)?;
            }
            fields.push(code);
        }
        self.items_until_end(depth)?;
        let parent = if let JavaItem::Class(parent) = self.item(depth)? { Some(parent) } else { None };
        if std::iter::successors(parent.as_deref(), |class| class.parent.as_deref()).count() > MAX_ANCESTORS {
            return unreadable("holds a class with too many ancestors").into();
        }
        Ok(JavaItem::Class(Class { name, flags, fields, parent }.into()))
    }

    /// The items up to the next end marker. Raw data between them holds only versions and counts, and is skipped.
    fn items_until_end(&mut self, depth: usize) -> Result<Vec<JavaItem>> {
        let mut items = Vec::new();
        loop {
            match self.rest.first() {
                Some(&END) => {
                    self.take(1)?;
                    return Ok(items);
                }
                Some(&SHORT_DATA) => self.skip_data(1)?,
                Some(&LONG_DATA) => self.skip_data(4)?,
                _ => items.push(self.item(depth)?),
            }
        }
    }

    fn skip_data(&mut self, length_bytes: usize) -> Result<()> {
        let _tag = self.take(1)?;
        self.length_prefixed(length_bytes)?;
        Ok(())
    }

    /// A field or an element of an array, by its type code. Primitives become text.
    fn element(&mut self, code: u8, depth: usize) -> Result<JavaItem> {
        let text = match code {
            b'D' => f64::from_bits(self.unsigned(8)?).to_string(),
            b'F' => f32::from_bits(self.unsigned(4)? as u32).to_string(),
            b'J' => (self.unsigned(8)? as i64).to_string(),
            b'I' => (self.unsigned(4)? as i32).to_string(),
            b'S' | b'C' => (self.unsigned(2)? as i16).to_string(),
            b'B' => (self.unsigned(1)? as i8).to_string(),
            b'Z' => (self.unsigned(1)? != 0).to_string(),
            _ => return self.item(depth),
        };
        self.count_cells(1)?;
        Ok(JavaItem::Text(text.into()))
    }

    fn count_cells(&mut self, cells: usize) -> Result<()> {
        self.cell_count += cells;
        if self.cell_count > MAX_CELLS {
            unreadable(&format!("is over the limit of {MAX_CELLS} elements")).into()
        } else {
            Ok(())
        }
    }

    fn array(&mut self, class: &Class, depth: usize) -> Result<JavaItem> {
        // The class of an array is named `[` and then the type code of its elements.
        let code = class.name.as_bytes().get(1).copied().unwrap_or(b'L');
        let mut elements = Vec::new();
        for _ in 0..self.unsigned(4)? {
            let element = self.element(code, depth)?;
            // Matrices are arrays of arrays of cells, and nothing that is kept goes deeper.
            let is_deep =
                matches!(&element, JavaItem::Array(row) if row.iter().any(|cell| matches!(cell, JavaItem::Array(_))));
            self.count_cells(if let JavaItem::Array(row) = &element { row.len() } else { 0 })?;
            elements.push(if is_deep { JavaItem::Nothing } else { element });
        }
        Ok(JavaItem::Array(elements.into()))
    }

    fn object(&mut self, class: &Class, depth: usize) -> Result<JavaItem> {
        let items = self.members(class, depth)?;
        if class.name.ends_with("List") { list_of(items) } else { self.matrix_of(class, &items) }
    }

    /// What an object writes, with what it inherits first. Scilab's own types write all of it themselves.
    fn members(&mut self, class: &Class, depth: usize) -> Result<Vec<JavaItem>> {
        let lineage = if class.is_scilab_type() {
            vec![class]
        } else {
            std::iter::successors(Some(class), |class| class.parent.as_deref()).collect()
        };
        let mut items = Vec::new();
        for class in lineage.into_iter().rev() {
            for &code in &class.fields {
                items.push(self.element(code, depth)?);
            }
            if class.flags & WRITES_ITSELF != 0 {
                items.extend(self.items_until_end(depth)?);
            }
        }
        Ok(items)
    }

    fn matrix_of(&mut self, class: &Class, items: &[JavaItem]) -> Result<JavaItem> {
        let mut cells = Vec::new();
        for item in items {
            match item {
                JavaItem::Array(rows) => self.add_by_column(rows, &mut cells)?,
                JavaItem::Text(field) if !class.is_scilab_type() => {
                    self.count_cells(field.len())?;
                    cells.push(field.to_string());
                }
                JavaItem::Text(_) | JavaItem::Nothing | JavaItem::Class(_) | JavaItem::Object { .. } => {}
            }
        }
        Ok(JavaItem::Object { value: ScilabValue::Matrix(cells).into(), height: 0 })
    }

    fn add_by_column(&mut self, rows: &[JavaItem], cells: &mut Vec<String>) -> Result<()> {
        let columns = if let Some(JavaItem::Array(first)) = rows.first() { first.len() } else { 0 };
        self.count_cells(rows.len() * columns)?;
        for column in 0..columns {
            for row in rows {
                if let JavaItem::Array(row) = row
                    && let Some(JavaItem::Text(cell)) = row.get(column)
                {
                    // A long text counts as several cells.
                    self.count_cells(cell.len() / 16)?;
                    cells.push(cell.to_string());
                }
            }
        }
        Ok(())
    }
}

fn list_of(items: Vec<JavaItem>) -> Result<JavaItem> {
    let mut values = Vec::new();
    let mut tallest = 0;
    for item in items {
        if let JavaItem::Object { value, height } = item {
            values.push(value);
            tallest = tallest.max(height);
        }
    }
    let height = tallest + 1;
    if height > MAX_NESTING {
        return too_deep().into();
    }
    Ok(JavaItem::Object { value: ScilabValue::List(values).into(), height })
}
