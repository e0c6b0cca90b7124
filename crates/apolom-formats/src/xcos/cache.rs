//! The values that Xcos computed from a block's expressions and saved with it. Only a comparison needs them.

use std::rc::Rc;

use apolom_diag::Result;
use apolom_model::{ApolomTree, BlockId, Params};
use foldhash::HashSet;

use super::sheet::property;
use super::value::ScilabValue;
use crate::digest::digest;
use crate::errors::damaged;
use crate::syntax::Node;

/// The parameter that repeats the digest of a cache, where a run would use that cache.
pub const SAVED_VALUES: &str = "saved values";
const NUMERIC_PARAMS: [&str; 7] = ["gain", "value", "upper", "lower", "initial", "period", "start"];
const MAX_STORED_OBJECTS: usize = 1 << 18;

/// Adds digests of a block's cache, and of any child element that is not known.
pub fn add_digests(block: Node, dictionary: &[Rc<ScilabValue>], params: &mut Params) -> Result<()> {
    let mut cached = String::new();
    for child in block.sections() {
        match &*child.attribute("as").unwrap_or_default() {
            "exprs" | "child" | "geometry" | "orientation" | "parent" => {}
            name @ ("realParameters" | "integerParameters" | "objectsParameters" | "nbZerosCrossing" | "nmode"
            | "state" | "dState" | "oDState" | "equations") => {
                let value = ScilabValue::of(child, dictionary)?;
                if value.field("objs").is_none() {
                    cached.extend(value.cells()?.into_iter().map(|(place, text)| format!("{name}{place}={text};")));
                } else if property(block, "child").is_none() {
                    params.push("contents", describe_stored_diagram(&value, &mut 0)?);
                }
            }
            name => params.push(format!("{} {name}", child.tag()), digest(child.raw())),
        }
    }
    if !cached.is_empty() {
        params.push("cached", &digest(cached.as_bytes())[..16]);
    }
    Ok(())
}

/// Adds [`SAVED_VALUES`] to each block whose expressions name a variable that no context script has. Scilab runs such a
/// block with its cached values, so a change to those is a change to the design.
pub fn mark_caches_in_use(tree: &mut ApolomTree) {
    let contexts = [BlockId::ROOT].into_iter().chain(tree.blocks()).filter_map(|block| tree.param(block, "context"));
    let known: HashSet<_> = contexts.flat_map(variables).collect();
    let mut in_use = Vec::new();
    for block in tree.blocks() {
        let Some(cache) = tree.param(block, "cached") else { continue };
        let expressions = NUMERIC_PARAMS.iter().filter_map(|name| tree.param(block, name));
        if expressions.flat_map(variables).any(|variable| !known.contains(variable)) {
            in_use.push((block, cache.to_owned()));
        }
    }
    for (block, cache) in in_use {
        tree[block].params.push(SAVED_VALUES, cache);
    }
}

/// The variables that Scilab code names: `a` and `b` in `sin(a) + b.c`.
fn variables(code: &str) -> impl Iterator<Item = &str> {
    let uncalled = code.split_inclusive(is_separator).filter(|word| !word.ends_with('('));
    let names = uncalled.filter_map(|word| word.split(|character| is_separator(character) || character == '.').next());
    names.filter(|name| name.starts_with(char::is_alphabetic))
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && !"_%.".contains(character)
}

/// A line for each block and link of a diagram that Scilab 5 kept as a parameter. `visited` counts them at all levels.
fn describe_stored_diagram(diagram: &ScilabValue, visited: &mut usize) -> Result<String> {
    let mut lines = joined_cells(diagram.field("props").and_then(|props| props.field("context")))?;
    let Some(ScilabValue::List(objects)) = diagram.field("objs") else { return Ok(lines) };
    for object in objects {
        *visited += 1;
        if *visited > MAX_STORED_OBJECTS {
            return damaged(format!("a block holds more than {MAX_STORED_OBJECTS} others")).into();
        }
        let kind = joined_cells(object.field("gui"))?;
        lines += &match object.field("graphics").and_then(|graphics| graphics.field("exprs")) {
            Some(exprs) => format!("\n{kind} {}", joined_cells(Some(exprs))?),
            None => format!("\nlink {} -> {}", joined_cells(object.field("from"))?, joined_cells(object.field("to"))?),
        };
        if let Some(inner) = object.field("model").and_then(|model| model.field("rpar")) {
            lines += &describe_stored_diagram(inner, visited)?;
        }
    }
    Ok(lines)
}

fn joined_cells(value: Option<&ScilabValue>) -> Result<String> {
    let Some(value) = value else { return Ok(String::new()) };
    let texts: Vec<_> = value.cells()?.into_iter().map(|(_, text)| text).collect();
    Ok(texts.join(" "))
}
