//! Cutting a ULog file into its messages.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Take};
use std::ops::Range;
use std::path::Path;

use apolom_diag::Result;

use crate::records::Window;
use crate::unreadable;

/// A message begins with two bytes of length and a letter for its kind.
const HEADER_BYTES: usize = 3;

pub struct Message<'a> {
    pub kind: u8,
    pub body: &'a [u8],
    /// Its place in the file.
    pub bytes: Range<u64>,
}

pub struct Messages {
    window: Window<Take<File>>,
    start: u64,
}

impl Messages {
    pub fn open(path: &Path, bytes: Range<u64>) -> Result<Self> {
        let mut file = File::open(path).map_err(unreadable)?;
        file.seek(SeekFrom::Start(bytes.start)).map_err(unreadable)?;
        Ok(Self { window: Window::new(file.take(bytes.end.saturating_sub(bytes.start))), start: bytes.start })
    }

    pub fn position(&self) -> u64 {
        self.start + self.window.position
    }

    /// `None` where no whole message follows.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Message<'_>>> {
        let &[low, high, kind @ b'A'..=b'Z', ..] = self.window.peek(HEADER_BYTES)? else { return Ok(None) };
        let length = HEADER_BYTES + usize::from(u16::from_le_bytes([low, high]));
        if self.window.peek(length)?.len() < length {
            return Ok(None);
        }
        let start = self.position();
        Ok(Some(Message { kind, body: &self.window.take(length)[HEADER_BYTES..], bytes: start..start + length as u64 }))
    }
}

impl<'a> Message<'a> {
    /// The id of the topic and the sample, if this is one.
    #[inline]
    pub fn as_sample(&self) -> Option<(u16, &'a [u8])> {
        let (&id, sample) = self.body.split_first_chunk().filter(|_| self.kind == b'D')?;
        Some((u16::from_le_bytes(id), sample))
    }
}
