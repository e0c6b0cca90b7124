//! PX4's flight logs. Each instance of a topic is a table with its own time.

mod formats;
mod messages;
mod samples;
mod survey;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use apolom_diag::Result;
use apolom_trace::{Signal, TableInfo, Timing};

use crate::records::{Column, Conversion, Field, Meaning, RecordTable, Validity, element_offsets};
use crate::{Log, Note, Options, unreadable};
use samples::TopicSamples;
use survey::{Survey, Topic};

/// A stamp this many microseconds after the last samples of the file cannot be true.
const STRAY_AFTER: u64 = 10_000_000;

pub fn fits(head: &[u8]) -> bool {
    head.starts_with(b"ULog\x01\x12\x35")
}

pub fn read(path: &Path, file: File, _head: &[u8], options: &Options) -> Result<Log> {
    let survey = Survey::of(path, file.metadata().map_err(unreadable)?.len())?;
    let mut log = Log { unfinished: survey.unfinished.clone(), ..Log::with_own_time(path, &options.hints) };
    let mut warnings = Vec::new();
    if survey.dropped_milliseconds > 0 {
        warnings
            .push(format!("the logger dropped {} ms of samples, in which values hold", survey.dropped_milliseconds));
    }
    if survey.lacks_closing_counters && survey.unfinished.is_none() {
        warnings.push("the logger did not close this log, so the flight may have gone on after its end".into());
    }
    for topic in survey.topics.iter().filter(|topic| topic.rows > 0) {
        let is_alone =
            survey.topics.iter().all(|other| other.rows == 0 || other.id == topic.id || other.name != topic.name);
        match why_untimely(topic, survey.end()) {
            Some(cause) => {
                let name = if is_alone { topic.name.clone() } else { topic.full_name() };
                log.notes.push(Note { text: format!("skipped `{name}`: {cause}"), skipped: Some(name) });
            }
            None => add_topic(&mut log, path, topic, is_alone, warnings.clone()),
        }
    }
    Ok(log)
}

fn seconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1e6
}

fn why_untimely(topic: &Topic, end: u64) -> Option<String> {
    if let Some([stamp, before]) = topic.backwards {
        return Some(format!("its time runs backwards, from {} s to {} s", seconds(before), seconds(stamp)));
    }
    (end > 0 && topic.latest > end.saturating_add(STRAY_AFTER))
        .then(|| format!("it has a stamp of {} s, in a log that ends at {} s", seconds(topic.latest), seconds(end)))
}

impl Topic {
    fn full_name(&self) -> String {
        format!("{}_{}", self.name, self.instance)
    }
}

/// `is_alone` says that the topic has no other instance.
fn add_topic(log: &mut Log, path: &Path, topic: &Topic, is_alone: bool, mut warnings: Vec<String>) {
    let full_name = topic.full_name();
    let column = |field, meaning| Column { field, meaning, validity: Validity::Always };
    let as_stored = Meaning::Number(Arc::new(Conversion::Identity));
    let mut columns = Vec::new();
    for leaf in topic.layout.leaves.iter().filter(|leaf| leaf.name != "timestamp") {
        let first_column = columns.len();
        let meaning = if leaf.is_text { Meaning::Text(encoding_rs::UTF_8) } else { as_stored.clone() };
        for offset in element_offsets(&leaf.dimensions) {
            columns.push(column(Field { offset: leaf.field.offset + offset, ..leaf.field }, meaning.clone()));
        }
        let variable = format!("{full_name}.{}", leaf.name);
        let short_name = format!("{}.{}", topic.name, leaf.name);
        log.signals.push(Signal {
            aliases: if is_alone { vec![short_name] } else { vec![variable.clone(), short_name] },
            variable,
            table: log.tables.len(),
            columns: (first_column..columns.len()).collect(),
            shape: leaf.dimensions.iter().map(|&(length, _)| length).collect(),
            is_text: leaf.is_text,
            ..Signal::default()
        });
    }
    if topic.has_zero_stamp {
        warnings.push(format!("`{full_name}` has samples with the stamp 0, which may mean that it was never set"));
    }
    let record_bytes = topic.layout.least_bytes;
    log.tables.push(Arc::new(RecordTable {
        info: TableInfo {
            file: log.file.clone(),
            name: format!("{full_name}.timestamp"),
            rows: Some(topic.rows),
            timing: Timing::Seconds,
            can_grow: false,
            is_read_once: false,
        },
        source: Box::new(TopicSamples { path: path.into(), id: topic.id, record_bytes, places: topic.places.clone() }),
        record_bytes,
        time: column(
            topic.stamp,
            Meaning::Number(Arc::new(Conversion::InSeconds(Box::new(Conversion::Identity), 1e-6))),
        ),
        columns,
        warnings,
        has_invalid: Arc::default(),
    }));
}
