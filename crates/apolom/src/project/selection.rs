//! Which requirements apply to a case. One that some case lists under `requirements` applies only to those that do.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Result};
use apolom_spec::is_chosen;

use super::{Case, Project};
use crate::dotted::is_within;

/// The `ids` of a case's specs that only other cases list.
pub fn left_out(project: &Project, case: &Case, ids: &[String]) -> Result<HashSet<String>> {
    refuse_unknown(&case.requirements, ids)?;
    Ok(for_others(project, case, ids))
}

/// [`left_out`] for ids that may lack some of what the case lists.
pub fn for_others(project: &Project, case: &Case, ids: &[String]) -> HashSet<String> {
    let specs = project.specs(case);
    let mut left_out = HashSet::new();
    for other in project.file.cases.iter().map(|declared| declared.get_ref()) {
        let has_same_specs = project.specs(other) == specs;
        for name in other.requirements.iter() {
            // A short name such as `fan` for `engine.fan` is resolved in the specs of the case that lists it. If those
            // are other specs, only ids that start with the name count here.
            let meant = if has_same_specs { meant_by(name, ids) } else { starting_with(name, ids) };
            left_out.extend(meant.into_iter().cloned());
        }
    }
    for id in case.requirements.iter().flat_map(|name| meant_by(name, ids)) {
        left_out.remove(id);
    }
    left_out
}

/// The ids that a name under `requirements` means: those that start with it, if any do, and otherwise those that
/// `--only` would choose.
fn meant_by<'a>(name: &str, ids: &'a [String]) -> Vec<&'a String> {
    let started = starting_with(name, ids);
    if started.is_empty() { ids.iter().filter(|id| is_chosen(id, name)).collect() } else { started }
}

fn starting_with<'a>(name: &str, ids: &'a [String]) -> Vec<&'a String> {
    ids.iter().filter(|id| is_within(id, name)).collect()
}

pub fn refuse_unknown(names: &[String], ids: &[String]) -> Result<()> {
    let is_known = |name: &String| ids.iter().any(|id| is_chosen(id, name));
    let Some(unknown) = names.iter().find(|name| !is_known(name)) else { return Ok(()) };
    let candidates = ids.iter().flat_map(|id| id.split('.').chain([id.as_str()]));
    Diagnostic::error(format!("there is no requirement or module `{unknown}`")).suggest(unknown, candidates).into()
}

#[cfg(test)]
mod tests {
    use apolom_diag::Source;

    use super::*;

    #[test]
    fn a_listed_requirement_applies_only_where_it_is_listed() {
        let text = "specs = 's.trio'\n\
                    [[case]]\nname = 'cold'\nlogs = 'l'\nrequirements = 'start'\n\
                    [[case]]\nname = 'hot'\nlogs = 'l'\nrequirements = 'fan'";
        let project = Project::parse(Source::new("apolom.toml", text)).unwrap();
        let ids = ["start.quick", "engine.start", "engine.fan", "speed"].map(String::from);
        let left_out_of = |case: usize| Vec::from_iter(left_out(&project, &project.cases[case], &ids).unwrap());
        assert_eq!(left_out_of(0), ["engine.fan"]);
        assert_eq!(left_out_of(1), ["start.quick"]);
    }
}
