//! Scilab values as Xcos stores them: matrices, and lists of other values.

use std::rc::Rc;

use apolom_diag::Result;

use crate::errors::damaged;
use crate::syntax::Node;

/// The most cells that one value may expand to. Values can share parts, so a small file could describe a huge one.
const MAX_CELLS: usize = 4 << 20;

#[derive(Debug)]
pub enum ScilabValue {
    /// The cells, column by column. Numbers are kept as text, like the expressions beside them.
    Matrix(Vec<String>),
    List(Vec<Rc<ScilabValue>>),
}

impl ScilabValue {
    /// The value of an element, which in a `.zcos` file may be an entry of the dictionary.
    pub fn of(node: Node, dictionary: &[Rc<Self>]) -> Result<Rc<Self>> {
        if node.attribute("binary").as_deref() == Some("true") {
            let entry = node.attribute("position").and_then(|position| dictionary.get(position.parse::<usize>().ok()?));
            return Ok(entry.ok_or_else(|| node.damaged("a value is missing from dictionary.ser"))?.clone());
        }
        if node.is("Array") {
            let items = node.sections().map(|item| Self::of(item, dictionary)).collect::<Result<_>>()?;
            return Ok(Rc::new(Self::List(items)));
        }
        let mut cells: Vec<_> = node.sections().map(|cell| (column_and_line(cell), cell_text(node, cell))).collect();
        cells.sort_by_key(|(place, _)| *place);
        Ok(Rc::new(Self::Matrix(cells.into_iter().map(|(_, text)| text).collect())))
    }

    /// A field of a typed list, whose first item names its type and then its fields.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::List(items) = self else { return None };
        let (header, fields) = items.split_first()?;
        let Self::Matrix(names) = &**header else { return None };
        let index = names.iter().skip(1).position(|field_name| field_name == name)?;
        fields.get(index).map(Rc::as_ref)
    }

    /// Every cell, with its place as Scilab would index it: `(2)(1)`.
    pub fn cells(&self) -> Result<Vec<(String, &str)>> {
        let mut cells = Vec::new();
        let mut stack = vec![(String::new(), self)];
        let mut visited = 0;
        while let Some((place, value)) = stack.pop() {
            let place_of = |index: usize| format!("{place}({})", index + 1);
            match value {
                Self::Matrix(texts) => {
                    cells.extend(texts.iter().enumerate().map(|(index, text)| (place_of(index), text.as_str())));
                }
                Self::List(items) => {
                    stack.extend(items.iter().enumerate().rev().map(|(index, item)| (place_of(index), item.as_ref())));
                }
            }
            visited += 1;
            if visited + cells.len() + stack.len() > MAX_CELLS {
                return damaged(format!("a parameter is over the limit of {MAX_CELLS} elements")).into();
            }
        }
        Ok(cells)
    }
}

fn column_and_line(cell: Node) -> [Option<u32>; 2] {
    ["column", "line"].map(|key| cell.attribute(key)?.parse().ok())
}

/// Numbers are printed afresh, so that `1.0` and `1` compare as equal.
fn cell_text(matrix: Node, cell: Node) -> String {
    let real = cell.attribute("value").or_else(|| cell.attribute("realPart")).unwrap_or_default();
    let mut text = match real.parse::<f64>() {
        Ok(number) if !matrix.is("ScilabString") => number.to_string(),
        _ => real.into_owned(),
    };
    if let Some(imaginary) = cell.attribute("imaginaryPart") {
        text += &format!("+{imaginary}i");
    }
    text
}
