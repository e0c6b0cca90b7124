//! Editing lines. Every signal line in real files keeps three rules, and so does every line written here:
//! one line to a source port; a destination or branches, never both; and never exactly one branch.

use std::collections::BTreeMap;

use apolom_diag::{Diagnostic, Result};
use apolom_model::{BlockId, Point, Port, Wire};

use super::read::{Ends, line_end};
use super::write::{SystemEdits, Writer};
use super::{Located, ports};
use crate::syntax::{Item, Node, Section, Value};

const TARGET_KEYS: [&str; 3] = ["Dst", "DstBlock", "DstPort"];
/// A branch turns this far before the port that it enters.
const APPROACH: i32 = 10;

/// A line or a branch.
#[derive(Default)]
struct Segment<'a> {
    /// Everything but its destination and its branches.
    own: Vec<Item<'a>>,
    target: Option<(Option<Port>, Vec<Item<'a>>)>,
    branches: Vec<Segment<'a>>,
}

impl<'a> Segment<'a> {
    fn read(node: Node<'a>, ends: &Ends) -> Self {
        let mut segment = Self::default();
        for child in node.children() {
            let item = Item::Copied(child);
            if child.is("Branch") {
                segment.branches.push(Self::read(child, ends));
            } else if TARGET_KEYS.iter().any(|key| item.has_key(key)) {
                segment.target.get_or_insert_with(|| (ends.target(node), Vec::new())).1.push(item);
            } else {
                segment.own.push(item);
            }
        }
        segment
    }

    fn points(&self) -> Vec<Point> {
        let text = self.own.iter().find(|item| item.has_key("Points")).map(|item| match item {
            Item::Copied(node) => node.text().into_owned(),
            Item::Param(_, Value::Bare(text)) => text.clone(),
            _ => String::new(),
        });
        ports::points(&text.unwrap_or_default())
    }

    /// Drops the destinations that `is_cut`, and says whether that leaves nothing of the segment.
    fn prune(&mut self, is_cut: &dyn Fn(Port) -> bool) -> bool {
        let count = self.branches.len();
        let lost_target = self.target.take_if(|(port, _)| port.is_some_and(is_cut)).is_some();
        self.branches.retain_mut(|branch| !branch.prune(is_cut));
        if self.branches.len() == 1 && count > 1 {
            let only = self.branches.remove(0);
            if !only.points().is_empty() {
                let points = Item::bare("Points", ports::print_points(&[self.points(), only.points()].concat()));
                self.own.retain(|item| !item.has_key("Points"));
                self.own.push(points);
            }
            (self.target, self.branches) = (only.target, only.branches);
        }
        (lost_target || count > 0) && self.target.is_none() && self.branches.is_empty()
    }

    fn print(self, tag: &'static str) -> Item<'a> {
        let target = self.target.into_iter().flat_map(|(_, items)| items);
        let branches = self.branches.into_iter().map(|branch| branch.print("Branch"));
        Item::Section(Section::new(tag).with(self.own).with(target).with(branches))
    }
}

impl<'a> Writer<'a> {
    /// Rewrites the lines that the edits touch, and returns the new ones.
    pub(super) fn edit_lines(
        &mut self,
        system: BlockId,
        text: Located<'a>,
        edits: &SystemEdits,
    ) -> Result<Vec<Item<'a>>> {
        let ends = Ends::new(self.old, system);
        let segments = |line: Node<'a>| [line].into_iter().chain(line.descendants().filter(|node| node.is("Branch")));
        let orders =
            text.node.all("Line").flat_map(segments).filter_map(|node| node.param("ZOrder")?.parse::<i32>().ok());
        let mut order = i64::from(orders.max().unwrap_or(0).max(0));
        let mut added = by_source(&edits.connected);
        for line in text.node.all("Line") {
            let source = ends.source(line);
            if source.is_none() && (line.param("Src").is_some() || line.param("SrcBlock").is_some()) {
                // It might be the very line that a new one would double.
                return line.damaged("a line starts at a block that is not in its subsystem").into();
            }
            let is_cut = |to: Port| {
                edits.removed.contains(&to.block)
                    || source.is_some_and(|from| edits.disconnected.contains(&Wire { from, to }))
            };
            let targets = source.and_then(|source| added.remove(&source)).unwrap_or_default();
            if source.is_some_and(|source| edits.removed.contains(&source.block)) {
                self.changes.replace(text.part, line.cut());
            } else if !targets.is_empty() || segments(line).filter_map(|node| ends.target(node)).any(is_cut) {
                let mut segment = Segment::read(line, &ends);
                let is_spent = segment.prune(&is_cut) && targets.is_empty();
                if let Some(source) = source {
                    self.extend(&mut segment, source, &targets, &mut order)?;
                }
                // The line may be all that carries the signal's name.
                let is_kept = !is_spent || source.is_some() && line.param("Name").is_some();
                self.changes
                    .replace(text.part, if is_kept { line.replace(&segment.print("Line"))? } else { line.cut() });
            }
        }
        let unwritten: Vec<_> = edits.connected.iter().copied().filter(|wire| added.contains_key(&wire.from)).collect();
        self.new_lines(&unwritten, &mut order)
    }

