//! What a file says about the model as a whole: its kind, its defaults, its solver and its other settings.

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, FileKind, Params};
use serde_json::Value as Json;

use super::{JSON_DIAGRAM_PART, Outline, nested};
use crate::Detail;
use crate::package::damaged;
use crate::syntax::Node;

/// Before configuration sets, these stood in the model section itself.
const EARLY_SOLVER_KEYS: [&str; 11] = [
    "StartTime",
    "StopTime",
    "Solver",
    "SolverMode",
    "RelTol",
    "AbsTol",
    "MaxStep",
    "MinStep",
    "InitialStep",
    "FixedStep",
    "MaxOrder",
];
/// Sections of the model section that are read elsewhere.
const READ_ELSEWHERE: [&str; 3] = ["System", "BlockParameterDefaults", "ConfigurationSet"];
/// From R2022a files list no defaults. These are the ones that older files agree on and that users ask about.
const RELEASE_DEFAULTS: [(&str, &str, &str); 21] = [
    ("DataTypeConversion", "OutDataTypeStr", "Inherit: Inherit via back propagation"),
    ("Step", "SampleTime", "-1"),
    ("Sin", "SampleTime", "-1"),
    ("RandomNumber", "SampleTime", "-1"),
    ("UniformRandomNumber", "SampleTime", "-1"),
    ("Gain", "Gain", "1"),
    ("Constant", "Value", "1"),
    ("Sum", "Inputs", "++"),
    ("Product", "Inputs", "2"),
    ("Bias", "Bias", "0"),
    ("Saturate", "UpperLimit", "0.5"),
    ("Saturate", "LowerLimit", "-0.5"),
    ("RelationalOperator", "Operator", ">="),
    ("Logic", "Operator", "AND"),
    ("Switch", "Threshold", "0"),
    ("Switch", "Criteria", "u2 >= Threshold"),
    ("Inport", "Port", "1"),
    ("Outport", "Port", "1"),
    ("Goto", "GotoTag", "A"),
    ("From", "GotoTag", "A"),
    ("Integrator", "InitialCondition", "0"),
];

pub(super) fn read(outline: Outline, tree: &mut ApolomTree, detail: Detail) -> Result<()> {
    read_defaults(outline, tree);
    let mut settings = Params::default();
    if let Some(model) = outline.model {
        read_model_section(model, &mut settings, &mut tree.solver, detail);
    } else if let Some(diagram) = json_part(outline, JSON_DIAGRAM_PART)? {
        flatten_json(&diagram, "", &mut |_, key, value| settings.push(key, value));
    }
    let mut take = |class: &str, key: &str, value: &str| match class.trim_start_matches("Simulink.") {
        _ if matches!(key, "Version" | "DisabledProps" | "Components" | "Description") || key.starts_with('$') => {}
        "SolverCC" => tree.solver.push(key, value),
        // The settings are then in a variable of this name, outside the file.
        "ConfigSetRef" if matches!(key, "SourceName" | "WSVarName") => tree.solver.push("SourceName", value),
        class if detail == Detail::Everything || matches!(key, "LoggingIntervals" | "OutputOption") => {
            settings.push(format!("{}.{key}", class.trim_end_matches("CC")), value);
        }
        _ => {}
    };
    if let Some(set) = active_configuration(outline) {
        for component in [set].into_iter().chain(set.descendants()).filter(|node| !node.is_param()) {
            if let Some(class) = nested::class_of(component) {
                component.params().for_each(|(key, value)| take(&class, &key, &value));
            }
        }
    } else if let Some(set) = active_json_configuration(outline)? {
        flatten_json(&set, "SolverCC", &mut take);
    }
    tree.file_kind = file_kind(outline, &settings);
    tree[BlockId::ROOT].params = settings;
    Ok(())
}

fn file_kind(outline: Outline, settings: &Params) -> FileKind {
    let category = || Some(outline.part("metadata/coreProperties.xml")?.first("cp:category")?.text().to_lowercase());
    let domain = outline.root_system.node.param("ExecutionDomainType");
    let exports = settings.get("IsExportFunctionModel") == Some("1")
        || [domain.as_deref(), settings.get("ExecutionDomainType")].contains(&Some("ExportFunction"));
    match outline.model.map(|model| model.tag().to_lowercase()).or_else(category).as_deref() {
        Some("library") => FileKind::Library,
        Some("subsystem") => FileKind::SharedSubsystem,
        _ if exports => FileKind::ExportedFunctions,
        _ => FileKind::Model,
    }
}

