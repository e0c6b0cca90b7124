//! Reading front to back, with the next bytes in one piece.

use std::io::Read;

use apolom_diag::Result;

use crate::unreadable;

const READ_BYTES: usize = 256 << 10;

pub struct Window<R> {
    input: R,
    buffer: Vec<u8>,
    /// The part of the buffer that is read and not yet passed.
    start: usize,
    end: usize,
    /// How many bytes have been passed.
    pub position: u64,
}

impl<R: Read> Window<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), start: 0, end: 0, position: 0 }
    }

    /// At least `count` of the next bytes, or all that are left.
    #[inline]
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        if self.end - self.start < count {
            self.fill(count)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Passes bytes that `peek` has shown, and returns them.
    #[inline]
    pub fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        self.position += count as u64;
        &self.buffer[self.start - count..self.start]
    }

    #[cold]
    fn fill(&mut self, count: usize) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        self.end -= self.start;
        self.start = 0;
        self.buffer.resize(self.buffer.len().max(count).max(READ_BYTES), 0);
        while self.end < count {
            match self.input.read(&mut self.buffer[self.end..]).map_err(unreadable)? {
                0 => break,
                read => self.end += read,
            }
        }
        Ok(())
    }
}
