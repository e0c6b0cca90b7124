//! Scilab values as Xcos stores them: matrices, and lists of other values.

use std::rc::Rc;

use apolom_diag::Result;

use crate::package::damaged;
use crate::syntax::Node;

/// Values can share parts, so a small file could describe a huge one.
const MOST_CELLS: usize = 4 << 20;

#[derive(Debug)]
pub enum Value {
    /// Column by column. Numbers are kept as text, like the expressions beside them.
    Matrix(Vec<String>),
    List(Vec<Rc<Value>>),
}

impl Value {
    /// The value of an element, which in a `.zcos` file may be an entry of the dictionary.
    pub fn of(node: Node, dictionary: &[Rc<Self>]) -> Result<Rc<Self>> {
        if node.attribute("binary").as_deref() == Some("true") {
            let entry = node.attribute("position").and_then(|position| dictionary.get(position.parse::<usize>().ok()?));
            return Ok(entry.ok_or_else(|| node.damaged("a value is missing from dictionary.ser"))?.clone());
        }
        if node.is("Array") {
            return Ok(
                Self::List(node.sections().map(|item| Self::of(item, dictionary)).collect::<Result<_>>()?).into()
            );
        }
        let cell = |data: Node| {
            let place = ["column", "line"].map(|key| data.attribute(key).and_then(|at| at.parse::<u32>().ok()));
            let real = data.attribute("value").or_else(|| data.attribute("realPart")).unwrap_or_default();
            let imaginary = data.attribute("imaginaryPart").map(|part| format!("+{part}i")).unwrap_or_default();
            let number = real.parse::<f64>().ok().filter(|_| !node.is("ScilabString"));
            (place, number.map_or_else(|| real.to_string(), |number| number.to_string()) + &imaginary)
        };
        let mut cells: Vec<_> = node.sections().map(cell).collect();
        cells.sort_by_key(|(place, _)| *place);
        Ok(Self::Matrix(cells.into_iter().map(|(_, text)| text).collect()).into())
    }

    /// A field of a typed list, whose first item names its type and then its fields.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::List(items) = self else { return None };
        let Self::Matrix(names) = &**items.first()? else { return None };
        items.get(names.iter().skip(1).position(|own| own == name)? + 1).map(|item| &**item)
    }

    /// Every cell, with its place as Scilab would index it: `(2)(1)`.
    pub fn cells(&self) -> Result<Vec<(String, &str)>> {
        let (mut cells, mut stack, mut visited) = (Vec::new(), vec![(String::new(), self)], 0);
        while let Some((place, value)) = stack.pop() {
            let at = |index: usize| format!("{place}({})", index + 1);
            match value {
                Self::Matrix(own) => cells.extend(own.iter().enumerate().map(|(index, text)| (at(index), &**text))),
                Self::List(items) => {
                    stack.extend(items.iter().enumerate().rev().map(|(index, item)| (at(index), &**item)))
                }
            }
            visited += 1;
            if visited + cells.len() + stack.len() > MOST_CELLS {
                return damaged(format!("a parameter is over the limit of {MOST_CELLS} elements")).into();
            }
        }
        Ok(cells)
    }
}
