//! Editing lines. Every signal line in real files keeps three rules, and so does every line written here:
//! one line to a source port; a destination or branches, never both; and never exactly one branch.

use std::collections::BTreeMap;

use apolom_diag::{Diagnostic, Result};
use apolom_model::{ApolomTree, BlockId, Point, Port, Text, Wire};
use foldhash::HashMap;

use super::segment::{Segment, Target};
use super::style::Style;
use super::system_edits::SystemEdits;
use crate::simulink::file::Simulink;
use crate::simulink::line_ends::{EndKeys, PortFinder, SOURCE, TARGET, segments, stub_end};
use crate::simulink::ports::{self, Linking};
use crate::splice::Splice;
use crate::syntax::{Item, Node, ParamValue};

/// A branch turns this far before the port that it enters.
const APPROACH: i32 = 10;

/// Writes the lines of one system.
pub struct LineWriter<'a, 'w> {
    pub file: &'a Simulink,
    pub old: &'a ApolomTree,
    pub new: &'a ApolomTree,
    pub style: Style,
    pub new_sids: &'w HashMap<BlockId, Text>,
    pub last_z_order: i64,
}

pub struct LineChanges<'a> {
    /// The splices for the existing lines that the edits touch.
    pub rewritten: Vec<Splice>,
    pub added: Vec<Item<'a>>,
}

