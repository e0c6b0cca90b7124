//! Simulink's logging objects: timeseries, Dataset and SimulationOutput.

use apolom_diag::Result;

use super::array::Along;
use super::layouts::{Finder, Spot, is_empty, signal_at};
use super::objects::Record;
use super::table::Time;
use super::value::Value;

pub(super) fn seconds_per(unit: &str) -> Option<f64> {
    let units = [
        ("nano", 1e-9),
        ("micro", 1e-6),
        ("milli", 1e-3),
        ("sec", 1.0),
        ("min", 60.0),
        ("hour", 3600.0),
        ("day", 86_400.0),
        ("week", 604_800.0),
    ];
    units.into_iter().find(|(start, _)| unit.starts_with(start)).map(|(_, seconds)| seconds)
}

impl<'a> Finder<'a> {
    /// A part that is there and not empty.
    pub fn get(&self, record: Record<'a>, path: &str) -> Option<&'a Value> {
        self.objects.lookup(record, path).filter(|value| !is_empty(value))
    }

    pub fn text(&self, record: Record<'a>, path: &str) -> Option<String> {
        self.get(record, path)?.text().filter(|text| !text.is_empty())
    }

    pub fn number(&self, record: Record<'a>, path: &str) -> Option<f64> {
        self.get(record, path)?.number()
    }

    pub fn record(&mut self, spot: &Spot, record: Record<'a>) -> Result<()> {
        self.budget.spend(spot.depth)?;
        let class = record.class();
        match (record, self.text(record, "ElementType").as_deref()) {
            (Record::Fields(_), Some("timeseries" | "timetable")) => self.streamed(spot, record)?,
            (Record::Fields(_), None) if self.get(record, "SignalAttributes.ClassName").is_some() => {
                self.streamed(spot, record)?
            }
            (Record::Fields(_), Some(_)) if self.get(record, "Values").is_some() => self.element(spot, record)?,
            (Record::Fields(fields), _) => self.fields(spot, fields)?,
            _ if matches!(class, "timeseries" | "Simulink.Timeseries") => self.timeseries(spot, record),
            _ if class == "Simulink.SimulationData.Dataset" || class.ends_with("DatasetStorage") => {
                self.dataset(spot, record)?
            }
            _ if class.starts_with("Simulink.SimulationData.") && self.get(record, "Values").is_some() => {
                self.element(spot, record)?
            }
            _ => match self.get(record, "Data").filter(|_| class == "Simulink.SimulationOutput") {
                Some(data) => self.value(spot, data)?,
                None => self.skip(spot, format!("a {class}")),
            },
        }
        Ok(())
    }

    fn element(&mut self, spot: &Spot, record: Record<'a>) -> Result<()> {
        let inner =
            Spot { variable: format!("{}.Values", spot.variable), names: spot.names.clone(), depth: spot.depth + 1 };
        self.get(record, "Values").map_or(Ok(()), |values| self.value(&inner, values))
    }

    fn dataset(&mut self, spot: &Spot, record: Record<'a>) -> Result<()> {
        let places = ["Storage.Elements", "Storage_.Elements", "Storage_.ElementCache", "Elements"];
        let elements: Vec<_> = match places.into_iter().find_map(|path| self.get(record, path)) {
            Some(Value::Cells(cells)) => cells.iter().map(|cell| (self.objects.records(cell), Some(cell))).collect(),
            Some(array) => self.objects.records(array).into_iter().map(|record| (vec![record], None)).collect(),
            None => Vec::new(),
        };
        if elements.is_empty() {
            self.skip(spot, "a Dataset with no elements in this file");
        }
        for ((records, cell), number) in elements.into_iter().zip(1..) {
            let mut inner = spot.item(&format!("{{{number}}}"));
            if let [only] = records[..] {
                let block = ["BlockPath.path", "BlockPath.Path", "BlockPath"]
                    .into_iter()
                    .find_map(|path| self.text(only, path));
                inner = inner.labelled(spot, block.and_then(|path| Some(path.rsplit('/').next()?.to_owned())));
                for label in ["PropagatedName", "Values.Name", "Name"] {
                    inner = inner.labelled(spot, self.text(only, label).filter(|name| name != "unnamed"));
                }
                self.record(&inner, only)?;
            } else if let Some(cell) = cell {
                self.value(&inner, cell)?;
            }
        }
        Ok(())
    }

    fn timeseries(&mut self, spot: &Spot, record: Record<'a>) {
        let mut spot = spot.clone();
        spot.names.extend(self.text(record, "Name").filter(|name| name != "unnamed"));
        // To File leaves the ordinary properties empty, and keeps its samples in a storage object with time last.
        let streamed = self.objects.lookup(record, "Storage_.Data").and_then(Value::array);
        let stored = self.get(record, "Data_");
        let (start, step) = (self.number(record, "TimeInfo.Start_"), self.number(record, "TimeInfo.Increment_"));
        let length = self.number(record, "TimeInfo.Length").unwrap_or(0.0) as u64;
        let table = match (self.get(record, "TimeInfo.Time_").and_then(Value::array), start, step) {
            (Some(time), ..) => self.table_over(&spot.variable, time),
            (None, Some(start), step) if length > 0 && (length == 1 || step.is_some()) => self.table(
                &spot.variable,
                length,
                Time::Uniform { start, step: step.filter(|step| step.is_finite()).unwrap_or(0.0) },
            ),
            _ => self.table(&spot.variable, 0, Time::Uniform { start: 0.0, step: 0.0 }),
        };
        self.tables[table].seconds_per_unit =
            self.text(record, "TimeInfo.Units").and_then(|unit| seconds_per(&unit)).unwrap_or(1.0);
        let flag = if stored.is_some() { "IsTimeFirst_" } else { "Storage_.IsTimeStorageFirst" };
        let is_time_first = self.number(record, flag).map_or(stored.is_some(), |flag| flag != 0.0);
        let is_added = match stored
            .map_or(streamed, |stored| stored.array().filter(|_| self.objects.records(stored).is_empty()))
        {
            Some(data) => self.signal(
                &spot,
                table,
                data,
                if is_time_first && data.dims.len() == 2 { Along::First } else { Along::Last },
            ),
            None if stored.is_some() => {
                return self.skip(&spot, "a timeseries of enumerations, fixed-point numbers or other objects");
            }
            None if self.tables[table].rows() == 0 => {
                self.log.signals.push(signal_at(&spot, table, Vec::new()));
                true
            }
            None => false,
        };
        if !is_added {
            self.skip(&spot, "a timeseries whose data and time differ in length");
        }
    }
}
