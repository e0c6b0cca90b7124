//! Plain variables beside a time vector, in any nesting of structs and cells, and Structure With Time.

use std::collections::HashMap;

use apolom_diag::Result;
use apolom_trace::Timing;

use super::finder::SignalFinder;
use super::location::Location;
use crate::mat::array::Array;
use crate::mat::element::TimeAxis;
use crate::mat::objects::is_reference;
use crate::mat::table::TimeSource;
use crate::mat::value::{Fields, MatValue, field};

impl<'a> SignalFinder<'a> {
    pub fn visit_value(&mut self, location: &Location, value: &'a MatValue) -> Result<()> {
        self.budget.spend(location.depth)?;
        match value {
            MatValue::Numeric(array) if !is_reference(value) => self.untimed.push((location.clone(), array)),
            MatValue::Numeric(_) if self.objects.records(value).is_empty() => {
                self.skip(location, "an object whose data is missing")
            }
            MatValue::Numeric(_) | MatValue::Struct(_) => self.visit_records(location, value)?,
            MatValue::Cells(cells) => {
                for (cell, number) in cells.iter().zip(1..) {
                    self.visit_value(&location.cell(number), cell)?;
                }
            }
            MatValue::Other(what) => self.skip(location, what),
            MatValue::Text { .. } | MatValue::Empty => {}
        }
        Ok(())
    }

    fn visit_records(&mut self, location: &Location, value: &'a MatValue) -> Result<()> {
        let records = self.objects.records(value);
        if let [only] = records[..] {
            return self.visit_record(location, only);
        }
        for (record, number) in records.into_iter().zip(1..) {
            self.visit_record(&location.element(number), record)?;
        }
        Ok(())
    }

    /// The variables of a file, or the fields of a struct, any of which may be time for the others.
    pub fn visit_fields(&mut self, location: &Location, fields: &'a Fields) -> Result<()> {
        let (time_names, tables): (Vec<_>, Vec<_>) = self.add_time_vectors(location, fields).into_iter().unzip();
        for (name, value) in fields {
            if time_names.contains(&name) {
                continue;
            }
            let mut inner = location.field(name);
            if name == "signals"
                && let MatValue::Struct(signals) = value
                && signals.iter().all(|signal| field(signal, "values").is_some())
            {
                self.add_structure(location, fields, signals, &tables);
            } else if !tables.is_empty()
                && let Some((structure, signals)) = as_structure_without_time(value)
            {
                self.add_structure(&inner, structure, signals, &tables);
            } else if let Some(array) = value.array()
                && !is_reference(value)
            {
                // dSPACE ControlDesk keeps each signal's `Name` beside its `Data`.
                if name == "Data"
                    && self.options.hints.time.is_some()
                    && let Some(label) = text_field(fields, "Name")
                {
                    inner.add_label(&Location::default(), &label);
                }
                let is_top_level = location.depth == 0;
                let is_added = self.try_add_matrix_with_named_time(&inner, array)
                    || self.try_add_to_any(&inner, &tables, array, TimeAxis::First)
                    || (is_top_level && self.try_add_matrix_with_time(&inner, array)?);
                if !is_added {
                    self.untimed.push((inner, array));
                }
            } else {
                self.visit_value(&inner, value)?;
            }
        }
        Ok(())
    }

    /// The `signals` of a Structure With Time, over any of the `tables`.
    fn add_structure(&mut self, location: &Location, structure: &Fields, signals: &'a [Fields], tables: &[usize]) {
        let is_only_signal = signals.len() == 1;
        for (signal, number) in signals.iter().zip(1..) {
            let Some(array) = field(signal, "values").and_then(MatValue::array) else { continue };
            let mut inner = location.field("signals").element(number);
            inner.variable += ".values";
            if let Some(block_path) = text_field(signal, "blockName") {
                inner.add_block_label(location, &block_path);
            } else if is_only_signal && let Some(block_path) = text_field(structure, "blockName") {
                inner.add_block_label(location, &block_path);
            }
            if is_only_signal {
                inner.names.splice(0..0, location.names.iter().cloned());
            }
            if let Some(label) = text_field(signal, "label") {
                inner.add_label(location, &label);
            }
            let likeliest = if array.dims.len() > 2 { TimeAxis::Last } else { TimeAxis::First };
            if !self.try_add_to_any(&inner, tables, array, likeliest) {
                self.untimed.push((inner, array));
            }
        }
    }

    /// Adds the arrays that have no time beside them. They take the time that the user named, wherever in the file it
    /// is. If none was named, they get numbered rows, but only if the file has no timed signal or the user asked for
    /// that.
    pub fn add_untimed_arrays(&mut self) {
        let named_tables = self.tables_over_named_time.clone();
        let mut left_over = Vec::new();
        for (location, array) in std::mem::take(&mut self.untimed) {
            let is_added = array.count() > 1 && self.try_add_to_any(&location, &named_tables, array, TimeAxis::First);
            if !is_added && array.count() > 0 {
                left_over.push((location, array));
            }
        }
        let has_timed_signals = !self.log.signals.is_empty() && !self.options.hints.numbers_rows();
        if named_tables.is_empty() && !has_timed_signals {
            self.add_with_numbered_rows(left_over);
            return;
        }
        for (location, array) in left_over {
            if array.count() > 1 {
                self.skip(&location, "no time vector has its length");
            }
        }
    }

    /// Adds the arrays with row numbers for time. Arrays of one length share a table.
    fn add_with_numbered_rows(&mut self, arrays: Vec<(Location, &Array)>) {
        let row_numbers = TimeSource::Uniform { start: 0.0, step: 1.0 };
        let mut tables_by_length = HashMap::new();
        for (location, array) in arrays {
            let rows = if array.is_vector() && !location.is_values_field() { array.count() } else { array.dims[0] };
            let table =
                *tables_by_length.entry(rows).or_insert_with(|| self.add_table(&location.variable, rows, row_numbers));
            self.tables[table].info.timing = Timing::Rows;
            self.try_add_signal(&location, table, array, TimeAxis::First);
        }
    }
}

/// The fields and the `signals` of a Structure whose `time` is empty.
fn as_structure_without_time(value: &MatValue) -> Option<(&Fields, &[Fields])> {
    let MatValue::Struct(elements) = value else { return None };
    let [structure] = &elements[..] else { return None };
    let MatValue::Struct(signals) = field(structure, "signals")? else { return None };
    field(structure, "time")?.is_empty().then_some((structure, signals))
}

fn text_field(fields: &Fields, name: &str) -> Option<String> {
    field(fields, name)?.text().filter(|text| !text.is_empty())
}
