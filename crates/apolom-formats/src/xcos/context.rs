//! A diagram's context script, which is Scilab code that runs before it, and the dumpers' function in that script.

use std::ops::Range;

use apolom_diag::{Diagnostic, Result};

use super::sheet::property;
use crate::splice::Splice;
use crate::syntax::{Item, Node, Section};

/// The definition of the dumpers' function. It goes first in the script, since Scilab silently stops a script at its
/// first bad line. Users' instrumented copies are recognised by this exact text, so a changed function needs a new
/// name, and this text must stay.
const PROLOGUE: &str = include_str!("dump.sci");

pub struct ContextScript<'a> {
    diagram: Node<'a>,
    /// The element of each line.
    nodes: Vec<Node<'a>>,
    pub lines: Vec<String>,
}

impl<'a> ContextScript<'a> {
    pub fn of(diagram: Node<'a>) -> Self {
        let nodes: Vec<_> = match property(diagram, "context") {
            Some(context) => context.sections().collect(),
            None => Vec::new(),
        };
        let lines = nodes.iter().map(|node| node.attribute("value").unwrap_or_default().into_owned()).collect();
        Self { diagram, nodes, lines }
    }

    /// The range of `lines` that holds the dumpers' function, if the script has it.
    pub fn find_prologue(&self) -> Option<Range<usize>> {
        let count = PROLOGUE.lines().count();
        let is_prologue = |lines: &[String]| lines.iter().map(|line| line.trim()).eq(PROLOGUE.lines().map(str::trim));
        let start = self.lines.windows(count).position(is_prologue)?;
        Some(start..start + count)
    }

    pub fn cut(&self, lines: Range<usize>) -> Vec<Splice> {
        self.nodes[lines].iter().map(|line| line.cut()).collect()
    }

    pub fn insert_prologue(&self) -> Result<Splice> {
        let prologue: Vec<_> =
            PROLOGUE.lines().map(|line| Item::Section(Section::new("add").attribute("value", line))).collect();
        let Some(context) = property(self.diagram, "context") else {
            let context =
                Section::new("Array").attribute("as", "context").attribute("scilabClass", "String[]").with(prologue);
            let first_child = self.diagram.sections().next().unwrap_or(self.diagram);
            return first_child.insert_before(&[Item::Section(context)]);
        };
        if !context.is("Array") || context.attribute("binary").is_some() {
            return Diagnostic::error("the context is stored in a form that Apolom cannot add to")
                .help("save the model with Scilab 6 or later")
                .into();
        }
        match self.nodes.first() {
            Some(first_line) => first_line.insert_before(&prologue),
            None => context.insert_children(None, &prologue),
        }
    }
}
