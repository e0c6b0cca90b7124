//! Whether a model may read something that no search of its text would find. No list of the ways to read a file can be
//! complete, so this goes by a list of what is harmless, and doubts everything else.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use apolom_formats::Document;
use apolom_model::{ApolomTree, BlockId, Role};
use apolom_sim::{Mention, Value, is_harmless, mentions, names_given};

use super::Setup;
use super::inputs::{expressions, script_in};

/// Each reads the file that its first argument names, and nothing else.
const READERS: [&str; 9] =
    ["exec", "load", "loadmatfile", "csvRead", "read_csv", "read", "fscanfMat", "mgetl", "mopen"];
/// Blocks that run code from other files.
const FOREIGN_BLOCKS: [&str; 6] = ["S-Function", "M-S-Function", "MATLABSystem", "FMU", "CCaller", "MPBLOCK"];
/// Settings that bring in other files.
const FOREIGN_SETTINGS: [&str; 3] = ["DataDictionary", "WSSourceFileName", "MaskInitialization"];

/// Says why, if it may. `files` are those that it is known to read.
pub fn find(document: &Document, home: &Path, setup: &Setup, files: &[PathBuf]) -> Option<String> {
    let tree = document.tree();
    let is_xcos = document.format().is_xcos();
    if let Some(cause) = foreign_part(tree, is_xcos) {
        return Some(cause);
    }
    let scripts: Vec<_> = files.iter().filter_map(|file| script_in(file)).collect();
    let (contexts, parameters): (Vec<_>, Vec<_>) =
        expressions(tree, |_| true).partition(|&(name, _)| name == "context");
    let programs: Vec<&str> =
        contexts.iter().map(|&(_, code)| code).chain(scripts.iter().map(String::as_str)).collect();
    let parameters: Vec<&str> = parameters.into_iter().map(|(_, value)| value).collect();
    let mut given: HashSet<&str> = programs.iter().chain(&parameters).flat_map(|code| names_given(code)).collect();
    given.extend(setup.variables.keys().map(String::as_str));

    let is_known_file = |mention: &Mention| {
        let name = match mention.first_argument.map(|argument| (argument, setup.variables.get(argument))) {
            Some((_, Some(Value::Text(name)))) => name.as_str(),
            Some((quoted, _)) if quoted.starts_with(['"', '\'']) => quoted.trim_matches(['"', '\'']),
            _ => return false,
        };
        let file = home.join(name);
        files.contains(&file) && (mention.name != "exec" || script_in(&file).is_some())
    };
    let is_doubtful = |mention: &Mention| match mention.name {
        name if READERS.contains(&name) => !is_known_file(mention) && (mention.is_call || !given.contains(name)),
        name => !given.contains(name) && !is_harmless(name),
    };
    // A bare word in a parameter is as often a choice from a list as it is a variable.
    let calls = parameters.iter().flat_map(|value| mentions(value)).filter(|mention| mention.is_call);
    let doubtful = programs.iter().flat_map(|code| mentions(code)).chain(calls).find(is_doubtful)?;
    Some(format!("`{}` may read a file that Apolom cannot see", doubtful.name))
}

fn foreign_part(tree: &ApolomTree, is_xcos: bool) -> Option<String> {
    let is_foreign = |&block: &BlockId| match tree[block].role {
        // A link that reaches no further is one to MathWorks' own libraries.
        Role::External(..) => tree[block].traits.reaches_far,
        _ => FOREIGN_BLOCKS.contains(&&*tree[block].kind),
    };
    if let Some(block) = tree.blocks().find(is_foreign) {
        return Some(format!("`{}` is defined in another file", tree.path(block)));
    }
    // MATLAB finds scripts and functions anywhere on its path.
    let runs_code = |&(name, value): &(&str, &str)| {
        !is_xcos && !value.trim().is_empty() && (name.ends_with("Fcn") || FOREIGN_SETTINGS.contains(&name))
    };
    let (name, _) = expressions(tree, |_| true).find(runs_code)?;
    Some(format!("its {name} may read a file that Apolom cannot see"))
}
