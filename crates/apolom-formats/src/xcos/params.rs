//! A block's parameters. Every run evaluates `exprs` again, so those count, and the other values are a cache.

use std::rc::Rc;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Params, Weight};
use foldhash::HashSet;

use super::sheet::property;
use super::value::Value;
use crate::digest;
use crate::syntax::Node;

/// Those that say how a block runs, each with the value that files leave out.
pub const ATTRIBUTES: [(&str, &str); 5] = [
    ("simulationFunctionName", ""),
    ("simulationFunctionType", "DEFAULT"),
    ("blockType", "c"),
    ("dependsOnU", "0"),
    ("dependsOnT", "0"),
];

pub const SAVED_VALUES: &str = "saved values";

pub fn weigh(_kind: &str, name: &str) -> Weight {
    match name {
        "style" | "notes" | "background" | "gridEnabled" => Weight::Layout,
        "cached" | "title" | "savedFile" | "version" | "modified" | "mimetype" | "META-INF/manifest.xml" => {
            Weight::Stamp
        }
        _ => Weight::Design,
    }
}

/// The name of the expression at `index`, from 0, of `count`.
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

pub fn expressions(kind: &str, exprs: &Value) -> Result<Vec<(String, String)>> {
    Ok(match exprs {
        Value::Matrix(cells) => (cells.iter().enumerate())
            .map(|(index, text)| (expression_name(kind, index, cells.len()), text.clone()))
            .collect(),
        Value::List(_) => {
            exprs.cells()?.into_iter().map(|(place, text)| (format!("exprs{place}"), text.into())).collect()
        }
    })
}

pub fn of_block(node: Node, kind: &str, dictionary: &[Rc<Value>]) -> Result<Params> {
    let attribute = |&(name, usual): &(&str, &str)| {
        Some((name.to_owned(), node.attribute(name).filter(|value| value != usual)?.into_owned()))
    };
    let exprs = property(node, "exprs").map(|exprs| expressions(kind, &*Value::of(exprs, dictionary)?)).transpose()?;
    Ok(exprs.into_iter().flatten().chain(ATTRIBUTES.iter().filter_map(attribute)).collect())
}

/// What only a comparison needs.
pub fn add_details(node: Node, dictionary: &[Rc<Value>], params: &mut Params) -> Result<()> {
    let mut cached = String::new();
    for child in node.sections() {
        match &*child.attribute("as").unwrap_or_default() {
            "exprs" | "child" | "geometry" | "orientation" | "parent" => {}
            name @ ("realParameters" | "integerParameters" | "objectsParameters" | "nbZerosCrossing" | "nmode"
            | "state" | "dState" | "oDState" | "equations") => {
                let value = Value::of(child, dictionary)?;
                if value.field("objs").is_none() {
                    cached.extend(value.cells()?.into_iter().map(|(place, text)| format!("{name}{place}={text};")));
                } else if property(node, "child").is_none() {
                    params.push("contents", stored_diagram(&value, &mut 0)?);
                }
            }
            name => params.push(format!("{} {name}", child.tag()), digest(child.raw())),
        }
    }
    if !cached.is_empty() {
        params.push("cached", &digest(cached.as_bytes())[..16]);
    }
    node.attribute("style").into_iter().for_each(|style| params.push("style", style));
    Ok(())
}

/// Where an expression names a variable that no context has, Scilab runs with the cache, so that is design too.
pub fn count_caches_in_use(tree: &mut ApolomTree) {
    const NUMBERS: [&str; 7] = ["gain", "value", "upper", "lower", "initial", "period", "start"];
    fn variables(code: &str) -> impl Iterator<Item = &str> {
        let is_mark = |c: char| !c.is_alphanumeric() && !"_%.".contains(c);
        let uncalled = code.split_inclusive(is_mark).filter(|word| !word.ends_with('('));
        uncalled
            .filter_map(move |word| word.split(|c| is_mark(c) || c == '.').next())
            .filter(|word| word.starts_with(char::is_alphabetic))
    }
    let contexts = [BlockId::ROOT].into_iter().chain(tree.blocks()).filter_map(|block| tree.param(block, "context"));
    let known: HashSet<_> = contexts.flat_map(variables).collect();
    let in_use = |block: BlockId| {
        let mut named = NUMBERS.iter().filter_map(|name| tree.param(block, name)).flat_map(variables);
        Some((block, tree.param(block, "cached").filter(|_| named.any(|name| !known.contains(name)))?.to_owned()))
    };
    for (block, cache) in tree.blocks().filter_map(in_use).collect::<Vec<_>>() {
        tree[block].params.push(SAVED_VALUES, cache);
    }
}

/// A line for each value and link of a diagram that Scilab 5 kept as a parameter.
fn stored_diagram(diagram: &Value, visited: &mut usize) -> Result<String> {
    const MOST_OBJECTS: usize = 1 << 18;
    let text = |value: Option<&Value>| -> Result<String> {
        Ok(value
            .map(Value::cells)
            .transpose()?
            .into_iter()
            .flatten()
            .map(|(_, text)| text)
            .collect::<Vec<_>>()
            .join(" "))
    };
    let mut lines = text(diagram.field("props").and_then(|props| props.field("context")))?;
    let Some(Value::List(objects)) = diagram.field("objs") else { return Ok(lines) };
    for object in objects {
        *visited += 1;
        if *visited > MOST_OBJECTS {
            return crate::package::damaged(format!("a block holds more than {MOST_OBJECTS} others")).into();
        }
        let kind = text(object.field("gui"))?;
        lines += &match object.field("graphics").and_then(|graphics| graphics.field("exprs")) {
            Some(exprs) => format!("\n{kind} {}", text(Some(exprs))?),
            None => format!("\nlink {} -> {}", text(object.field("from"))?, text(object.field("to"))?),
        };
        if let Some(inner) = object.field("model").and_then(|model| model.field("rpar")) {
            lines += &stored_diagram(inner, visited)?;
        }
    }
    Ok(lines)
}
