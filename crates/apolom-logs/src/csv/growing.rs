//! Text that is still being written. Where there is no more yet, these readers say `WouldBlock` and never wait.

use std::fs::File;
use std::io::{Cursor, ErrorKind, Read, Result};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};

use apolom_trace::Growth;

const PIPE_BYTES: usize = 1 << 16;
const PIECES_AHEAD: usize = 64;

pub struct GrowingFile {
    pub file: File,
    pub growth: Growth,
}

impl Read for GrowingFile {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let may_grow = !self.growth.has_stopped();
        match self.file.read(buffer)? {
            0 if may_grow && !buffer.is_empty() => Err(ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

/// A pipe, which a thread of its own waits on.
pub struct PolledPipe {
    pieces: Receiver<Result<Vec<u8>>>,
    piece: Cursor<Vec<u8>>,
}

impl PolledPipe {
    pub fn new(pipe: impl Read + Send + 'static) -> Self {
        let (sender, pieces) = sync_channel(PIECES_AHEAD);
        std::thread::spawn(move || forward(pipe, &sender));
        Self { pieces, piece: Cursor::default() }
    }
}

/// Sends what comes through the pipe to `sender`, until the pipe ends or the receiver is dropped.
fn forward(mut pipe: impl Read, sender: &SyncSender<Result<Vec<u8>>>) {
    let mut buffer = vec![0; PIPE_BYTES];
    loop {
        let piece = match pipe.read(&mut buffer) {
            Ok(0) => return,
            Ok(count) => Ok(buffer[..count].to_vec()),
            Err(error) => Err(error),
        };
        if sender.send(piece).is_err() {
            return;
        }
    }
}

impl Read for PolledPipe {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut filled = self.piece.read(buffer)?;
        while filled < buffer.len() {
            match self.pieces.try_recv() {
                Ok(piece) => self.piece = Cursor::new(piece?),
                Err(TryRecvError::Empty) if filled == 0 => return Err(ErrorKind::WouldBlock.into()),
                Err(_) => break,
            }
            filled += self.piece.read(&mut buffer[filled..])?;
        }
        Ok(filled)
    }
}
