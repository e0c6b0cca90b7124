//! Simulink's logging objects: timeseries, Dataset and SimulationOutput.

use apolom_diag::Result;

use super::finder::SignalFinder;
use super::location::Location;
use crate::mat::element::TimeAxis;
use crate::mat::objects::Record;
use crate::mat::table::TimeSource;
use crate::mat::value::{Fields, MatValue};

/// Releases differ in where they keep the elements of a Dataset, and the block of each.
const ELEMENTS_PATHS: [&str; 4] = ["Storage.Elements", "Storage_.Elements", "Storage_.ElementCache", "Elements"];
const BLOCK_PATHS: [&str; 3] = ["BlockPath.path", "BlockPath.Path", "BlockPath"];
/// The properties that may name an element. The best comes last, since each label outranks those added before it.
const LABEL_PATHS: [&str; 3] = ["PropagatedName", "Values.Name", "Name"];

impl<'a> SignalFinder<'a> {
    pub fn visit_record(&mut self, location: &Location, record: Record<'a>) -> Result<()> {
        self.budget.spend(location.depth)?;
        match record {
            Record::Fields(fields) => self.visit_struct(location, fields),
            Record::Object(..) => self.visit_object(location, record),
        }
    }

    /// In v7.3, structs stand for the elements of a Dataset.
    fn visit_struct(&mut self, location: &Location, fields: &'a Fields) -> Result<()> {
        let record = Record::Fields(fields);
        match self.text(record, "ElementType").as_deref() {
            Some("timeseries" | "timetable") => self.add_v73_timeseries(location, record),
            None if self.has(record, "SignalAttributes.ClassName") => self.add_v73_timeseries(location, record),
            Some(_) if let Some(values) = self.get(record, "Values") => self.visit_logged_values(location, values),
            _ => self.visit_fields(location, fields),
        }
    }

    fn visit_object(&mut self, location: &Location, object: Record<'a>) -> Result<()> {
        let class = object.class();
        if matches!(class, "timeseries" | "Simulink.Timeseries") {
            self.add_timeseries(location, object);
        } else if class == "timetable" {
            self.add_timetable(location, object);
        } else if class == "Simulink.SimulationData.Dataset" || class.ends_with("DatasetStorage") {
            self.visit_dataset(location, object)?;
        } else if class.starts_with("Simulink.SimulationData.")
            && let Some(values) = self.get(object, "Values")
        {
            self.visit_logged_values(location, values)?;
        } else if class == "Simulink.SimulationOutput"
            && let Some(data) = self.get(object, "Data")
        {
            self.visit_value(location, data)?;
        } else {
            self.skip(location, format!("a {class}"));
        }
        Ok(())
    }

    /// The `Values` of an element of a Dataset, which go by the element's names.
    fn visit_logged_values(&mut self, element: &Location, values: &'a MatValue) -> Result<()> {
        let variable = format!("{}.Values", element.variable);
        self.visit_value(&Location { variable, names: element.names.clone(), depth: element.depth + 1 }, values)
    }

    fn visit_dataset(&mut self, location: &Location, dataset: Record<'a>) -> Result<()> {
        let elements = ELEMENTS_PATHS.into_iter().find_map(|path| self.get(dataset, path));
        if let Some(MatValue::Cells(cells)) = elements
            && !cells.is_empty()
        {
            for (cell, number) in cells.iter().zip(1..) {
                match self.objects.records(cell)[..] {
                    [element] => self.visit_dataset_element(location, number, element)?,
                    _ => self.visit_value(&location.cell(number), cell)?,
                }
            }
            return Ok(());
        }
        let records = elements.map(|elements| self.objects.records(elements)).unwrap_or_default();
        if records.is_empty() {
            self.skip(location, "a Dataset with no elements in this file");
        }
        for (element, number) in records.into_iter().zip(1..) {
            self.visit_dataset_element(location, number, element)?;
        }
        Ok(())
    }

    fn visit_dataset_element(&mut self, dataset: &Location, number: usize, element: Record<'a>) -> Result<()> {
        let mut location = dataset.cell(number);
        if let Some(block_path) = BLOCK_PATHS.into_iter().find_map(|path| self.text(element, path)) {
            location.add_block_label(dataset, &block_path);
        }
        for path in LABEL_PATHS {
            if let Some(label) = self.given_name(element, path) {
                location.add_label(dataset, &label);
            }
        }
        self.visit_record(&location, element)
    }

    /// The name at `path`, unless it is MATLAB's default, `unnamed`.
    fn given_name(&self, record: Record<'a>, path: &str) -> Option<String> {
        self.text(record, path).filter(|name| name != "unnamed")
    }

    fn add_timeseries(&mut self, location: &Location, timeseries: Record<'a>) {
        const LENGTHS_DIFFER: &str = "a timeseries whose data and time differ in length";
        let mut location = location.clone();
        location.names.extend(self.given_name(timeseries, "Name"));
        let table = self.add_table_for_timeseries(&location.variable, timeseries);
        self.tables[table].seconds_per_unit = self.seconds_per_unit(timeseries, "TimeInfo.Units");

        let flag = |path: &str| self.number(timeseries, path).map(|flag| flag != 0.0);
        let (samples, is_time_first) = if let Some(data) = self.get(timeseries, "Data_") {
            let Some(samples) = self.plain_array(data) else {
                self.skip(&location, "a timeseries of enumerations, fixed-point numbers or other objects");
                return;
            };
            (samples, flag("IsTimeFirst_").unwrap_or(true))
        } else if let Some(samples) = self.objects.lookup(timeseries, "Storage_.Data").and_then(MatValue::array) {
            // To File leaves the ordinary properties empty, and keeps its samples in a storage object with time last.
            (samples, flag("Storage_.IsTimeStorageFirst").unwrap_or(false))
        } else {
            if self.tables[table].rows() == 0 {
                self.log.signals.push(location.signal(table, Vec::new()));
            } else {
                self.skip(&location, LENGTHS_DIFFER);
            }
            return;
        };
        let likeliest = if is_time_first && samples.dims.len() == 2 { TimeAxis::First } else { TimeAxis::Last };
        if !self.try_add_signal(&location, table, samples, likeliest) {
            self.skip(&location, LENGTHS_DIFFER);
        }
    }

    fn add_table_for_timeseries(&mut self, name: &str, timeseries: Record<'a>) -> usize {
        if let Some(stamps) = self.get(timeseries, "TimeInfo.Time_").and_then(MatValue::array) {
            return self.add_table_over(name, stamps);
        }
        let length = self.number(timeseries, "TimeInfo.Length").unwrap_or(0.0) as u64;
        let step = self.number(timeseries, "TimeInfo.Increment_");
        if let Some(start) = self.number(timeseries, "TimeInfo.Start_")
            && (length == 1 || (length > 1 && step.is_some()))
        {
            let step = step.filter(|step| step.is_finite()).unwrap_or(0.0);
            return self.add_table(name, length, TimeSource::Uniform { start, step });
        }
        self.add_empty_table(name)
    }
}
