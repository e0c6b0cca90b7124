//! In a split package each system is a part, which its parent's relationships must list.

use std::collections::BTreeMap;

use apolom_diag::Result;

use super::{ROOT_SYSTEM, Release, SYSTEMS_FOLDER, in_part};
use crate::package::{Package, PartChanges, damaged};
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
    /// Shows the line ends for a part that is new.
    neighbour: Option<&'a Syntax>,
}

pub(super) struct SystemParts<'a> {
    package: &'a Package,
    root_children_in_diagram: bool,
    listings: BTreeMap<String, Listing<'a>>,
}

fn relationships_of(system: &str) -> String {
    format!("{SYSTEMS_FOLDER}_rels/{system}.xml.rels")
}

impl<'a> SystemParts<'a> {
    pub fn new(package: &'a Package, release: Release) -> Self {
        // R2020a and R2020b list the root's children beside the root itself. Existing children outrank the release.
        let listed_systems =
            package.get(DIAGRAM_RELATIONSHIPS).map(|bytes| memchr::memmem::find_iter(bytes, "systems/system_").count());
        let root_children_in_diagram = package.find(&relationships_of(ROOT_SYSTEM)).is_none()
            && listed_systems.is_some_and(|count| count > 1 || release < Release::R2021A);
        Self { package, root_children_in_diagram, listings: BTreeMap::new() }
    }

    /// `system_8`, for the part `simulink/systems/system_8.xml`.
    pub fn name_of(&self, part: usize) -> String {
        self.package.parts[part].name.trim_start_matches(SYSTEMS_FOLDER).trim_end_matches(".xml").to_owned()
    }

    fn listing(&mut self, parent: &str) -> &mut Listing<'a> {
        let in_diagram = parent == ROOT_SYSTEM && self.root_children_in_diagram;
        self.listings
            .entry(if in_diagram { DIAGRAM_RELATIONSHIPS.into() } else { relationships_of(parent) })
            .or_default()
    }

    pub fn add(
        &mut self,
        parent: &str,
        name: &str,
        system: &Section,
        like: &'a Syntax,
        changes: &mut PartChanges,
    ) -> Result<()> {
        changes.added.push((format!("{SYSTEMS_FOLDER}{name}.xml"), like.sibling_part(SYSTEM_DECLARATION, system)?));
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

    pub fn finish(self, changes: &mut PartChanges) -> Result<()> {
        for (name, listing) in &self.listings {
            let folder = if name == DIAGRAM_RELATIONSHIPS { "systems/" } else { "" };
            let relationship = |system: &String| {
                let section = Section::new("Relationship").attribute("Id", system);
                Item::Section(
                    section.attribute("Target", format!("{folder}{system}.xml")).attribute("Type", SYSTEM_RELATIONSHIP),
                )
            };
            let added: Vec<_> = listing.added.iter().map(relationship).collect();
            let removed: foldhash::HashSet<_> =
                listing.removed.iter().map(|system| format!("{folder}{system}.xml")).collect();
            let is_removed = |entry: Node| entry.attribute("Target").is_some_and(|target| removed.contains(&*target));
            match (self.package.find(name), listing.neighbour) {
                (Some(part), _) => self.edit_list(part, &is_removed, &added, changes)?,
                (None, Some(like)) => {
                    let list = Section::new("Relationships").attribute("xmlns", RELATIONSHIPS_NAMESPACE).with(added);
                    changes.added.push((name.clone(), like.sibling_part(RELATIONSHIPS_DECLARATION, &list)?));
                }
                (None, None) => {}
            }
        }
        self.check_content_types(changes)
    }

    fn edit_list(
        &self,
        part: usize,
        is_removed: &dyn Fn(Node) -> bool,
        added: &[Item],
        changes: &mut PartChanges,
    ) -> Result<()> {
        let name = &self.package.parts[part].name;
        let syntax = Syntax::xml(self.package.parts[part].bytes.clone()).map_err(|error| in_part(error, name))?;
        let list = syntax.root().sections().next().ok_or_else(|| damaged(format!("its part {name} is empty")))?;
        if !added.is_empty() {
            changes.replace(part, list.insert_children(None, added)?);
        } else if list.sections().all(is_removed) {
            changes.removed.insert(part);
        }
        list.sections().filter(|&entry| is_removed(entry)).for_each(|entry| changes.replace(part, entry.cut()));
        Ok(())
    }

    /// Every real package covers system parts by a default for their extension. One that does not is of a kind we have not seen.
    fn check_content_types(&self, changes: &PartChanges) -> Result<()> {
        let types = self.package.get(CONTENT_TYPES).filter(|_| !changes.added.is_empty());
        if types.is_some_and(|types| memchr::memmem::find(types, b"Extension=\"xml\"").is_none()) {
            return damaged(format!("{CONTENT_TYPES} gives no default type for XML parts")).into();
        }
        Ok(())
    }
}
