//! What a simulation depends on besides its model: variables, and files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::Document;
use apolom_instrument::identifier_problem;
use apolom_model::{ApolomTree, BlockId, Role, Weight};
use apolom_sim::{Value, assigns, read_parts, without_outputs};

use super::Setup;

/// Files that code names without their extension.
const NAMED_BY_STEM: [&str; 5] = [".m", ".mat", ".slx", ".mdl", ".sldd"];
/// Files that may name more files.
const SCRIPTS: [&str; 3] = ["sce", "sci", "m"];

/// The names and values of the design's parameters, outside the dumpers.
pub(super) fn expressions(tree: &ApolomTree, keep: impl Fn(BlockId) -> bool) -> impl Iterator<Item = (&str, &str)> {
    let blocks = [BlockId::ROOT].into_iter().chain(tree.blocks());
    let kept = blocks.filter(move |&block| keep(block) && tree.enclosing_dumper(block).is_none());
    let params = kept.flat_map(move |block| {
        tree[block].params.iter().filter(move |(name, _)| tree.weight(block, name) == Weight::Design)
    });
    params.chain(tree.solver.iter())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub(super) fn script_in(file: &Path) -> Option<String> {
    file.extension().filter(|own| SCRIPTS.iter().any(|known| own.eq_ignore_ascii_case(known)))?;
    std::fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// A variable that would change nothing, or only a part of what it should, is refused, since its case would test
/// something else than it says. `files` are those that the model reads.
pub fn check_setup(document: &Document, setup: &Setup, files: &[PathBuf]) -> Result<Vec<String>> {
    let (tree, mut warnings) = (document.tree(), Vec::new());
    if setup.stop_time.is_some_and(|time| !(time.is_finite() && time > 0.0)) {
        return Diagnostic::error("the stop time must be a number of seconds above 0").into();
    }
    let is_tag = |block: BlockId| matches!(tree[block].role, Role::Goto(..) | Role::From(_) | Role::TagVisibility(_));
    let read = expressions(tree, |block| !is_tag(block))
        .flat_map(|(name, value)| if name == "context" { read_parts(value).collect() } else { vec![value] });
    let used: BTreeSet<_> = read.flat_map(words).collect();
    let has_other_code = tree.blocks().any(|block| matches!(tree[block].role, Role::External(..)))
        || ["exec", "getd"].iter().any(|call| used.contains(call));
    let scripts: Vec<_> = files
        .iter()
        .filter(|_| document.format().is_xcos())
        .filter_map(|file| Some((file, script_in(file)?)))
        .collect();
    for (name, value) in &setup.variables {
        let refuse =
            |cause: String| Diagnostic::error(format!("cannot set `{name}`: {cause}")).in_file(document.file_name());
        let shadows = |&block: &BlockId| tree.param(block, "context").is_some_and(|code| assigns(code, name));
        let is_read_by_script =
            || scripts.iter().any(|(_, code)| read_parts(code).flat_map(words).any(|word| word == name));
        if let Some(problem) =
            identifier_problem(name).map(|problem| problem.to_string()).or(value.problem().map(String::from))
        {
            return refuse(problem).into();
        } else if let Some(block) = tree.blocks().find(shadows) {
            return refuse(format!("the context of `{}` gives it another value", tree.path(block)))
                .help("move that line to the context of the whole diagram")
                .into();
        } else if let Some((file, _)) = scripts.iter().find(|(_, code)| assigns(code, name) && is_read_by_script()) {
            return refuse(format!("{} gives it another value, from which a script computes more", file.display()))
                .help("move that line to the diagram's context, before the script is run")
                .into();
        } else if !used.contains(name.as_str()) && has_other_code {
            warnings.push(format!("the model itself does not use `{name}`; only another file could"));
        } else if !used.contains(name.as_str()) {
            return refuse("the model does not use it".into()).suggest(name, used.iter().copied()).into();
        }
    }
    Ok(warnings)
}

/// The files that the model or a variable names, apart from those that it writes, and those that the scripts among them
/// name.
pub fn files_read(tree: &ApolomTree, home: &Path, variables: impl Iterator<Item = Value>) -> Vec<PathBuf> {
    let writes = |block: BlockId| ["ToFile", "WRITE", "WFILE"].iter().any(|kind| tree[block].kind.starts_with(kind));
    // Scilab finds no file by a bare word.
    let finds_stems = tree.solver.get("finalIntegrationTime").is_none();
    let to_read = |code: &str| if finds_stems { code.into() } else { without_outputs(code) };
    let text = |(name, value)| if name == "context" { to_read(value) } else { String::from(value) };
    let texts = |of_writers: bool| expressions(tree, move |block| writes(block) == of_writers).map(text).collect();
    let (mut files, mut searched) = (files_named(&texts(false), home, finds_stems), 0);
    for variable in variables {
        if let Value::Text(name) = variable
            && home.join(&name).is_file()
            && !files.contains(&home.join(&name))
        {
            files.push(home.join(name));
        }
    }
    let written = files_named(&texts(true), home, false);
    while let Some(file) = files.get(searched) {
        let script = script_in(file).unwrap_or_default();
        let named = files_named(&[to_read(&script)].into(), home, finds_stems && !script.is_empty());
        files.extend(
            named.into_iter().filter(|file| !files.contains(file) && !written.contains(file)).collect::<Vec<_>>(),
        );
        searched += 1;
    }
    files
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

fn files_named(texts: &BTreeSet<String>, home: &Path, finds_stems: bool) -> Vec<PathBuf> {
    let lines = texts.iter().flat_map(|text| text.lines());
    let quoted = lines.clone().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    // A whole parameter may be a name, and so may a word, as in `exec params.sce;`.
    let parts = lines.flat_map(|line| line.split(['"', '\''])).map(str::trim);
    let dotted = parts.flat_map(|part| part.split([' ', ';', ',']).chain([part])).filter(|name| name.contains('.'));
    let mut names: BTreeSet<_> =
        quoted.clone().chain(dotted).filter(|name| name.contains(char::is_alphabetic)).map(PathBuf::from).collect();
    let used: BTreeSet<_> = texts.iter().flat_map(|text| words(text)).collect();
    // `getd` loads every function file of a folder.
    for folder in quoted.chain([""]).filter(|_| used.contains("getd")).map(Path::new) {
        names.extend(names_in(&home.join(folder)).filter(|name| name.ends_with(".sci")).map(|name| folder.join(name)));
    }
    if finds_stems {
        let is_named = |name: &String| {
            NAMED_BY_STEM.iter().any(|end| name.strip_suffix(end).is_some_and(|stem| used.contains(stem)))
        };
        names.extend(names_in(home).filter(is_named).map(PathBuf::from));
    }
    names.into_iter().map(|name| home.join(name)).filter(|path| path.is_file()).collect()
}
