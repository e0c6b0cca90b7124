//! Text that is still being written. Where there is no more yet, these readers say `WouldBlock` and never wait.

use std::fs::File;
use std::io::{Cursor, ErrorKind, Read, Result};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

use apolom_trace::Growth;

use super::Input;

const PIPE_BYTES: usize = 1 << 16;
const PIECES_AHEAD: usize = 64;

pub struct Tail(pub File, pub Growth);

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let may_grow = !self.1.has_stopped();
        match self.0.read(buffer)? {
            0 if may_grow && !buffer.is_empty() => Err(ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

/// A pipe, which a thread of its own waits on.
pub struct Polled {
    pieces: Receiver<Result<Vec<u8>>>,
    piece: Cursor<Vec<u8>>,
}

impl Polled {
    pub fn new(mut pipe: Input) -> Self {
        let (sender, pieces) = sync_channel(PIECES_AHEAD);
        let mut buffer = vec![0; PIPE_BYTES];
        let mut next =
            move || pipe.read(&mut buffer).map(|count| (count > 0).then(|| buffer[..count].to_vec())).transpose();
        std::thread::spawn(move || while next().is_some_and(|piece| sender.send(piece).is_ok()) {});
        Self { pieces, piece: Cursor::default() }
    }
}

impl Read for Polled {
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
