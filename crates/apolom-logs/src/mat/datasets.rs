//! Simulink's logging objects: timeseries, Dataset and SimulationOutput, in memory or as sample streams.

use apolom_diag::Result;

use super::array::{Along, Array, Element, Numbers, Scalar};
use super::bytes::Bytes;
use super::layouts::{Finder, Spot, is_empty, signal_at};
use super::objects::Record;
use super::table::Time;
use super::value::Value;

/// Raw little-endian samples, which a Dataset in v7.3 refers to by number.
pub struct SampleStream {
    pub bytes: Bytes,
    pub length: u64,
    pub sample_size: u64,
}

fn seconds_per(unit: &str) -> Option<f64> {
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

fn scalar_of(class: &str) -> Option<Scalar> {
    use Scalar::*;
    let classes = [
        ("double", F64),
        ("single", F32),
        ("logical", U8),
        ("boolean", U8),
        ("int8", I8),
        ("uint8", U8),
        ("int16", I16),
        ("uint16", U16),
        ("int32", I32),
        ("uint32", U32),
        ("int64", I64),
        ("uint64", U64),
    ];
    classes.into_iter().find(|(name, _)| *name == class).map(|(_, scalar)| scalar)
}

impl<'a> Finder<'a> {
    /// A part that is there and not empty.
    fn get(&self, record: Record<'a>, path: &str) -> Option<&'a Value> {
        self.objects.lookup(record, path).filter(|value| !is_empty(value))
    }

    fn text(&self, record: Record<'a>, path: &str) -> Option<String> {
        self.get(record, path)?.text().filter(|text| !text.is_empty())
    }

    fn number(&self, record: Record<'a>, path: &str) -> Option<f64> {
        self.get(record, path)?.number()
    }

    pub fn record(&mut self, spot: &Spot, record: Record<'a>) -> Result<()> {
        self.budget.spend(spot.depth)?;
        let class = record.class();
        match (record, self.text(record, "ElementType").as_deref()) {
            (Record::Fields(_), Some("timeseries")) => self.streamed(spot, record)?,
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

    fn stream(&self, record: Record<'a>, path: &str) -> Option<&'a SampleStream> {
        self.contents.streams.get(&(self.number(record, path)? as u64))
    }

    /// A timeseries whose samples are in a stream.
    fn streamed(&mut self, spot: &Spot, record: Record<'a>) -> Result<()> {
        let class = self.text(record, "SignalAttributes.ClassName").unwrap_or("double".into());
        let (Some(data), Some(scalar)) = (self.stream(record, "DataR2"), scalar_of(&class)) else {
            self.skip(spot, format!("a timeseries of {class} whose samples cannot be read"));
            return Ok(());
        };
        let complexity = self.get(record, "SignalAttributes.Complexity");
        let is_complex =
            complexity.is_some_and(|value| value.number() == Some(1.0) || value.text().as_deref() == Some("complex"));
        let element = Element { scalar, big_endian: false };
        let stride = element.size() * (1 + usize::from(is_complex));
        let declared =
            self.get(record, "SignalAttributes.Dimension").map(Value::numbers).filter(|dims| !dims.is_empty());
        let mut dims = declared
            .map_or(vec![data.sample_size / stride as u64], |dims| dims.iter().map(|&length| length as u64).collect());
        let is_whole = super::array::count_of(&dims).saturating_mul(stride as u64) == data.sample_size;
        dims.push(data.length);
        let part = |offset: usize| Numbers { stride, offset, ..Numbers::flat(element, data.bytes.clone()) };
        let table = match (
            &self.get(record, "CompressedTime").map(Value::numbers).unwrap_or_default()[..],
            self.stream(record, "TimeR2"),
        ) {
            (&[start, step, count], _) => Some(self.table(&spot.variable, count as u64, Time::Uniform { start, step })),
            (_, Some(time)) => {
                let stamps = Numbers::flat(Element { scalar: Scalar::F64, big_endian: false }, time.bytes.clone());
                Some(self.table_over(&spot.variable, &Array::new(vec![time.length], stamps, None)?))
            }
            _ => None,
        };
        match table.filter(|&table| is_whole && self.tables[table].rows() == data.length) {
            Some(table) => {
                _ = self.signal(
                    spot,
                    table,
                    &Array::new(dims, part(0), is_complex.then(|| part(element.size())))?,
                    Along::Last,
                )
            }
            None => self.skip(spot, "a timeseries whose samples do not fit its size or its time"),
        }
        Ok(())
    }
}
