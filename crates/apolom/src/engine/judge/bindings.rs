//! Where each input of a program is in the logs.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use apolom_diag::Result;
use apolom_oracle::Binding;
use apolom_spec::{Program, Requirement};
use apolom_trace::{EmptyTable, Table, TableInfo};

use crate::run_logs::RunLogs;

pub struct Bindings {
    /// The tables of the logs, and an empty one for each signal that has no columns.
    pub tables: Vec<Arc<dyn Table>>,
    /// The table and column of each input of the program.
    pub places: Vec<Binding>,
}

impl Bindings {
    pub fn new(program: &Program, logs: &RunLogs) -> Result<Self> {
        let mut tables = logs.catalog.tables.clone();
        let mut found = HashMap::new();
        let mut places = Vec::new();
        for (input, _) in &program.inputs {
            let name = input.signal.as_str();
            if !found.contains_key(name) {
                found.insert(name, locate(name, logs, &mut tables)?);
            }
            let SignalPlace { table, columns } = &found[name];
            places.push(Binding { table: *table, column: columns[input.element] });
        }
        Ok(Self { tables, places })
    }

    pub fn table_of(&self, input: usize) -> &TableInfo {
        self.tables[self.places[input].table].info()
    }

    /// The tables whose stamps are a requirement's instants. A requirement that reads no signal uses all tables.
    pub fn tables_of(&self, requirement: &Requirement) -> BTreeSet<usize> {
        if requirement.inputs.is_empty() {
            return (0..self.tables.len()).collect();
        }
        requirement.inputs.iter().map(|&input| self.places[input].table).collect()
    }

    pub fn is_untimed(&self, requirement: &Requirement) -> bool {
        self.tables_of(requirement).into_iter().any(|table| !self.tables[table].info().is_timed())
    }
}

struct SignalPlace {
    table: usize,
    /// The column of each element.
    columns: Vec<usize>,
}

/// Finds a signal's table and columns. A signal that has no columns gets an empty table, which is added to `tables`.
fn locate(name: &str, logs: &RunLogs, tables: &mut Vec<Arc<dyn Table>>) -> Result<SignalPlace> {
    if logs.never_ran(name) {
        return Ok(add_empty_table(&logs.logs[0].file, tables));
    }
    let signal = logs.catalog.find(name)?;
    if signal.columns.is_empty() {
        return Ok(add_empty_table(logs.catalog.file_of(&signal), tables));
    }
    Ok(SignalPlace { table: signal.table, columns: signal.columns })
}

fn add_empty_table(file: &str, tables: &mut Vec<Arc<dyn Table>>) -> SignalPlace {
    tables.push(Arc::new(EmptyTable::new(file)));
    SignalPlace { table: tables.len() - 1, columns: vec![0] }
}