fn read_defaults(outline: Outline, tree: &mut ApolomTree) {
    let holders = [outline.model, outline.part("simulink/bddefaults.xml")].into_iter().flatten();
    for entry in holders.filter_map(|holder| holder.first("BlockParameterDefaults")).flat_map(|list| list.all("Block"))
    {
        if let Some(kind) = entry.get("BlockType") {
            tree.defaults.insert(kind.into(), entry.params().filter(|(key, _)| key != "BlockType").collect());
        }
    }
    for (kind, key, value) in RELEASE_DEFAULTS {
        let defaults = tree.defaults.entry(kind.into()).or_default();
        if defaults.get(key).is_none() && defaults.get("OutDataTypeMode").is_none_or(|_| key != "OutDataTypeStr") {
            defaults.push(key, value);
        }
    }
}

/// Newer files group the same settings into sections such as `SimulationSettings`.
fn read_model_section(section: Node, settings: &mut Params, solver: &mut Params, detail: Detail) {
    for child in section.children() {
        if child.is_param() {
            let key = child.key();
            let list = if EARLY_SOLVER_KEYS.contains(&&*key) { &mut *solver } else { &mut *settings };
            list.push(key, nested::value(child));
        } else if READ_ELSEWHERE.contains(&child.tag())
            || is_configuration(child)
            || child.sections().any(is_configuration)
        {
            continue;
        } else if ["Settings", "Mode", "Manager", "Workspace", "Verification"]
            .iter()
            .any(|end| child.tag().ends_with(end))
        {
            read_model_section(child, settings, solver, detail);
        } else if detail == Detail::Everything {
            nested::read_section(child, settings);
        } else if child.is("GraphicalInterface") {
            child.params().for_each(|(key, value)| settings.push(key, value));
        }
    }
}

fn is_configuration(node: Node) -> bool {
    !node.is_param() && nested::class_of(node).is_some_and(|class| class.starts_with("Simulink.ConfigSet"))
}

/// The part that holds the active configuration set, where it has one of its own.
pub(super) fn active_configuration_part(outline: Outline) -> Option<String> {
    let from_xml = || {
        let mut sets = outline.part("simulink/configSetInfo.xml")?.all("ConfigSet");
        Some(sets.find(|set| set.attribute("Active").as_deref() == Some("true"))?.attribute("PartName")?.into_owned())
    };
    let from_json = || {
        let info = json_part(outline, "simulink/configSetInfo.json").ok()??;
        let active = info["ConfigSetInfo"].as_array()?.iter().find(|set| set["Active"] == true)?;
        Some(active["PartName"].as_str()?.to_owned())
    };
    let only = || {
        ["xml", "json"]
            .map(|end| format!("simulink/configSet0.{end}"))
            .into_iter()
            .find(|name| outline.package.find(name).is_some())
    };
    from_xml().or_else(from_json).or_else(only).map(|name| name.trim_start_matches('/').to_owned())
}

fn active_configuration(outline: Outline<'_>) -> Option<Node<'_>> {
    if let Some(part) = active_configuration_part(outline) {
        return outline.part(&part);
    }
    let holder = outline.model?.first("ConfigurationSet").or(outline.model)?;
    let id = |node: Node| node.get("ObjectID").or_else(|| node.param("$ObjectID")).map(|id| id.into_owned());
    let pointer =
        holder.sections().find(|&node| nested::property_of(node).as_deref() == Some("ActiveConfigurationSet"));
    let sets = || holder.all("Array").flat_map(Node::sections).filter(|&node| is_configuration(node));
    sets().find(|&set| id(set) == pointer.and_then(id)).or_else(|| sets().next())
}

fn json_part(outline: Outline, name: &str) -> Result<Option<Json>> {
    let parsed = outline.package.get(name).map(|bytes| serde_json::from_slice(bytes)).transpose();
    Ok(parsed.map_err(|error| damaged(format!("{error} of {name}")))?)
}

fn active_json_configuration(outline: Outline) -> Result<Option<Json>> {
    let part = active_configuration_part(outline).filter(|name| name.ends_with(".json"));
    part.map_or(Ok(None), |name| json_part(outline, &name))
}

/// Calls `take` with the class, key and value of every setting.
fn flatten_json(json: &Json, class: &str, take: &mut dyn FnMut(&str, &str, &str)) {
    let class = json["_object_class"].as_str().unwrap_or(class);
    json.as_array().into_iter().flatten().for_each(|item| flatten_json(item, class, take));
    for (key, value) in json.as_object().into_iter().flatten() {
        match value {
            Json::Object(_) => flatten_json(value, class, take),
            Json::Array(items) if items.iter().any(Json::is_object) => flatten_json(value, class, take),
            _ if key.starts_with('_') => {}
            Json::String(text) => take(class, key, text),
            other => take(class, key, &other.to_string()),
        }
    }
}
