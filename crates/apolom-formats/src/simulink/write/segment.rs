//! A line and its branches, in a form that can be changed and printed again.

use apolom_model::{Point, Port};

use crate::simulink::line_ends::{PortFinder, TARGET};
use crate::simulink::ports;
use crate::syntax::{Item, Node, ParamValue, Section};

/// A line or a branch.
#[derive(Default)]
pub struct Segment<'a> {
    /// Everything but its target and its branches.
    pub items: Vec<Item<'a>>,
    pub target: Option<Target<'a>>,
    pub branches: Vec<Segment<'a>>,
}

/// Where a segment ends.
pub struct Target<'a> {
    /// `None` if the file names a block that is not there.
    pub port: Option<Port>,
    /// The parameters that name the port.
    pub items: Vec<Item<'a>>,
}

impl<'a> Segment<'a> {
    pub fn read(node: Node<'a>, finder: &PortFinder) -> Self {
        let mut segment = Self::default();
        for child in node.children() {
            let item = Item::Copied(child);
            if child.is("Branch") {
                segment.branches.push(Self::read(child, finder));
            } else if [TARGET.sid_and_port, TARGET.block_name, TARGET.port].iter().any(|key| item.has_key(key)) {
                let target =
                    segment.target.get_or_insert_with(|| Target { port: finder.target(node), items: Vec::new() });
                target.items.push(item);
            } else {
                segment.items.push(item);
            }
        }
        segment
    }

    pub fn branch_to(target: Target<'a>, items: Vec<Item<'a>>) -> Self {
        Self { items, target: Some(target), branches: Vec::new() }
    }

    pub fn leads_nowhere(&self) -> bool {
        self.target.is_none() && self.branches.is_empty()
    }

    /// The segment's bends, each relative to the one before.
    pub fn points(&self) -> Vec<Point> {
        match self.items.iter().find(|item| item.has_key("Points")) {
            Some(Item::Copied(node) | Item::Param(_, ParamValue::Copied(node))) => ports::points(&node.text()),
            Some(Item::Param(_, ParamValue::Bare(text) | ParamValue::Quoted(text))) => ports::points(text),
            Some(Item::Section(_)) | None => Vec::new(),
        }
    }

    /// Drops the targets for which `is_cut` holds. Returns whether the segment led somewhere before, and no longer
    /// does.
    pub fn prune(&mut self, is_cut: &dyn Fn(Port) -> bool) -> bool {
        let led_somewhere = !self.leads_nowhere();
        let forked = self.branches.len() > 1;
        if self.target.as_ref().and_then(|target| target.port).is_some_and(is_cut) {
            self.target = None;
        }
        for mut branch in std::mem::take(&mut self.branches) {
            let is_emptied = branch.prune(is_cut);
            if !is_emptied {
                self.branches.push(branch);
            }
        }
        if forked && self.branches.len() == 1 {
            self.absorb_only_branch();
        }
        led_somewhere && self.leads_nowhere()
    }

    fn absorb_only_branch(&mut self) {
        let branch = self.branches.remove(0);
        if !branch.points().is_empty() {
            let joined = [self.points(), branch.points()].concat();
            self.items.retain(|item| !item.has_key("Points"));
            self.items.push(Item::bare("Points", ports::print_points(&joined)));
        }
        self.target = branch.target;
        self.branches = branch.branches;
    }

    pub fn into_item(self, tag: &'static str) -> Item<'a> {
        let mut section = Section::new(tag).with(self.items);
        if let Some(target) = self.target {
            section.items.extend(target.items);
        }
        Item::Section(section.with(self.branches.into_iter().map(|branch| branch.into_item("Branch"))))
    }
}
