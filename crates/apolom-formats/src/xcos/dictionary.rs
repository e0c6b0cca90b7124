//! `dictionary.ser`: a list of Scilab values in Java's serialisation format.

use std::rc::Rc;

use apolom_diag::{Diagnostic, Result};

use super::value::Value;
use crate::package::damaged;

const MAGIC: [u8; 4] = [0xac, 0xed, 0, 5];
const FIRST_HANDLE: usize = 0x7e_0000;
const MAX_NESTING: usize = 400;
/// Arrays can be named many times over, so the cells that come out are counted.
const MOST_CELLS: usize = 16 << 20;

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
const WRITES_ITSELF: u8 = 0x01 | 0x04;

struct Class {
    name: String,
    flags: u8,
    /// The type code of each field.
    fields: Vec<u8>,
    parent: Option<Rc<Class>>,
}

#[derive(Clone)]
enum Java {
    Nothing,
    Class(Rc<Class>),
    Text(Rc<str>),
    Array(Rc<[Java]>),
    /// With how deep it nests.
    Value(Rc<Value>, usize),
}

struct Decoder<'a> {
    rest: &'a [u8],
    handles: Vec<Java>,
    cells: usize,
}

fn unreadable(cause: &str) -> Diagnostic {
    damaged(format!("its part dictionary.ser {cause}"))
}

pub fn read(bytes: &[u8]) -> Result<Vec<Rc<Value>>> {
    let rest = bytes.strip_prefix(&MAGIC).ok_or_else(|| unreadable("is not in Java's serialisation format"))?;
    match (Decoder { rest, handles: Vec::new(), cells: 0 }).item(0)? {
        Java::Value(ref value, _) if let Value::List(entries) = &**value => Ok(entries.clone()),
        _ => unreadable("holds no list").into(),
    }
}

