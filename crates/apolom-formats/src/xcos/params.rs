//! A block's parameters. Every run evaluates the dialog's texts, `exprs`, again, so those are the design. The other
//! stored values are a cache.

use std::rc::Rc;

use apolom_diag::Result;
use apolom_model::{Params, Weight};

use super::sheet::property;
use super::value::ScilabValue;
use crate::syntax::Node;

/// The attributes that say how a block runs, each with the value that files leave out.
pub const ATTRIBUTES: [(&str, &str); 5] = [
    ("simulationFunctionName", ""),
    ("simulationFunctionType", "DEFAULT"),
    ("blockType", "c"),
    ("dependsOnU", "0"),
    ("dependsOnT", "0"),
];

pub fn weigh(_kind: &str, name: &str) -> Weight {
    match name {
        "style" | "notes" | "background" | "gridEnabled" => Weight::Layout,
        "cached" | "title" | "savedFile" | "version" | "modified" | "mimetype" | "META-INF/manifest.xml" => {
            Weight::Stamp
        }
        _ => Weight::Design,
    }
}

/// The parameter name for the dialog field at `index`, from 0, of `count` fields. A field without a name of its own is
/// `exprs(N)`, where N counts from 1.
pub fn expression_name(kind: &str, index: usize, count: usize) -> String {
    let names: &[&str] = match kind {
        "GAINBLK" | "GAINBLK_f" | "GAIN_f" => &["gain"],
        "CONST" | "CONST_f" | "CONST_m" => &["value"],
        "SUMMATION" if count > 1 => &["datatype", "signs"],
        "SUMMATION" | "BIGSOM_f" | "PRODUCT" => &["signs"],
        "RELATIONALOP" => &["operator"],
        "LOGICAL_OP" => &["inputs", "operator"],
        "SATURATION" => &["upper", "lower"],
        "GOTO" => &["tag", "visibility"],
        "FROM" | "GotoTagVisibility" => &["tag"],
        "IN_f" | "OUT_f" => &["port"],
        "DOLLAR" | "DOLLAR_f" | "DOLLAR_m" | "INTEGRAL" | "INTEGRAL_f" | "INTEGRAL_m" => &["initial"],
        "CLR" | "DLR" => &["numerator", "denominator"],
        "SampleCLK" | "EVTDLY_c" | "EVTDLY_f" => &["period", "start"],
        _ => &[],
    };
    names.get(index).map_or_else(|| format!("exprs({})", index + 1), |&name| name.into())
}

pub fn of_block(node: Node, kind: &str, dictionary: &[Rc<ScilabValue>]) -> Result<Params> {
    let mut params = Params::default();
    if let Some(exprs) = property(node, "exprs") {
        let exprs = ScilabValue::of(exprs, dictionary)?;
        add_expressions(kind, &exprs, &mut params)?;
    }
    for (name, default) in ATTRIBUTES {
        if let Some(value) = node.attribute(name)
            && value != default
        {
            params.push(name, value);
        }
    }
    Ok(params)
}

fn add_expressions(kind: &str, exprs: &ScilabValue, params: &mut Params) -> Result<()> {
    match exprs {
        ScilabValue::Matrix(cells) => {
            for (index, text) in cells.iter().enumerate() {
                params.push(expression_name(kind, index, cells.len()), text);
            }
        }
        ScilabValue::List(_) => {
            for (place, text) in exprs.cells()? {
                params.push(format!("exprs{place}"), text);
            }
        }
    }
    Ok(())
}

/// The expressions among a block's parameters, in the order of its dialog.
pub fn expressions<'a>(kind: &str, params: &'a Params) -> Vec<&'a str> {
    // Names can depend on how many there are, so this takes the largest count for which all are present.
    let all_of = |count: usize| (0..count).map(|index| params.get(&expression_name(kind, index, count))).collect();
    (1..=params.iter().count()).rev().find_map(all_of).unwrap_or_default()
}
