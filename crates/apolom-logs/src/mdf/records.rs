//! Cutting the bytes of a data group into the records of its channel groups.

use std::sync::Arc;

use apolom_diag::Result;
use foldhash::HashMap;

use super::blocks::number_at;
use super::data::{Data, DataReader};
use crate::records::{RecordSource, Records, Window};

pub const MOST_RECORD_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub enum Length {
    Fixed(usize),
    /// Each record gives its own in four bytes.
    Varying,
}

pub struct DataGroup {
    pub data: Arc<Data>,
    /// The size of the id before each record. It is 0 where all are of one channel group.
    pub id_bytes: usize,
    pub lengths: HashMap<u64, Length>,
}

/// How many whole records of each id there are.
pub struct Census {
    pub counts: HashMap<u64, u64>,
    /// Bytes are left that make no whole record.
    pub has_rest: bool,
}

impl DataGroup {
    /// The id and the length of the next record with its id. `None` if no whole one is left.
    #[inline]
    fn next_record(&self, window: &mut Window<DataReader>) -> Result<Option<(u64, usize)>> {
        let start = window.peek(self.id_bytes + 4)?;
        let id = number_at(start, 0, self.id_bytes);
        let length = match self.lengths.get(&id) {
            Some(Length::Fixed(length)) => self.id_bytes + length,
            Some(Length::Varying) => self.id_bytes + 4 + number_at(start, self.id_bytes, 4) as usize,
            None => return Ok(None),
        };
        let is_whole = length <= MOST_RECORD_BYTES && window.peek(length)?.len() >= length;
        Ok(is_whole.then_some((id, length)))
    }

    pub fn census(&self) -> Result<Census> {
        let mut counts = HashMap::default();
        if self.id_bytes == 0 {
            let bytes = self.data.bytes();
            let Some((&id, &Length::Fixed(length @ 1..))) = self.lengths.iter().next() else {
                return Ok(Census { counts, has_rest: false });
            };
            counts.insert(id, bytes / length as u64);
            return Ok(Census { counts, has_rest: !bytes.is_multiple_of(length as u64) });
        }
        let mut window = Window::new(self.data.open()?);
        while let Some((id, length)) = self.next_record(&mut window)? {
            *counts.entry(id).or_default() += 1;
            window.take(length);
        }
        Ok(Census { counts, has_rest: !window.peek(1)?.is_empty() })
    }
}

/// The records of one channel group.
#[derive(Clone)]
pub struct GroupRecords {
    pub data_group: Arc<DataGroup>,
    pub id: u64,
    pub record_bytes: usize,
}

impl RecordSource for GroupRecords {
    fn open(&self) -> Result<Box<dyn Records>> {
        let window = Window::new(self.data_group.data.open()?);
        Ok(Box::new(GroupReader { group: self.clone(), window, gathered: Vec::new() }))
    }
}

struct GroupReader {
    group: GroupRecords,
    window: Window<DataReader>,
    gathered: Vec<u8>,
}

impl Records for GroupReader {
    fn next(&mut self, count: usize) -> Result<&[u8]> {
        let GroupRecords { data_group, id: wanted, record_bytes } = &self.group;
        if data_group.id_bytes == 0 {
            let at_hand = self.window.peek(*record_bytes)?.len() / record_bytes;
            return Ok(self.window.take(at_hand.min(count) * record_bytes));
        }
        self.gathered.clear();
        while self.gathered.len() < count * record_bytes
            && let Some((id, length)) = data_group.next_record(&mut self.window)?
        {
            let record = self.window.take(length);
            if id == *wanted {
                self.gathered.extend_from_slice(&record[data_group.id_bytes..]);
            }
        }
        Ok(&self.gathered)
    }
}