impl<'a> Decoder<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        Ok(self.rest.split_off(..count).ok_or_else(|| unreadable("is truncated"))?)
    }

    fn unsigned(&mut self, bytes: usize) -> Result<u64> {
        Ok(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn counted(&mut self, length_bytes: usize) -> Result<&'a [u8]> {
        let length = self.unsigned(length_bytes)?;
        self.take(usize::try_from(length).unwrap_or(usize::MAX))
    }

    /// Handles count from where an item starts, although it is known only where it ends.
    fn with_handle(&mut self, read: impl FnOnce(&mut Self) -> Result<Java>) -> Result<Java> {
        let handle = self.handles.len();
        self.handles.push(Java::Nothing);
        self.handles[handle] = read(self)?;
        Ok(self.handles[handle].clone())
    }

    fn item(&mut self, depth: usize) -> Result<Java> {
        if depth > MAX_NESTING {
            return unreadable(&format!("nests deeper than the limit of {MAX_NESTING} levels")).into();
        }
        match self.unsigned(1)? as u8 {
            NULL => Ok(Java::Nothing),
            REFERENCE => {
                let handle = (self.unsigned(4)? as usize).wrapping_sub(FIRST_HANDLE);
                Ok(self.handles.get(handle).ok_or_else(|| unreadable("refers to an item that it lacks"))?.clone())
            }
            tag @ (STRING | LONG_STRING) => self.with_handle(|this| {
                Ok(Java::Text(String::from_utf8_lossy(this.counted(if tag == STRING { 2 } else { 8 })?).into()))
            }),
            CLASS => self.with_handle(|this| this.class(depth + 1)),
            tag @ (ARRAY | OBJECT) => match self.item(depth + 1)? {
                Java::Class(class) if tag == ARRAY => self.with_handle(|this| this.array(&class, depth + 1)),
                Java::Class(class) => self.with_handle(|this| this.object(&class, depth + 1)),
                _ => unreadable("holds an object of no class").into(),
            },
            tag => unreadable(&format!("holds an item of the unknown kind {tag:#x}")).into(),
        }
    }

    fn class(&mut self, depth: usize) -> Result<Java> {
        let name = String::from_utf8_lossy(self.counted(2)?).into_owned();
        let (_version, flags, mut fields) = (self.take(8)?, self.unsigned(1)? as u8, Vec::new());
        for _ in 0..self.unsigned(2)? {
            let (code, _name) = (self.unsigned(1)? as u8, self.counted(2)?);
            if matches!(code, b'L' | b'[') {
                self.item(depth)?;
            }
            fields.push(code);
        }
        self.items_until_end(depth)?;
        let parent = if let Java::Class(parent) = self.item(depth)? { Some(parent) } else { None };
        if std::iter::successors(parent.as_deref(), |class| class.parent.as_deref()).count() > 16 {
            return unreadable("holds a class with too many ancestors").into();
        }
        Ok(Java::Class(Class { name, flags, fields, parent }.into()))
    }

    /// Passes over raw data, which holds only versions and counts.
    fn items_until_end(&mut self, depth: usize) -> Result<Vec<Java>> {
        let mut items = Vec::new();
        loop {
            match self.rest.first() {
                Some(&END) => return self.take(1).map(|_| items),
                Some(&SHORT_DATA) => _ = self.take(1).and_then(|_| self.counted(1))?,
                Some(&LONG_DATA) => _ = self.take(1).and_then(|_| self.counted(4))?,
                _ => items.push(self.item(depth)?),
            }
        }
    }

    fn element(&mut self, code: u8, depth: usize) -> Result<Java> {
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
        self.spend(1).map(|()| Java::Text(text.into()))
    }

    fn spend(&mut self, cells: usize) -> Result<()> {
        self.cells += cells;
        if self.cells > MOST_CELLS {
            unreadable(&format!("is over the limit of {MOST_CELLS} elements")).into()
        } else {
            Ok(())
        }
    }

    fn array(&mut self, class: &Class, depth: usize) -> Result<Java> {
        let (code, mut elements) = (class.name.as_bytes().get(1).copied().unwrap_or(b'L'), Vec::new());
        for _ in 0..self.unsigned(4)? {
            let element = self.element(code, depth)?;
            // Matrices are arrays of arrays of cells, and nothing that is kept goes deeper.
            let is_deep = matches!(&element, Java::Array(row) if row.iter().any(|cell| matches!(cell, Java::Array(_))));
            self.spend(if let Java::Array(row) = &element { row.len() } else { 0 })?;
            elements.push(if is_deep { Java::Nothing } else { element });
        }
        Ok(Java::Array(elements.into()))
    }

    fn object(&mut self, class: &Class, depth: usize) -> Result<Java> {
        let is_scilab = class.name.starts_with("org.scilab.modules.types.");
        let lineage: Vec<_> =
            std::iter::successors(Some(class), |class| class.parent.as_deref().filter(|_| !is_scilab)).collect();
        let mut items = Vec::new();
        for class in lineage.into_iter().rev() {
            for &code in &class.fields {
                items.push(self.element(code, depth)?);
            }
            if class.flags & WRITES_ITSELF != 0 {
                items.extend(self.items_until_end(depth)?);
            }
        }
        if class.name.ends_with("List") {
            let values = items
                .into_iter()
                .filter_map(|item| if let Java::Value(value, height) = item { Some((value, height)) } else { None });
            let (values, heights): (Vec<_>, Vec<_>) = values.unzip();
            let height = heights.into_iter().max().unwrap_or(0) + 1;
            if height > MAX_NESTING {
                return unreadable(&format!("nests deeper than the limit of {MAX_NESTING} levels")).into();
            }
            return Ok(Java::Value(Value::List(values).into(), height));
        }
        let mut cells = Vec::new();
        for item in &items {
            match item {
                Java::Array(rows) => self.by_column(rows, &mut cells)?,
                Java::Text(field) if !is_scilab => self.spend(field.len()).map(|()| cells.push(field.to_string()))?,
                _ => {}
            }
        }
        Ok(Java::Value(Value::Matrix(cells).into(), 0))
    }

    fn by_column(&mut self, rows: &[Java], cells: &mut Vec<String>) -> Result<()> {
        let columns = if let Some(Java::Array(first)) = rows.first() { first.len() } else { 0 };
        self.spend(rows.len() * columns)?;
        for (column, row) in (0..columns).flat_map(|column| rows.iter().map(move |row| (column, row))) {
            if let Java::Array(row) = row
                && let Some(Java::Text(cell)) = row.get(column)
            {
                self.spend(cell.len() / 16)?;
                cells.push(cell.to_string());
            }
        }
        Ok(())
    }
}