impl<'a> LineWriter<'a, '_> {
    pub fn edit_system(mut self, system: BlockId, text: Node<'a>, edits: &SystemEdits) -> Result<LineChanges<'a>> {
        let finder = PortFinder::new(self.old, system);
        self.last_z_order = highest_z_order(text);
        let mut unwritten = targets_by_source(&edits.connected);
        let mut rewritten = Vec::new();
        for line in text.all("Line") {
            let source = finder.source(line);
            let names_a_source =
                || line.param(SOURCE.sid_and_port).is_some() || line.param(SOURCE.block_name).is_some();
            if source.is_none() && names_a_source() {
                // Its real source is unknown, so a new line might become a second one from the same port.
                return line.damaged("a line starts at a block that is not in its subsystem").into();
            }
            let new_targets = source.and_then(|source| unwritten.remove(&source)).unwrap_or_default();
            if let Some(splice) = self.edit_line(line, source, &new_targets, &finder, edits)? {
                rewritten.push(splice);
            }
        }
        Ok(LineChanges { rewritten, added: self.lines_from(unwritten)? })
    }

    /// The splice that rewrites or removes a line. `None` if the edits do not touch it.
    fn edit_line(
        &mut self,
        line: Node<'a>,
        source: Option<Port>,
        new_targets: &[Port],
        finder: &PortFinder,
        edits: &SystemEdits,
    ) -> Result<Option<Splice>> {
        if source.is_some_and(|source| edits.removed.contains(&source.block)) {
            return Ok(Some(line.cut()));
        }
        let is_cut = |to: Port| {
            edits.removed.contains(&to.block)
                || source.is_some_and(|from| edits.disconnected.contains(&Wire { from, to }))
        };
        if new_targets.is_empty() && !segments(line).filter_map(|segment| finder.target(segment)).any(is_cut) {
            return Ok(None);
        }
        let mut segment = Segment::read(line, finder);
        let is_emptied = segment.prune(&is_cut);
        // A named line is kept even with no target, since it may be the only place that names the signal.
        let names_a_signal = source.is_some() && line.param("Name").is_some();
        if is_emptied && new_targets.is_empty() && !names_a_signal {
            return Ok(Some(line.cut()));
        }
        if let Some(source) = source {
            self.add_targets(&mut segment, source, new_targets)?;
        }
        line.replace(&segment.into_item("Line")).map(Some)
    }

    /// The lines of a new system.
    pub fn new_lines(mut self, wires: &[Wire]) -> Result<Vec<Item<'a>>> {
        self.lines_from(targets_by_source(wires))
    }

    /// Lines for sources that have none yet.
    fn lines_from(&mut self, sources: BTreeMap<Port, Vec<Port>>) -> Result<Vec<Item<'a>>> {
        let mut lines = Vec::new();
        for (source, targets) in sources {
            let mut line = Segment::default();
            if let Some(name) = self.new[source.block].signal_name(source.index) {
                line.items.push(Item::quoted("Name", name));
            }
            line.items.extend(self.next_z_order());
            line.items.extend(self.end_items(&SOURCE, source)?);
            self.add_targets(&mut line, source, &targets)?;
            lines.push(line.into_item("Line"));
        }
        Ok(lines)
    }

    fn add_targets(&mut self, line: &mut Segment<'a>, source: Port, targets: &[Port]) -> Result<()> {
        let fork = line.points().into_iter().fold(stub_end(self.new, source), Point::moved);
        if let &[only] = targets
            && line.leads_nowhere()
        {
            if line.points().is_empty() {
                line.items.extend(self.route(fork, only));
            }
            line.target = Some(self.target(only)?);
            return Ok(());
        }
        for &port in targets {
            // A line that forks has no target of its own, so that moves to a branch.
            if let Some(target) = line.target.take() {
                let items = Vec::from_iter(self.next_z_order());
                line.branches.push(Segment::branch_to(target, items));
            }
            let mut items = Vec::from_iter(self.next_z_order());
            items.extend(self.route(fork, port));
            line.branches.push(Segment::branch_to(self.target(port)?, items));
        }
        Ok(())
    }

    /// The bends that take a line from `from` to a port at right angles. `None` if it needs none.
    fn route(&self, from: Point, target: Port) -> Option<Item<'a>> {
        let to = stub_end(self.new, target);
        let mut steps = Vec::new();
        if to.x < from.x {
            steps.push(Point { x: to.x - APPROACH - from.x, y: 0 });
        }
        if to.y != from.y {
            steps.push(Point { x: 0, y: to.y - from.y });
        }
        if steps.is_empty() { None } else { Some(Item::bare("Points", ports::print_points(&steps))) }
    }

    /// The `ZOrder` parameter for the next line or branch. `None` if this file's lines have none.
    fn next_z_order(&mut self) -> Option<Item<'a>> {
        self.last_z_order += 1;
        self.style.lines_have_z_order.then(|| Item::bare("ZOrder", self.last_z_order))
    }

    fn target(&self, port: Port) -> Result<Target<'a>> {
        Ok(Target { port: Some(port), items: self.end_items(&TARGET, port)? })
    }

    /// The parameters that name a port at one end of a line.
    fn end_items(&self, keys: &EndKeys, port: Port) -> Result<Vec<Item<'a>>> {
        let unwritable = || Diagnostic::error(format!("cannot write a line to {}", self.new.describe(port)));
        let number = ports::print(port.kind, port.index, self.style.linking).ok_or_else(unwritable)?;
        match self.style.linking {
            Linking::BySid => {
                let sid = self.new_sids.get(&port.block).or(self.new[port.block].id.as_ref()).ok_or_else(unwritable)?;
                Ok(vec![Item::quoted(keys.sid_and_port, format!("{sid}#{number}"))])
            }
            Linking::ByName => Ok(vec![
                Item::Param(keys.block_name.into(), self.block_name(port.block)),
                Item::bare(keys.port, number),
            ]),
        }
    }

    /// A block's name, for a line to refer to. An existing name is copied byte for byte, so a wrong guess about its
    /// encoding does no harm.
    fn block_name(&self, block: BlockId) -> ParamValue<'a> {
        match self.file.block_text(block).ok().and_then(|text| text.node.param_node("Name")) {
            Some(written) => ParamValue::Copied(written),
            None => ParamValue::Quoted(self.new[block].name.to_string()),
        }
    }
}

/// The highest `ZOrder` among the lines and branches of a system, and at least 0.
fn highest_z_order(system: Node) -> i64 {
    let z_order = |segment: Node| segment.param("ZOrder")?.parse::<i32>().ok();
    system.all("Line").flat_map(segments).filter_map(z_order).fold(0, i32::max).into()
}

fn targets_by_source(wires: &[Wire]) -> BTreeMap<Port, Vec<Port>> {
    let mut targets = BTreeMap::<Port, Vec<Port>>::new();
    for wire in wires {
        targets.entry(wire.from).or_default().push(wire.to);
    }
    targets
}
