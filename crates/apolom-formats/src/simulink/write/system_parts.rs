//! In a split package each system is a part, which its parent's relationships must list.

use std::collections::BTreeMap;

use apolom_diag::Result;
use foldhash::HashSet;
use memchr::memmem;

use crate::errors::damaged;
use crate::package::{Package, Part, PartChanges};
use crate::simulink::parts::{ROOT_SYSTEM, SYSTEMS_FOLDER, in_part};
use crate::simulink::release::Release;
use crate::syntax::{Item, Node, Section, Syntax};

const SYSTEM_DECLARATION: &str = r#"<?xml version="1.0" encoding="utf-8"?>"#;
const RELATIONSHIPS_DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes" ?>"#;
const RELATIONSHIPS_NAMESPACE: &str = "http://schemas.openxmlformats.org/package/2006/relationships";
const SYSTEM_RELATIONSHIP: &str = "http://schemas.mathworks.com/simulink/2010/relationships/system";
const DIAGRAM_RELATIONSHIPS: &str = "simulink/_rels/blockdiagram.xml.rels";
const CONTENT_TYPES: &str = "[Content_Types].xml";

/// What changes in one relationships part.
#[derive(Default)]
struct Listing<'a> {
    added: Vec<String>,
    removed: Vec<String>,
    /// A part whose line ends to copy, if the relationships part has to be created.
    neighbour: Option<&'a Syntax>,
}

pub struct SystemParts<'a> {
    package: &'a Package,
    root_children_in_diagram: bool,
    /// The changes to each relationships part, by its name.
    listings: BTreeMap<String, Listing<'a>>,
}

fn relationships_of(system: &str) -> String {
    format!("{SYSTEMS_FOLDER}_rels/{system}.xml.rels")
}

impl<'a> SystemParts<'a> {
    pub fn new(package: &'a Package, release: Release) -> Self {
        // R2020a and R2020b list the root's subsystems in the diagram's relationships, beside the root itself. If more
        // than the root is listed there, the file does so too. Otherwise the release decides.
        let listed_systems =
            package.get(DIAGRAM_RELATIONSHIPS).map(|bytes| memmem::find_iter(bytes, "systems/system_").count());
        let root_children_in_diagram = package.find(&relationships_of(ROOT_SYSTEM)).is_none()
            && listed_systems.is_some_and(|count| count > 1 || release < Release::R2021A);
        Self { package, root_children_in_diagram, listings: BTreeMap::new() }
    }

    /// The system's name in a part's path: `system_8` for `simulink/systems/system_8.xml`.
    pub fn name_of(&self, part: usize) -> String {
        self.package.parts[part].name.trim_start_matches(SYSTEMS_FOLDER).trim_end_matches(".xml").to_owned()
    }

    fn listing(&mut self, parent: &str) -> &mut Listing<'a> {
        let in_diagram = parent == ROOT_SYSTEM && self.root_children_in_diagram;
        let name = if in_diagram { DIAGRAM_RELATIONSHIPS.into() } else { relationships_of(parent) };
        self.listings.entry(name).or_default()
    }

    pub fn add(
        &mut self,
        parent: &str,
        name: &str,
        system: &Section,
        like: &'a Syntax,
        changes: &mut PartChanges,
    ) -> Result<()> {
        let text = like.sibling_part(SYSTEM_DECLARATION, system)?;
        changes.added.push(Part::new(format!("{SYSTEMS_FOLDER}{name}.xml"), text));
        let listing = self.listing(parent);
        listing.added.push(name.into());
        listing.neighbour = Some(like);
        Ok(())
    }

    pub fn remove(&mut self, parent: usize, part: usize, changes: &mut PartChanges) {
        changes.removed.insert(part);
        let name = self.name_of(part);
        self.listing(&self.name_of(parent)).removed.push(name);
    }

    /// Writes the relationships of all the parts that were added or removed.
    pub fn finish(self, changes: &mut PartChanges) -> Result<()> {
        for (name, listing) in &self.listings {
            let folder = if name == DIAGRAM_RELATIONSHIPS { "systems/" } else { "" };
            let target_of = |system: &String| format!("{folder}{system}.xml");
            let added: Vec<_> = listing.added.iter().map(|system| relationship(system, &target_of(system))).collect();
            if let Some(part) = self.package.find(name) {
                let removed_targets = listing.removed.iter().map(target_of).collect();
                self.edit_list(part, &added, &removed_targets, changes)?;
            } else if let Some(like) = listing.neighbour {
                let list = Section::new("Relationships").attribute("xmlns", RELATIONSHIPS_NAMESPACE).with(added);
                changes.added.push(Part::new(name.clone(), like.sibling_part(RELATIONSHIPS_DECLARATION, &list)?));
            }
        }
        if !changes.added.is_empty() {
            self.check_content_types()?;
        }
        Ok(())
    }

    fn edit_list(
        &self,
        part: usize,
        added: &[Item],
        removed_targets: &HashSet<String>,
        changes: &mut PartChanges,
    ) -> Result<()> {
        let name = &self.package.parts[part].name;
        let syntax = Syntax::xml(self.package.parts[part].bytes.clone()).map_err(|error| in_part(error, name))?;
        let list = syntax.root().sections().next().ok_or_else(|| damaged(format!("its part {name} is empty")))?;
        let is_removed =
            |entry: Node| entry.attribute("Target").is_some_and(|target| removed_targets.contains(&*target));
        if !added.is_empty() {
            changes.splice(part, list.insert_children(None, added)?);
        } else if list.sections().all(is_removed) {
            changes.removed.insert(part);
        }
        for entry in list.sections().filter(|&entry| is_removed(entry)) {
            changes.splice(part, entry.cut());
        }
        Ok(())
    }

    /// Refuses a package with no default content type for `.xml`, which new parts rely on. Every known package has one.
    fn check_content_types(&self) -> Result<()> {
        if let Some(types) = self.package.get(CONTENT_TYPES)
            && memmem::find(types, b"Extension=\"xml\"").is_none()
        {
            return damaged(format!("{CONTENT_TYPES} gives no default type for XML parts")).into();
        }
        Ok(())
    }
}

fn relationship<'a>(id: &str, target: &str) -> Item<'a> {
    let section = Section::new("Relationship")
        .attribute("Id", id)
        .attribute("Target", target)
        .attribute("Type", SYSTEM_RELATIONSHIP);
    Item::Section(section)
}
