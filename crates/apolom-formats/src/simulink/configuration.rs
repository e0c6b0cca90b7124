//! Finding the active configuration set, which each generation of files keeps in another place.

use std::borrow::Cow;

use apolom_diag::Result;
use serde_json::Value as Json;

use super::nested;
use super::outline::Outline;
use crate::errors::damaged;
use crate::syntax::Node;

pub fn is_configuration_set(node: Node) -> bool {
    !node.is_param() && nested::class_of(node).is_some_and(|class| class.starts_with("Simulink.ConfigSet"))
}

/// The name of the part that holds the active configuration set. `None` if the set has no part of its own.
pub fn active_part(outline: Outline) -> Option<String> {
    let name = listed_in_xml(outline).or_else(|| listed_in_json(outline)).or_else(|| first_part(outline))?;
    Some(name.trim_start_matches('/').to_owned())
}

fn listed_in_xml(outline: Outline) -> Option<String> {
    let list = outline.part("simulink/configSetInfo.xml")?;
    let active = list.all("ConfigSet").find(|set| set.attribute("Active").as_deref() == Some("true"))?;
    Some(active.attribute("PartName")?.into_owned())
}

/// The active set's part, by `configSetInfo.json`. A malformed list counts as missing, so the caller uses the first
/// set.
fn listed_in_json(outline: Outline) -> Option<String> {
    let Ok(Some(list)) = json_part(outline, "simulink/configSetInfo.json") else { return None };
    let active = list["ConfigSetInfo"].as_array()?.iter().find(|set| set["Active"] == true)?;
    Some(active["PartName"].as_str()?.to_owned())
}

fn first_part(outline: Outline) -> Option<String> {
    let names = ["simulink/configSet0.xml", "simulink/configSet0.json"];
    names.into_iter().find(|name| outline.package.find(name).is_some()).map(str::to_owned)
}

/// The active configuration set. `None` if there is none, or it is stored as JSON: see [`active_json`].
pub fn active_section(outline: Outline<'_>) -> Option<Node<'_>> {
    if let Some(part) = active_part(outline) {
        return outline.part(&part);
    }
    let model = outline.model?;
    let holder = model.first("ConfigurationSet").unwrap_or(model);
    let pointer =
        holder.sections().find(|&node| nested::property_of(node).as_deref() == Some("ActiveConfigurationSet"));
    let active_id = pointer.and_then(object_id);
    let sets = || holder.all("Array").flat_map(Node::sections).filter(|&node| is_configuration_set(node));
    sets().find(|&set| object_id(set) == active_id).or_else(|| sets().next())
}

fn object_id(node: Node<'_>) -> Option<Cow<'_, str>> {
    node.attribute_or_param("ObjectID").or_else(|| node.param("$ObjectID"))
}

/// The active configuration set. `None` unless it is stored as JSON.
pub fn active_json(outline: Outline) -> Result<Option<Json>> {
    match active_part(outline) {
        Some(name) if name.ends_with(".json") => json_part(outline, &name),
        _ => Ok(None),
    }
}

/// The part `name`, parsed. `None` if the package has no such part.
pub fn json_part(outline: Outline, name: &str) -> Result<Option<Json>> {
    let Some(bytes) = outline.package.get(name) else { return Ok(None) };
    let json = serde_json::from_slice(bytes).map_err(|error| damaged(format!("{error} of {name}")))?;
    Ok(Some(json))
}
