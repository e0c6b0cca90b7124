//! A group's channels as the signals of one table.

use std::collections::HashSet;
use std::sync::Arc;

use apolom_trace::{Signal, TableInfo, Timing};

use super::channels::{Channel, Coding, Contents};
use super::records::GroupRecords;
use crate::csv::seconds_per;
use crate::records::{Column, Conversion, Field, Kind, Meaning, RecordTable, Validity};
use crate::{Log, Note};

pub struct Group {
    /// Counted from 0 through the file.
    pub number: usize,
    pub records: GroupRecords,
    pub rows: u64,
    pub channels: Vec<Channel>,
}

/// What a channel's name is followed by in the name of a signal, and what that signal holds.
fn views_of(coding: Coding) -> Vec<(&'static str, Meaning)> {
    let conversion = match coding {
        Coding::Text(encoding) => return vec![("", Meaning::Text(encoding))],
        Coding::Numbers(conversion) => Arc::new(conversion),
    };
    let raw = (".raw", Meaning::Number(Arc::new(Conversion::Identity)));
    match (conversion.gives_numbers(), conversion.gives_text()) {
        (true, false) => vec![("", Meaning::Number(conversion))],
        (true, true) => vec![("", Meaning::Number(conversion.clone())), (".text", Meaning::Label(conversion)), raw],
        (false, _) => vec![("", Meaning::Label(conversion)), raw],
    }
}

impl Group {
    pub fn add_to(mut self, log: &mut Log) {
        let group_name = format!("group{}", self.number);
        let mut table = self.table(&group_name, log);
        let mut variables = HashSet::new();
        for (index, Channel { name, unit, contents, .. }) in self.channels.into_iter().enumerate() {
            let Contents { shape, elements, coding } = match contents {
                Ok(contents) => contents,
                Err(cause) => {
                    log.notes.push(Note { text: format!("skipped `{name}`: {cause}"), skipped: Some(name) });
                    continue;
                }
            };
            for (suffix, meaning) in views_of(coding) {
                let mut variable = format!("{group_name}.{name}{suffix}");
                if !variables.insert(variable.clone()) {
                    variable += &format!(" (channel {index})");
                }
                let first_column = table.columns.len();
                table.columns.extend(Contents::columns(&elements, &meaning));
                log.signals.push(Signal {
                    aliases: vec![format!("{name}{suffix}")],
                    variable,
                    table: log.tables.len(),
                    columns: (first_column..table.columns.len()).collect(),
                    shape: shape.clone(),
                    is_text: !matches!(meaning, Meaning::Number(_)),
                    unit: Some(unit.clone()).filter(|unit| !unit.is_empty() && suffix.is_empty()),
                    ..Signal::default()
                });
            }
        }
        log.tables.push(Arc::new(table));
    }

    /// A table with no columns yet. It takes the time out of the channels.
    fn table(&mut self, group_name: &str, log: &mut Log) -> RecordTable {
        let time_channel = self.channels.iter().position(|channel| channel.is_time && channel.contents.is_ok());
        let stamps = time_channel.map(|index| self.channels.remove(index)).and_then(|channel| {
            Some((
                format!("{group_name}.{}", channel.name),
                channel.contents.ok()?.into_stamps(seconds_per(&channel.unit))?,
            ))
        });
        let timing = if stamps.is_some() { Timing::Seconds } else { Timing::Rows };
        if stamps.is_none() && self.rows > 0 {
            log.notes.push(format!("`{group_name}` has no time that can be read, so its rows are numbered").into());
        }
        let row_numbers = Column {
            field: Field::of_bytes(Kind::Index, 0, 0),
            meaning: Meaning::Number(Arc::new(Conversion::Identity)),
            validity: Validity::Always,
        };
        let (name, time) = stamps.unwrap_or((group_name.into(), row_numbers));
        let rows = Some(self.rows);
        RecordTable {
            info: TableInfo { file: log.file.clone(), name, rows, timing, can_grow: false, is_read_once: false },
            record_bytes: self.records.record_bytes,
            source: Box::new(self.records.clone()),
            time,
            columns: Vec::new(),
            warnings: Vec::new(),
            has_invalid: Arc::default(),
        }
    }
}
