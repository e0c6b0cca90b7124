//! Which columns of which tables a run reads, and where each input then is.

use std::collections::BTreeMap;

use apolom_spec::Program;

/// The table and the column that hold an input of the program.
#[derive(Debug, Clone, Copy)]
pub struct Binding {
    pub table: usize,
    pub column: usize,
}

/// The columns that are read of one table, by index. The value is the signal's name if the column may hold only the
/// labels of enumerations, and otherwise `None`.
pub type TableColumns = BTreeMap<usize, Option<String>>;

/// The columns to read, by table. Each table gets one reader, and the readers are numbered in this order.
pub type Columns = BTreeMap<usize, TableColumns>;

/// A reader, and the inputs that a group takes from it.
pub struct Source {
    pub reader: usize,
    pub inputs: Vec<SourceInput>,
}

pub struct SourceInput {
    pub input: usize,
    /// The input's column in the reader's blocks.
    pub column: usize,
}

pub fn columns_to_read(program: &Program, bindings: &[Binding], table_count: usize) -> Columns {
    let mut columns = Columns::new();
    for &input in program.requirements.iter().flat_map(|requirement| &requirement.inputs) {
        let Binding { table, column } = bindings[input];
        let signal = &program.inputs[input].0.signal;
        let name = columns.entry(table).or_default().entry(column).or_default();
        if program.enumerated.contains(signal) {
            *name = Some(signal.clone());
        }
    }
    // A requirement without inputs takes its instants from all the tables.
    if program.requirements.iter().any(|requirement| requirement.inputs.is_empty()) {
        for table in 0..table_count {
            columns.entry(table).or_default();
        }
    }
    columns
}

/// The readers that serve these inputs, or all if there are no inputs.
pub fn sources_of(inputs: &[usize], bindings: &[Binding], columns: &Columns) -> Vec<Source> {
    let mut sources = Vec::new();
    for (reader, (&table, table_columns)) in columns.iter().enumerate() {
        let read: Vec<_> = table_columns.keys().copied().collect();
        let place_in_blocks = |input: usize| read.partition_point(|&column| column < bindings[input].column);
        let served: Vec<_> = inputs
            .iter()
            .filter(|&&input| bindings[input].table == table)
            .map(|&input| SourceInput { input, column: place_in_blocks(input) })
            .collect();
        if !served.is_empty() || inputs.is_empty() {
            sources.push(Source { reader, inputs: served });
        }
    }
    sources
}
