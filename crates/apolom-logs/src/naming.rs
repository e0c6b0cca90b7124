//! Giving each signal of a run one name of its own.

use std::collections::HashMap;
use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Catalog, Signal};

use crate::Log;

/// Variables that writers name by default, and that say nothing.
const ANONYMOUS: [&str; 4] = ["ans", "sig", "data", "simout"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Naming {
    /// By what the file calls them.
    Own,
    /// The file's only signal gets this name, and several get it as a prefix.
    Given(String),
    /// As a manifest says: this name stands for that variable.
    Mapped { name: String, variable: String },
}

fn stem(log: &Log) -> String {
    Path::new(&log.file).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The first part of a name, and the rest.
fn split_root(name: &str) -> (&str, &str) {
    name.split_at(name.find(['.', '{', '(']).unwrap_or(name.len()))
}

/// Each signal takes its best name that no other in the file could claim.
fn name_within(log: &mut Log) {
    let mut claims: HashMap<String, usize> = HashMap::new();
    for signal in &mut log.signals {
        signal.aliases.retain(|alias| !alias.is_empty());
        let mut own: Vec<_> = signal.aliases.iter().chain([&signal.variable]).collect();
        own.sort();
        own.dedup();
        own.into_iter().for_each(|name| *claims.entry(name.clone()).or_default() += 1);
    }
    for signal in &mut log.signals {
        signal.name = signal.aliases.iter().find(|alias| claims[*alias] == 1).unwrap_or(&signal.variable).clone();
    }
}

pub fn catalog(logs: &mut [(Log, Naming)]) -> Result<Catalog> {
    let mut files_by_root: HashMap<&str, usize> = HashMap::new();
    for (log, naming) in logs.iter_mut() {
        name_within(log);
        for root in ANONYMOUS.into_iter().filter(|_| *naming == Naming::Own) {
            *files_by_root.entry(root).or_default() +=
                usize::from(log.signals.iter().any(|signal| split_root(&signal.name).0 == root));
        }
    }
    let mut catalog = Catalog::default();
    let mut named = Vec::new();
    for (log, naming) in logs.iter() {
        let first_table = catalog.tables.len();
        catalog.tables.extend(log.tables.iter().cloned());
        for signal in &log.signals {
            let mut signal = Signal { table: first_table + signal.table, ..signal.clone() };
            let (root, rest) = split_root(&signal.name);
            let after_file =
                (log.signals.len() == 1 || ANONYMOUS.contains(&root)).then(|| format!("{}{rest}", stem(log)));
            signal.name = match (naming, &after_file) {
                (Naming::Given(name) | Naming::Mapped { name, .. }, _)
                    if log.signals.len() == 1 && !signal.variable.contains('.') =>
                {
                    name.clone()
                }
                (Naming::Mapped { name, variable }, _) => {
                    format!("{name}{}", signal.variable.trim_start_matches(variable.as_str()))
                }
                (Naming::Given(name), _) if ANONYMOUS.contains(&root) => format!("{name}{rest}"),
                (Naming::Given(name), _) => format!("{name}.{}", signal.name),
                (Naming::Own, Some(name)) if files_by_root.get(root).is_some_and(|&files| files > 1) => name.clone(),
                (Naming::Own, _) => signal.name.clone(),
            };
            if *naming == Naming::Own {
                signal.aliases.extend(after_file);
            } else {
                signal.aliases.clear();
            }
            named.push((signal, log));
        }
    }
    add_apart(&mut catalog, named)?;
    Ok(catalog)
}

/// Signals of several files that have one name, as a second time stamp has in each topic of a flight log, are named
/// after their files. The bare name then finds none of them.
fn add_apart(catalog: &mut Catalog, signals: Vec<(Signal, &Log)>) -> Result<()> {
    let mut namesakes: HashMap<String, Vec<&Log>> = HashMap::new();
    for (signal, log) in &signals {
        namesakes.entry(signal.name.clone()).or_default().push(log);
    }
    let clash = |name: &str, first: &str, second: &str| {
        Diagnostic::error(format!("two signals are named `{name}`: one in {first}, and one in {second}"))
            .help("if these are different runs, pass the files of one run only")
            .help(format!("to keep both, name a file yourself, as in `other={second}`"))
    };
    let are_all_twice = namesakes.values().all(|logs| logs.len() > 1);
    for (mut signal, log) in signals {
        let name = signal.name.clone();
        if let logs @ [first, second, ..] = &namesakes[&name][..] {
            let problem = clash(&name, &first.file, &second.file);
            if are_all_twice {
                return problem.into();
            }
            let is_stem_shared = logs.iter().filter(|other| stem(other) == stem(log)).count() > 1;
            signal.name = format!("{}.{name}", if is_stem_shared { log.file.clone() } else { stem(log) });
            catalog.refuse(name, problem.help(format!("or write `{}`", signal.name)));
        }
        let name = signal.name.clone();
        if let Err(earlier) = catalog.add(signal).map_err(Signal::clone) {
            return clash(&name, catalog.file_of(&earlier), &log.file).into();
        }
    }
    Ok(())
}
