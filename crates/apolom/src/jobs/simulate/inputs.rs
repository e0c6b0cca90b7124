//! What a simulation depends on besides its model: variables, and files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::Document;
use apolom_instrument::identifier_problem;
use apolom_model::{ApolomTree, BlockId, Role, Weight};

use super::Setup;

/// Files that code names without their extension.
const NAMED_BY_STEM: [&str; 5] = [".m", ".mat", ".slx", ".mdl", ".sldd"];

fn expressions(tree: &ApolomTree, keep: impl Fn(BlockId) -> bool) -> impl Iterator<Item = &str> {
    let blocks = [BlockId::ROOT].into_iter().chain(tree.blocks()).filter(move |&block| keep(block));
    let params =
        blocks.flat_map(|block| tree[block].params.iter()).filter(|(name, _)| (tree.weigh)(name) == Weight::Design);
    params.chain(tree.solver.iter()).map(|(_, value)| value)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// A variable that would change nothing is refused, since its case would test something else than it says.
pub fn check_setup(document: &Document, setup: &Setup) -> Result<Vec<String>> {
    let (tree, mut warnings) = (document.tree(), Vec::new());
    if setup.stop_time.is_some_and(|time| !(time.is_finite() && time > 0.0)) {
        return Diagnostic::error("the stop time must be a number of seconds above 0").into();
    }
    let used: BTreeSet<_> = expressions(tree, |_| true).flat_map(words).collect();
    let has_other_code =
        tree.blocks().any(|block| matches!(tree[block].role, Role::External(..))) || used.contains("exec");
    for (name, value) in &setup.variables {
        let refuse =
            |cause: String| Diagnostic::error(format!("cannot set `{name}`: {cause}")).in_file(document.file_name());
        let shadows =
            |&block: &BlockId| tree.param(block, "context").is_some_and(|code| apolom_sim::assigns(code, name));
        if let Some(problem) =
            identifier_problem(name).map(|problem| problem.to_string()).or(value.problem().map(String::from))
        {
            return refuse(problem).into();
        } else if let Some(block) = tree.blocks().find(shadows) {
            return refuse(format!("the context of `{}` gives it another value", tree.path(block)))
                .help("move that line to the context of the whole diagram")
                .into();
        } else if !used.contains(name.as_str()) && has_other_code {
            warnings.push(format!("the model itself does not use `{name}`; only another file could"));
        } else if !used.contains(name.as_str()) {
            return refuse("the model does not use it".into()).suggest(name, used.iter().copied()).into();
        }
    }
    Ok(warnings)
}

/// The files in `home` that the model names, apart from those that it writes.
pub fn files_read(tree: &ApolomTree, home: &Path) -> Vec<PathBuf> {
    let writes = |block: BlockId| ["ToFile", "WRITE", "WFILE"].iter().any(|kind| tree[block].kind.starts_with(kind));
    let texts: BTreeSet<_> =
        expressions(tree, |block| !writes(block) && tree.enclosing_dumper(block).is_none()).collect();
    let quoted =
        texts.iter().flat_map(|text| text.split(['"', '\'', '\n'])).map(str::trim).filter(|name| name.contains('.'));
    let mut names: BTreeSet<_> = quoted.filter(|name| name.contains(char::is_alphabetic)).map(String::from).collect();
    // Scilab finds no file by a bare word.
    if tree.solver.get("finalIntegrationTime").is_none() {
        let used: BTreeSet<_> = texts.iter().flat_map(|text| words(text)).collect();
        let beside =
            home.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        names.extend(beside.filter(|name| {
            NAMED_BY_STEM.iter().any(|end| name.strip_suffix(end).is_some_and(|stem| used.contains(stem)))
        }));
    }
    let is_inside = |name: &String| Path::new(name).is_relative();
    names.into_iter().filter(is_inside).map(|name| home.join(name)).filter(|path| path.is_file()).collect()
}
