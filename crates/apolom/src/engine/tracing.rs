//! Linking a list of system requirements to the rules that test them.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Error, Result};
use apolom_formats::digest;
use apolom_report::HashedFile;
use apolom_report::trace::{Trace, TracedCase, TracedRule};
use apolom_requirements::{List, Listed, MOST_BYTES};
use apolom_spec::Spec;

/// The requirements of one or more files.
#[derive(Debug, Default)]
pub struct RequirementList {
    pub files: Vec<HashedFile>,
    pub warnings: Vec<String>,
    listed: Vec<Listed>,
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| Diagnostic::io("read", path, &error))?;
    if bytes.len() as u64 > MOST_BYTES {
        let message = format!("the list is larger than the limit of {} MB", MOST_BYTES >> 20);
        return Diagnostic::error(message).in_file(path.display()).help("export fewer modules at a time").into();
    }
    Ok(bytes)
}

impl RequirementList {
    pub fn read(paths: &[PathBuf], id_name: Option<&str>) -> Result<Self> {
        let mut whole = Self::default();
        let mut ids = HashSet::new();
        for path in paths {
            let bytes = bytes_of(path)?;
            let list = List::parse(&bytes, id_name).map_err(|error| error.in_file(path.display()))?;
            if let Some(repeated) = list.requirements.iter().find(|listed| !ids.insert(listed.id.clone())) {
                let problem = Diagnostic::error(format!("the id `{}` is in an earlier list too", repeated.id));
                return problem
                    .in_file(path.display())
                    .help("name each list once; where two lists share ids, put a prefix before those of one")
                    .into();
            }
            whole.files.push(HashedFile { path: path.display().to_string(), sha256: digest(&bytes) });
            whole.warnings.extend(list.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
            whole.listed.extend(list.requirements);
        }
        Ok(whole)
    }

    /// Each listed id with its rules, and no verdicts yet. `cases_of` gives the cases that a rule applies to.
    pub(crate) fn matrix(&self, specs: &[&Spec], cases_of: impl Fn(&str) -> Vec<String>) -> Result<Vec<Trace>> {
        if self.files.is_empty() {
            return Ok(Vec::new());
        }
        let places: HashMap<_, _> =
            self.listed.iter().enumerate().map(|(place, listed)| (listed.id.as_str(), place)).collect();
        let mut matrix: Vec<_> = self.listed.iter().map(|listed| Trace::new(&listed.id, &listed.text)).collect();
        let mut problems = Vec::new();
        let mut refused = HashSet::new();
        for inventory in specs.iter().map(|spec| spec.inventory()) {
            for traced in inventory.traced.iter().filter(|traced| !places.contains_key(traced.id)) {
                if refused.insert(traced.id) {
                    let problem = Diagnostic::error(format!("`{}` is not in the list of requirements", traced.id))
                        .suggest(traced.id, self.listed.iter().map(|listed| listed.id.as_str()))
                        .help(format!("part the ids with commas; the list's first is `{}`", self.listed[0].id));
                    problems.push(traced.mark(problem));
                }
            }
            for rule in &inventory.rules {
                for &place in rule.traces.iter().filter_map(|id| places.get(id)) {
                    if matrix[place].rules.iter().all(|earlier| earlier.id != rule.id) {
                        let cases =
                            cases_of(&rule.id).into_iter().map(|name| TracedCase { name, verdict: None }).collect();
                        matrix[place].rules.push(TracedRule {
                            id: rule.id.clone(),
                            verdict: None,
                            excused: false,
                            cases,
                        });
                    }
                }
            }
        }
        Error::check(problems)?;
        Ok(matrix)
    }
}
