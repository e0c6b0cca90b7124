//! Digests of the data that nothing else reads, so that a diff sees when it changes.

use apolom_model::{ApolomTree, BlockId};
use foldhash::{HashMap, HashSet};

use super::outline::Outline;
use super::parts::{DIAGRAM_PART, JSON_DIAGRAM_PART, Origin, STATEFLOW_PREFIX};
use super::{configuration, nested};
use crate::digest::{add_opaque, digest};
use crate::syntax::Node;

/// Starts the value of a parameter that is stored as binary data elsewhere in the file.
const BINARY_PREFIX: &str = "bdmxdata:";
/// Starts what the tree holds in place of such a value, where the data was found.
const DIGEST_PREFIX: &str = "binary data ";

/// Whether a parameter's value in the tree is only a name or a digest for data that is no text.
pub fn stands_for_binary_data(value: &str) -> bool {
    value.starts_with(BINARY_PREFIX) || value.starts_with(DIGEST_PREFIX)
}

/// The digest of each binary value, by the name that parameters give in its place.
type BinaryDigests = HashMap<String, String>;

/// Gives every remaining part and section a digest, and puts digests in place of the names of binary values.
pub fn digest_unread_data(outline: Outline, origins: &[Origin], tree: &mut ApolomTree) {
    let mut binaries = BinaryDigests::default();
    digest_sections(outline, tree, &mut binaries);
    digest_parts(outline, origins, tree, &mut binaries);
    replace_binary_names(tree, &binaries);
}

fn digest_of_section(section: Node) -> String {
    digest(nested::section_text(section).as_bytes())
}

/// Digests the top-level sections other than the model's own and Stateflow's.
fn digest_sections(outline: Outline, tree: &mut ApolomTree, binaries: &mut BinaryDigests) {
    let Some(file) = outline.file else { return };
    for section in file.sections() {
        if outline.model.is_some_and(|model| model.index == section.index) {
            continue;
        }
        match section.tag() {
            "Stateflow" => {}
            "MatData" => {
                for record in section.all("DataRecord") {
                    if let (Some(name), Some(data)) = (record.param("Tag"), record.param("Data")) {
                        binaries.insert(name.into_owned(), digest(data.as_bytes()));
                    }
                }
            }
            tag => add_opaque(tree, tag, digest_of_section(section)),
        }
    }
}

fn digest_parts(outline: Outline, origins: &[Origin], tree: &mut ApolomTree, binaries: &mut BinaryDigests) {
    let system_parts: HashSet<_> = origins.iter().filter_map(|origin| Some(origin.system?.part)).collect();
    let configuration_part = configuration::active_part(outline).unwrap_or_default();
    for (index, part) in outline.package.parts.iter().enumerate() {
        let name = part.name.as_str();
        let is_read = system_parts.contains(&index)
            || [DIAGRAM_PART, JSON_DIAGRAM_PART, &configuration_part].contains(&name)
            || (name.starts_with(STATEFLOW_PREFIX) && name.ends_with(".xml"));
        let only_lists_parts = name.ends_with(".rels") || name.ends_with('/') || name == "[Content_Types].xml";
        if is_read || only_lists_parts {
            continue;
        }
        let part_digest = match outline.parts.syntax(index) {
            Some(xml) => digest_of_section(xml.root()),
            None => digest(&part.bytes),
        };
        match name.strip_prefix("simulink/bdmxdata/").and_then(|file| file.strip_suffix(".mxarray")) {
            Some(stem) => _ = binaries.insert(format!("{BINARY_PREFIX}{stem}"), part_digest),
            None => add_opaque(tree, name, part_digest),
        }
    }
}

/// Replaces each parameter value that names binary data with that data's digest. Data that no parameter names goes into
/// `tree.opaque`.
fn replace_binary_names(tree: &mut ApolomTree, binaries: &BinaryDigests) {
    let mut unused: HashSet<&str> = binaries.keys().map(String::as_str).collect();
    let blocks: Vec<_> = [BlockId::ROOT].into_iter().chain(tree.blocks()).collect();
    for block in blocks {
        let mut replacements = Vec::new();
        for (key, value) in tree[block].params.iter() {
            if let Some(binary_digest) = binaries.get(value) {
                replacements.push((key.to_owned(), format!("{DIGEST_PREFIX}{}", &binary_digest[..12])));
                unused.remove(value);
            }
        }
        for (key, value) in replacements {
            tree[block].params.set(&key, &value);
        }
    }
    for name in unused {
        tree.opaque.insert(name.to_owned(), binaries[name].clone());
    }
}
