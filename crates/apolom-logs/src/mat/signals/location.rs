//! Where a value is in a file, and what a signal there may be called.

use apolom_trace::Signal;

/// So many of a parent's names are handed down to its fields.
const NAMES_INHERITED: usize = 4;

#[derive(Clone, Default)]
pub struct Location {
    /// The value's place as MATLAB would write it, such as `out.signals(2).values`.
    pub variable: String,
    /// What a signal here may be called, best first.
    pub names: Vec<String>,
    pub depth: usize,
}

impl Location {
    pub fn field(&self, name: &str) -> Self {
        let join = |parent: &String| format!("{parent}.{name}");
        let variable = if self.variable.is_empty() { name.into() } else { join(&self.variable) };
        let mut names: Vec<_> = self.names.iter().take(NAMES_INHERITED).map(join).collect();
        names.push(name.into());
        // Generated code logs `x` as `rt_x` or `x_rt`, so `x` is a name for it too.
        if let Some(unmarked) = name.strip_prefix("rt_").or(name.strip_suffix("_rt")) {
            names.push(unmarked.into());
        }
        Self { variable, names, depth: self.depth + 1 }
    }

    /// `{2}`, counted from 1.
    pub fn cell(&self, number: usize) -> Self {
        self.with_suffix(&format!("{{{number}}}"))
    }

    /// `(2)`, counted from 1.
    pub fn element(&self, number: usize) -> Self {
        self.with_suffix(&format!("({number})"))
    }

    fn with_suffix(&self, suffix: &str) -> Self {
        let names = self.names.iter().map(|name| format!("{name}{suffix}")).collect();
        Self { variable: format!("{}{suffix}", self.variable), names, depth: self.depth + 1 }
    }

    /// Whether the value is a field called `values`, as in a Structure With Time. Each row of such an array is a
    /// sample.
    pub fn is_values_field(&self) -> bool {
        self.variable.ends_with(".values")
    }

    /// Makes a label from the file the best name, and `parent.label` the second best.
    pub fn add_label(&mut self, parent: &Self, label: &str) {
        let label = label.trim_matches(['<', '>']).replace('\n', " ");
        if label.is_empty() {
            return;
        }
        if let Some(parent_name) = parent.names.first() {
            self.names.insert(0, format!("{parent_name}.{label}"));
        }
        self.names.insert(0, label);
    }

    /// Takes the name of the block at the end of a path as a label.
    pub fn add_block_label(&mut self, parent: &Self, block_path: &str) {
        let block = block_path.rsplit_once('/').map_or(block_path, |(_, block)| block);
        self.add_label(parent, block);
    }

    pub fn signal(&self, table: usize, columns: Vec<usize>) -> Signal {
        Signal { aliases: self.names.clone(), variable: self.variable.clone(), table, columns, ..Signal::default() }
    }
}
