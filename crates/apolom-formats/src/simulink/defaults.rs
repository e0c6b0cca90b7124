//! The values of the parameters that a block leaves out.

use apolom_model::ApolomTree;

use super::outline::Outline;
use crate::syntax::Node;

/// Defaults for files that list none, as is so from R2022a on. Each is a block type, a parameter and its value. Only
/// those that older files agree on and that users ask about are here.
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

pub fn read(outline: Outline, tree: &mut ApolomTree) {
    for holder in [outline.model, outline.part("simulink/bddefaults.xml")].into_iter().flatten() {
        if let Some(list) = holder.first("BlockParameterDefaults") {
            read_list(list, tree);
        }
    }
    for (kind, key, value) in RELEASE_DEFAULTS {
        let defaults = tree.defaults.entry(kind.into()).or_default();
        let has_older_spelling = key == "OutDataTypeStr" && defaults.get("OutDataTypeMode").is_some();
        if defaults.get(key).is_none() && !has_older_spelling {
            defaults.push(key, value);
        }
    }
}

fn read_list(list: Node, tree: &mut ApolomTree) {
    for entry in list.all("Block") {
        if let Some(kind) = entry.attribute_or_param("BlockType") {
            let defaults = entry.params().filter(|(key, _)| key != "BlockType").collect();
            tree.defaults.insert(kind.into(), defaults);
        }
    }
}
