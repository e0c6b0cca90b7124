//! One pass over a ULog file, which finds its topics and whether it is whole.

use std::ops::Range;
use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use foldhash::HashMap;

use super::formats::{Formats, Layout};
use super::messages::{Message, Messages};
use crate::records::{Field, MOST_ELEMENTS, too_many_elements};

const FILE_HEADER_BYTES: u64 = 16;
/// The end of the log is the latest stamp among so many of its last samples.
const LAST_SAMPLES: usize = 64;

/// One instance of a topic.
pub struct Topic {
    pub name: String,
    pub instance: u8,
    pub id: u16,
    pub layout: Layout,
    pub stamp: Field,
    pub rows: u64,
    /// For each section of the file, from the topic's first sample to its last.
    pub places: Vec<Range<u64>>,
    /// The latest stamp so far, in microseconds.
    pub latest: u64,
    /// The first stamp that is earlier than the one before it, and that one.
    pub backwards: Option<[u64; 2]>,
    pub has_zero_stamp: bool,
}

#[derive(Default)]
pub struct Survey {
    pub topics: Vec<Topic>,
    pub unfinished: Option<String>,
    pub dropped_milliseconds: u64,
    /// PX4 has written the counters with which it begins a log, and not those with which it ends one.
    pub lacks_closing_counters: bool,
    formats: Formats,
    topics_by_id: HashMap<u16, usize>,
    /// Where each part begins that was appended after a crash.
    appended: Vec<u64>,
    section_start: u64,
    last_stamps: Vec<u64>,
    samples: usize,
    elements: usize,
    has_unknown_flags: bool,
}

impl Survey {
    pub fn of(path: &Path, length: u64) -> Result<Self> {
        let mut survey = Self { last_stamps: vec![0; LAST_SAMPLES], ..Self::default() };
        if let Some(flags) = Messages::open(path, FILE_HEADER_BYTES..length)?.next()?.filter(|first| first.kind == b'B')
        {
            survey.read_flags(flags.body);
        }
        if survey.has_unknown_flags {
            let problem = Diagnostic::error("this ULog file uses a feature that is newer than Apolom");
            return problem.help("convert it with pyulog's `ulog2csv`").into();
        }
        let starts = [&[FILE_HEADER_BYTES], &survey.appended[..]].concat();
        for (index, &start) in starts.iter().enumerate() {
            let end = starts.get(index + 1).copied().unwrap_or(length);
            let reached = survey.read_section(path, start..end)?;
            if reached != end {
                survey.unfinished = Some(format!("it breaks off at byte {reached}, or is damaged there"));
                break;
            }
        }
        Ok(survey)
    }

    /// In microseconds.
    pub fn end(&self) -> u64 {
        self.last_stamps.iter().copied().max().unwrap_or(0)
    }

    fn read_flags(&mut self, body: &[u8]) {
        const HAS_APPENDED_PARTS: u64 = 1;
        let words: Vec<_> = body.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let [_, needed_features, offsets @ ..] = &words[..] else { return };
        self.has_unknown_flags = needed_features & !HAS_APPENDED_PARTS != 0;
        if needed_features & HAS_APPENDED_PARTS != 0 {
            self.appended = offsets.iter().copied().take(3).filter(|&offset| offset != 0).collect();
        }
    }

    /// Returns how far its messages are sound.
    fn read_section(&mut self, path: &Path, bytes: Range<u64>) -> Result<u64> {
        self.section_start = bytes.start;
        let mut messages = Messages::open(path, bytes)?;
        while let Some(message) = messages.next()? {
            if self.note(&message).is_none() {
                return Ok(message.bytes.start);
            }
            if self.elements > MOST_ELEMENTS {
                return too_many_elements().into();
            }
        }
        Ok(messages.position())
    }

    /// `None` for a message that makes no sense.
    #[inline]
    fn note(&mut self, message: &Message) -> Option<()> {
        let has_key = |key: &[u8]| memchr::memmem::find(&message.body[..message.body.len().min(64)], key).is_some();
        match message.kind {
            b'D' => self.note_sample(message)?,
            b'F' => self.formats.add(str::from_utf8(message.body).ok()?)?,
            b'A' => self.add_topic(message.body)?,
            b'O' => self.dropped_milliseconds += u64::from(u16::from_le_bytes(*message.body.first_chunk()?)),
            b'M' if has_key(b" perf_counter_preflight") => self.lacks_closing_counters = true,
            b'M' if has_key(b" perf_counter_postflight") => self.lacks_closing_counters = false,
            _ => {}
        }
        Some(())
    }

    fn add_topic(&mut self, body: &[u8]) -> Option<()> {
        let (&[instance, id @ ..], name) = body.split_first_chunk::<3>()?;
        let id = u16::from_le_bytes(id);
        let name = str::from_utf8(name).ok()?;
        if let Some(&known) = self.topics_by_id.get(&id) {
            let topic = &self.topics[known];
            return (topic.name == name && topic.instance == instance).then_some(());
        }
        let layout = self.formats.layout(name, 0)?;
        let counts =
            layout.leaves.iter().map(|leaf| leaf.dimensions.iter().map(|(length, _)| length).product::<usize>());
        self.elements += counts.sum::<usize>();
        self.topics_by_id.insert(id, self.topics.len());
        self.topics.push(Topic {
            name: name.into(),
            instance,
            id,
            stamp: layout.stamp()?,
            layout,
            rows: 0,
            places: Vec::new(),
            latest: 0,
            backwards: None,
            has_zero_stamp: false,
        });
        Some(())
    }

    #[inline]
    fn note_sample(&mut self, message: &Message) -> Option<()> {
        let (id, sample) = message.as_sample()?;
        let topic = &mut self.topics[*self.topics_by_id.get(&id)?];
        if !(topic.layout.least_bytes..=topic.layout.bytes).contains(&sample.len()) {
            return None;
        }
        let stamp = u64::from_le_bytes(*sample[topic.stamp.offset..].first_chunk()?);
        if stamp < topic.latest {
            topic.backwards.get_or_insert([stamp, topic.latest]);
        }
        topic.latest = topic.latest.max(stamp);
        topic.has_zero_stamp |= stamp == 0;
        topic.rows += 1;
        match topic.places.last_mut().filter(|place| place.start >= self.section_start) {
            Some(place) => place.end = message.bytes.end,
            None => topic.places.push(message.bytes.clone()),
        }
        self.last_stamps[self.samples % LAST_SAMPLES] = stamp;
        self.samples += 1;
        Some(())
    }
}
