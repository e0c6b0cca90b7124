//! MATLAB's `timetable`: row times, and a named array for each variable.

use super::finder::SignalFinder;
use super::location::Location;
use crate::mat::element::TimeAxis;
use crate::mat::objects::Record;
use crate::mat::table::TimeSource;
use crate::mat::value::MatValue;
use crate::stamps::in_seconds;

const MILLISECOND: f64 = 1e-3;

impl<'a> SignalFinder<'a> {
    pub fn add_timetable(&mut self, location: &Location, timetable: Record<'a>) {
        let cells = |path| match self.get(timetable, path) {
            Some(MatValue::Cells(cells)) => &cells[..],
            _ => &[],
        };
        let [variables, names, units] = ["data", "varNames", "varUnits"].map(cells);
        if variables.is_empty() {
            return;
        }
        let Some(table) = self.add_table_for_row_times(&location.variable, timetable) else {
            return self
                .skip(location, "a timetable whose steps are calendar days or months, or whose times are missing");
        };
        for (index, (values, name)) in variables.iter().zip(names).enumerate() {
            let mut inner = location.field(&name.text().unwrap_or_default());
            // Simulink logs a signal as a timetable with the one variable `Data`.
            if variables.len() == 1 && inner.variable.ends_with(".Data") {
                inner.names.splice(0..0, location.names.iter().cloned());
            }
            let count = self.log.signals.len();
            match self.plain_array(values) {
                Some(array) if self.try_add_signal(&inner, table, array, TimeAxis::First) => {}
                _ if values.is_empty() => self.log.signals.push(inner.signal(table, Vec::new())),
                _ => self.skip(&inner, "a variable of a timetable that holds no plain numbers"),
            }
            if let Some(signal) = self.log.signals.get_mut(count) {
                signal.unit = units.get(index).and_then(MatValue::text).filter(|unit| !unit.is_empty());
            }
        }
    }

    /// Durations count as they are, and dates from the first row.
    fn add_table_for_row_times(&mut self, name: &str, timetable: Record<'a>) -> Option<usize> {
        let rows = self.number(timetable, "numRows")? as u64;
        if rows == 0 {
            return Some(self.add_empty_table(name));
        }
        let dates = self.get(timetable, "rowTimes.data");
        if let Some(listed) = self.get(timetable, "rowTimes.millis").or(dates) {
            let stamps = listed.array().filter(|stamps| stamps.count() == rows)?;
            let table = self.add_table_over(name, stamps);
            self.tables[table].seconds_per_unit = MILLISECOND;
            if dates.is_some() {
                self.tables[table].count_from_first_row().ok()?;
            }
            return Some(table);
        }
        let first_date = self.number(timetable, "rowTimes.origin.data");
        let start = if first_date.is_some() { 0.0 } else { self.number(timetable, "rowTimes.origin.millis")? };
        let step = self.number(timetable, "rowTimes.stepSize.millis")?;
        let table = self.add_table(name, rows, TimeSource::Uniform { start, step });
        self.tables[table].seconds_per_unit = MILLISECOND;
        self.tables[table].first_date = first_date.map(|date| in_seconds(date, MILLISECOND));
        Some(table)
    }
}