    /// Lines for sources that have none yet.
    pub(super) fn new_lines(&self, wires: &[Wire], order: &mut i64) -> Result<Vec<Item<'a>>> {
        let mut lines = Vec::new();
        for (source, targets) in by_source(wires) {
            let name = self.new[source.block].signal_name(source.index).map(|name| Item::quoted("Name", name));
            let own = name.into_iter().chain(self.next_order(order)).chain(self.end("Src", source)?).collect();
            let mut line = Segment { own, ..Segment::default() };
            self.extend(&mut line, source, &targets, order)?;
            lines.push(line.print("Line"));
        }
        Ok(lines)
    }

    fn extend(&self, line: &mut Segment<'a>, source: Port, targets: &[Port], order: &mut i64) -> Result<()> {
        let fork = line.points().into_iter().fold(line_end(self.new, source), Point::moved);
        if let (&[only], None, true) = (targets, &line.target, line.branches.is_empty()) {
            if line.points().is_empty() {
                line.own.extend(self.route(fork, only));
            }
            line.target = Some((Some(only), self.end("Dst", only)?));
            return Ok(());
        }
        for &port in targets {
            if let Some(target) = line.target.take() {
                let own = Vec::from_iter(self.next_order(order));
                line.branches.push(Segment { own, target: Some(target), branches: Vec::new() });
            }
            let own = self.next_order(order).into_iter().chain(self.route(fork, port)).collect();
            line.branches.push(Segment {
                own,
                target: Some((Some(port), self.end("Dst", port)?)),
                branches: Vec::new(),
            });
        }
        Ok(())
    }

    /// The bends that take a line from `from` to a port at right angles.
    fn route(&self, from: Point, target: Port) -> Option<Item<'a>> {
        let to = line_end(self.new, target);
        let back = (to.x - from.x < 0).then(|| Point { x: to.x - APPROACH - from.x, y: 0 });
        let steps: Vec<_> =
            back.into_iter().chain((to.y != from.y).then(|| Point { x: 0, y: to.y - from.y })).collect();
        (!steps.is_empty()).then(|| Item::bare("Points", ports::print_points(&steps)))
    }

    fn next_order(&self, order: &mut i64) -> Option<Item<'a>> {
        *order += 1;
        self.style.orders_lines.then(|| Item::bare("ZOrder", *order))
    }

    fn end(&self, side: &str, port: Port) -> Result<Vec<Item<'a>>> {
        let unwritable = || Diagnostic::error(format!("cannot write a line to {}", self.new.describe(port)));
        let number = ports::print(port.kind, port.index, self.style.links_by_sid).ok_or_else(unwritable)?;
        if self.style.links_by_sid {
            let sid = self.sids.get(&port.block).or(self.new[port.block].id.as_ref()).ok_or_else(unwritable)?;
            return Ok(vec![Item::quoted(side, format!("{sid}#{number}"))]);
        }
        // An existing name is copied byte for byte, so that no guess about its encoding can matter.
        let written = self.file.block_text(port.block).ok().and_then(|text| text.node.param_node("Name"));
        let name = written.map_or_else(|| Value::Quoted(self.new[port.block].name.to_string()), Value::Copied);
        Ok(vec![Item::Param(format!("{side}Block"), name), Item::bare(&format!("{side}Port"), number)])
    }
}

fn by_source(wires: &[Wire]) -> BTreeMap<Port, Vec<Port>> {
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    wires.iter().for_each(|wire| targets.entry(wire.from).or_default().push(wire.to));
    targets
}
