//! Sections inside blocks and systems that wiring does not need, turned into parameters so that a diff sees them.
//!
//! The text is the same whether a section was saved as XML or between braces.

use std::borrow::Cow;

use apolom_model::{ApolomTree, BlockId, Params};
use foldhash::{HashMap, HashSet};

use super::{DIAGRAM_PART, JSON_DIAGRAM_PART, Origin, Outline, settings};
use crate::digest;
use crate::syntax::Node;

/// Keys that describe how a value is stored, or that every save renumbers.
const BOOKKEEPING: [&str; 9] =
    ["ObjectID", "PropName", "ClassName", "Class", "Dimension", "Reference", "ListType", "SID", "ZOrder"];
/// Starts the value of a parameter that is stored as binary data elsewhere in the file.
const STORED: &str = "bdmxdata:";

pub fn class_of(node: Node<'_>) -> Option<Cow<'_, str>> {
    let own = node.attribute("ClassName").or_else(|| node.param("$ClassName"));
    own.or_else(|| node.tag().contains('.').then(|| node.tag().into()))
}

pub fn property_of(node: Node<'_>) -> Option<Cow<'_, str>> {
    node.get("PropName").or_else(|| node.param("$PropName")).or_else(|| node.get("ListType"))
}

pub fn mask_of(block: Node<'_>) -> Option<Node<'_>> {
    block.sections().find(|&node| is_mask(node))
}

fn is_mask(node: Node) -> bool {
    node.is("Mask") || node.is("Object") && property_of(node).as_deref() == Some("MaskObject")
}

/// A parameter's text, or the name of the binary data that stands for it.
pub fn value(param: Node<'_>) -> Cow<'_, str> {
    if param.body().is_empty() { param.attribute("Ref").unwrap_or_default() } else { param.text() }
}

/// One `path = value` line for each value below `node`.
fn outline(node: Node, path: &str, lines: &mut Vec<String>) {
    let is_storage =
        |key: &str| BOOKKEEPING.contains(&key.trim_start_matches('$')) || key == "Type" && node.is("Array");
    for (key, value) in node.attributes().into_iter().filter(|(key, _)| !is_storage(key)) {
        lines.push(format!("{path}{key} = {value}"));
    }
    for child in node.children() {
        let is_leaf = child.is_param() || child.children().next().is_none();
        let key = if child.is_param() { child.key() } else { property_of(child).unwrap_or(child.tag().into()) };
        if is_leaf && !is_storage(&key) && (child.is_param() || !child.text().trim().is_empty()) {
            // Between braces, even one number stands in brackets.
            let text = value(child);
            let number =
                text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|own| own.parse::<f64>().is_ok());
            lines.push(format!("{path}{key} = {}", number.unwrap_or(&text)));
        }
        if !child.is_param() {
            outline(child, &format!("{path}{key}."), lines);
        }
    }
}

fn text_of(node: Node) -> String {
    let mut lines = Vec::new();
    outline(node, "", &mut lines);
    lines.join("\n")
}

fn append(params: &mut Params, key: &str, text: String) {
    match params.get(key) {
        Some(earlier) => params.set(key, &format!("{earlier}\n{text}")),
        None if text.is_empty() => {}
        None => params.push(key, text),
    }
}

pub fn read_section(section: Node, params: &mut Params) {
    append(params, &property_of(section).unwrap_or(section.tag().into()), text_of(section));
}

pub fn read_block(block: Node, params: &mut Params) {
    for section in block.sections() {
        match section.tag() {
            "System" | "PortCounts" => {}
            "InstanceData" => section.sections().for_each(|inner| read_section(inner, params)),
            "Port" => read_port(section, params),
            "PortProperties" => section.sections().for_each(|port| read_port(port, params)),
            _ if is_mask(section) => read_mask(section, params),
            _ => read_section(section, params),
        }
    }
}

fn read_port(port: Node, params: &mut Params) {
    let index = port.attribute("Index").or_else(|| port.param("PortNumber")).unwrap_or_default();
    let side = port.attribute("Type").unwrap_or("out".into());
    let is_default = |key: &str, value: &str| {
        matches!((key, value), ("RTWStorageClass", "Auto") | ("DataLoggingNameMode", "SignalName"))
    };
    for (key, value) in
        port.params().filter(|(key, value)| key != "PortNumber" && key != "Name" && !is_default(key, value))
    {
        params.push(format!("Port.{side}{index}.{key}"), value);
    }
    port.sections().for_each(|section| read_section(section, params));
}

/// The values that users set get a parameter each. The rest is the mask's definition.
fn read_mask(mask: Node, params: &mut Params) {
    let mut definition = Vec::new();
    outline(mask, "", &mut definition);
    let is_parameter = |node: &Node| {
        node.is("MaskParameter")
            || node.is("Object") && class_of(*node).is_none_or(|class| class == "Simulink.MaskParameter")
    };
    for parameter in mask.descendants().filter(is_parameter) {
        let stored = parameter.param("Value").or_else(|| Some(parameter.first("Value")?.text()));
        if let (Some(name), Some(stored)) = (parameter.get("Name"), stored) {
            params.push(format!("Mask.{name}"), stored);
        }
    }
    let is_value = |line: &String| {
        let key = line.split(" = ").next().unwrap_or_default();
        matches!(key, "MaskParameter.Value" | "Parameters.Value" | "Parameters.Object.Value")
    };
    definition.retain(|line| !is_value(line));
    params.push("Mask", definition.join("\n"));
}

pub fn read_system(system: Node, params: &mut Params) {
    let mut others = Vec::new();
    for child in system.children() {
        if !child.is_param() && !child.is("Block") && !child.is("Line") {
            others.push((child.tag(), text_of(child)));
        } else if child.is_param() && !matches!(&*child.key(), "Name" | "SIDHighWatermark" | "SIDPrevWatermark") {
            params.push(format!("System.{}", child.key()), value(child));
        }
    }
    others.sort_by_key(|(tag, _)| *tag);
    for group in others.chunk_by(|a, b| a.0 == b.0) {
        params.push(group[0].0, group.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n"));
    }
}

/// Gives every remaining part and section a digest, and puts digests in place of the names of binary values.
pub(super) fn digest_the_rest(file: Outline, origins: &[Origin], tree: &mut ApolomTree) {
    let mut stored: HashMap<String, String> = HashMap::default();
    for section in
        file.file.into_iter().flat_map(Node::sections).filter(|s| Some(s.index) != file.model.map(|m| m.index))
    {
        match section.tag() {
            "Stateflow" => {}
            "MatData" => stored.extend(section.all("DataRecord").filter_map(|record| {
                Some((record.param("Tag")?.into_owned(), digest(record.param("Data")?.as_bytes())))
            })),
            tag => _ = tree.opaque.insert(tag.into(), digest(text_of(section).as_bytes())),
        }
    }
    let systems: HashSet<_> = origins.iter().filter_map(|origin| Some(origin.system?.part)).collect();
    let configuration = settings::active_configuration_part(file).unwrap_or_default();
    for (index, part) in file.package.parts.iter().enumerate() {
        let name = part.name.as_str();
        let is_read = systems.contains(&index)
            || [DIAGRAM_PART, JSON_DIAGRAM_PART, &configuration].contains(&name)
            || name.starts_with("simulink/stateflow") && name.ends_with(".xml");
        // These only list the other parts.
        let is_index = name.ends_with(".rels") || name.ends_with('/') || name == "[Content_Types].xml";
        if is_read || is_index {
            continue;
        }
        let content = file.parts.0[index]
            .as_ref()
            .map_or_else(|| digest(&part.bytes), |xml| digest(text_of(xml.root()).as_bytes()));
        match name.strip_prefix("simulink/bdmxdata/").and_then(|file| file.strip_suffix(".mxarray")) {
            Some(value) => stored.insert(format!("{STORED}{value}"), content),
            None => tree.opaque.insert(name.into(), content),
        };
    }
    let mut unused: HashSet<_> = stored.keys().collect();
    for block in [BlockId::ROOT].into_iter().chain(tree.blocks().collect::<Vec<_>>()) {
        let params = &mut tree[block].params;
        let held = params.iter().filter_map(|(key, value)| Some((key.to_owned(), stored.get_key_value(value)?)));
        for (key, (name, content)) in held.collect::<Vec<_>>() {
            params.set(&key, &format!("binary data {}", &content[..12]));
            unused.remove(name);
        }
    }
    tree.opaque.extend(unused.into_iter().map(|name| (name.clone(), stored[name].clone())));
}
