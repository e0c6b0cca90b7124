//! A find as a `[[case]]` of the project file.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Result};
use apolom_report::search::{Inputs, TargetKind};
use toml::{Table, Value};

use super::targets::Target;
use crate::project::search::DeclaredSearch;
use crate::project::{Project, folder_name_for};

const LONGEST_NAME: usize = 60;
/// The keys that make no sense for other inputs.
const DROPPED_KEYS: [&str; 2] = ["baseline", "tolerance"];
/// The tables whose entries each get a line.
const DOTTED_KEYS: [&str; 2] = ["stimuli", "variables"];

pub struct CaseWriter {
    /// `case` or `cases`, as the file spells it.
    key: &'static str,
    declared: Vec<Table>,
    /// The folders of the cases so far, in lower case.
    folders: HashSet<String>,
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { Value::Integer(value as i64) } else { Value::Float(value) }
}

/// Takes a table out of a case. The fields of structs come as dotted names, so that each has one spelling.
fn take_flat(case: &mut Table, key: &str) -> Table {
    fn add(flat: &mut Table, prefix: &str, table: Table) {
        for (name, value) in table {
            match value {
                Value::Table(fields) => add(flat, &format!("{prefix}{name}."), fields),
                value => _ = flat.insert(format!("{prefix}{name}"), value),
            }
        }
    }
    let Some(Value::Table(table)) = case.remove(key) else { return Table::new() };
    if key == "stimuli" {
        return table;
    }
    let mut flat = Table::new();
    add(&mut flat, "", table);
    flat
}

fn spelt(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { key.into() } else { Value::from(key).to_string() }
}

impl CaseWriter {
    pub fn new(project: &Project) -> Result<Self> {
        let file: Table = project.source.parse_toml()?;
        let key = if file.contains_key("cases") { "cases" } else { "case" };
        if format!("{}\n[[{key}]]", project.source.text()).parse::<Table>().is_err() {
            let problem = Diagnostic::error(format!("finds cannot be added to a list that is written `{key} = [...]`"));
            return problem.in_file(project.source.name()).help(format!("write each case under `[[{key}]]`")).into();
        }
        let listed = file.get(key).and_then(Value::as_array).into_iter().flatten();
        let declared = listed.filter_map(Value::as_table).cloned().collect();
        let folders = project.cases.iter().map(|case| folder_name_for(case.declared_name()).to_lowercase()).collect();
        Ok(Self { key, declared, folders })
    }

    /// A name that no other case has.
    pub fn name_for(&mut self, target: &Target) -> String {
        let verb = match target.kind {
            TargetKind::Violation => "breaks",
            TargetKind::Cover => "hits",
            TargetKind::Trigger => "triggers",
            TargetKind::Transition => "takes",
            TargetKind::Mutant => "kills",
        };
        let wanted = format!("{verb} {}", target.id.replace(char::is_control, " "));
        let stem = wanted[..wanted.floor_char_boundary(LONGEST_NAME)].trim_end();
        let mut name = stem.to_owned();
        for count in 2.. {
            if self.folders.insert(folder_name_for(&name).to_lowercase()) {
                break;
            }
            name = format!("{stem} {count}");
        }
        name
    }

    /// The text begins with a line break, so that it can follow a file that lacks its last.
    pub fn text(&self, name: &str, search: &DeclaredSearch, inputs: &Inputs) -> String {
        let is_start = |case: &&Table| case.get("name").and_then(Value::as_str) == search.case.as_deref();
        let mut case = self.declared.iter().find(is_start).cloned().unwrap_or_default();
        case.retain(|key, _| key != "name" && !DROPPED_KEYS.contains(&key));
        case.extend(search.stop_time.map(|time| ("stop_time".to_owned(), number(time))));
        let [mut stimuli, mut variables] = DOTTED_KEYS.map(|key| take_flat(&mut case, key));
        for (signal, range) in &search.stimuli {
            let chosen = &inputs.stimuli[signal];
            let mut keys = Table::new();
            match chosen.points[..] {
                [[_, value]] => keys.insert("value".into(), number(value)),
                _ => keys.insert(
                    "points".into(),
                    Vec::from_iter(chosen.points.iter().map(|point| point.map(number).to_vec())).into(),
                ),
            };
            keys.extend(
                (chosen.linear && chosen.points.len() > 1).then(|| ("interpolation".to_owned(), "linear".into())),
            );
            keys.extend(range.input.clone().map(|input| ("input".to_owned(), input.into())));
            keys.extend(range.port.map(|port| ("port".to_owned(), u32::from(port).into())));
            let constant = keys.get("value").filter(|_| keys.len() == 1).cloned();
            stimuli.insert(signal.clone(), constant.unwrap_or(keys.into()));
        }
        variables.extend(inputs.variables.iter().map(|(name, &value)| (name.clone(), number(value))));

        let mut text = format!("\n[[{}]]\nname = {}\n", self.key, Value::from(name));
        for (key, value) in &case {
            text += &format!("{} = {value}\n", spelt(key));
        }
        for (table, entries) in DOTTED_KEYS.into_iter().zip([stimuli, variables]) {
            text.extend(entries.iter().map(|(key, value)| format!("{table}.{} = {value}\n", spelt(key))));
        }
        text
    }
}
