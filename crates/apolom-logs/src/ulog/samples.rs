//! Picking the samples of one topic out of a ULog file.

use std::ops::Range;
use std::path::PathBuf;

use apolom_diag::Result;

use super::messages::Messages;
use crate::records::{RecordSource, Records};

#[derive(Clone)]
pub struct TopicSamples {
    pub path: PathBuf,
    pub id: u16,
    pub record_bytes: usize,
    /// The parts of the file that have them.
    pub places: Vec<Range<u64>>,
}

impl RecordSource for TopicSamples {
    fn open(&self) -> Result<Box<dyn Records>> {
        let messages = Messages::open(&self.path, 0..0)?;
        Ok(Box::new(TopicReader { topic: self.clone(), next_place: 0, messages, gathered: Vec::new() }))
    }
}

struct TopicReader {
    topic: TopicSamples,
    next_place: usize,
    messages: Messages,
    gathered: Vec<u8>,
}

impl Records for TopicReader {
    fn next(&mut self, count: usize) -> Result<&[u8]> {
        let TopicSamples { path, id: wanted, record_bytes, places } = &self.topic;
        self.gathered.clear();
        while self.gathered.len() < count * record_bytes {
            let Some(message) = self.messages.next()? else {
                let Some(place) = places.get(self.next_place) else { break };
                self.messages = Messages::open(path, place.clone())?;
                self.next_place += 1;
                continue;
            };
            if let Some((id, sample)) = message.as_sample()
                && id == *wanted
                && let Some(record) = sample.get(..*record_bytes)
            {
                self.gathered.extend_from_slice(record);
            }
        }
        Ok(&self.gathered)
    }
}
