//! A variable that would change nothing, or only a part of what it should, is refused, since its case would test
//! something else than it says.

use std::collections::BTreeSet;
use std::path::PathBuf;

use apolom_diag::{Diagnostic, Result};
use apolom_instrument::identifier_problem;
use apolom_model::{ApolomTree, BlockId, Role};

use super::expressions::{CONTEXT, expressions, script_in, words};
use crate::backend::Subject;
use crate::code::{assigns, read_parts};

/// Refuses a variable that would not have its effect, and returns a warning for each that only another file could use.
/// The scripts among `files` run after the variables are set.
pub fn check_variables(subject: &Subject, files: &[PathBuf]) -> Result<Vec<String>> {
    let tree = subject.tree;
    let used_words = words_read(tree);
    let has_external_block = tree.blocks().any(|block| matches!(tree[block].role, Role::External(..)));
    let has_other_code = has_external_block || used_words.contains("exec") || used_words.contains("getd");
    let scripts: Vec<_> = files.iter().filter_map(|file| Some((file, script_in(file)?))).collect();

    let mut warnings = Vec::new();
    for (name, value) in subject.variables {
        let refusal = |cause: &str| Diagnostic::error(format!("cannot set `{name}`: {cause}"));
        if let Some(problem) = identifier_problem(name) {
            return refusal(&problem.to_string()).into();
        }
        if let Some(problem) = value.problem() {
            return refusal(problem).into();
        }
        let shadows_it = |&block: &BlockId| tree.param(block, CONTEXT).is_some_and(|code| assigns(code, name));
        if let Some(block) = tree.blocks().find(shadows_it) {
            return refusal(&format!("the context of `{}` gives it another value", tree.path(block)))
                .help("move that line to the context of the whole diagram")
                .into();
        }
        let reads_it = |code: &str| read_parts(code).flat_map(words).any(|word| word == name);
        if let Some((file, _)) = scripts.iter().find(|(_, code)| assigns(code, name))
            && scripts.iter().any(|(_, code)| reads_it(code))
        {
            return refusal(&format!("{} gives it another value, from which a script computes more", file.display()))
                .help("move that line to the diagram's context, before the script is run")
                .into();
        }
        if used_words.contains(name.as_str()) {
            continue;
        }
        if !has_other_code {
            return refusal("the model does not use it").suggest(name, used_words.iter().copied()).into();
        }
        warnings.push(format!("the model itself does not use `{name}`; only another file could"));
    }
    Ok(warnings)
}

/// Every word of the model that can stand for a variable's value.
fn words_read(tree: &ApolomTree) -> BTreeSet<&str> {
    let is_tag = |block: BlockId| matches!(tree[block].role, Role::Goto(..) | Role::From(_) | Role::TagVisibility(_));
    let mut found = BTreeSet::new();
    for expression in expressions(tree, |block| !is_tag(block)) {
        if expression.is_context() {
            found.extend(read_parts(expression.text).flat_map(words));
        } else {
            found.extend(words(expression.text));
        }
    }
    found
}
