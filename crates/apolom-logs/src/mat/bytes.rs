//! Ranges of bytes that can be read at any offset, wherever they are kept.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use apolom_diag::{Diagnostic, Result};
use flate2::bufread::ZlibDecoder;

use super::damage::damaged;

/// Unpacked variables stay in memory up to this much for a file. The rest goes to a temporary file.
const MEMORY_FOR_UNPACKED: u64 = 16 << 20;
const INFLATE_BUFFER: usize = 1 << 16;

enum Store {
    Memory(Vec<u8>),
    File(File),
    /// Pieces of `size` bytes each, which lie at these offsets in `whole`.
    Pieces {
        whole: Bytes,
        size: u64,
        offsets: Vec<u64>,
    },
    /// A zlib stream.
    Packed {
        stream: Bytes,
        unpacked: OnceLock<Result<Bytes>>,
        memory_used: Arc<AtomicU64>,
    },
}

#[derive(Clone)]
pub struct Bytes {
    store: Arc<Store>,
    start: u64,
    len: u64,
}

fn read_error(error: io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged("it ends before the data that it declares"),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            damaged(format!("compressed data is corrupt ({error})"))
        }
        _ => Diagnostic::error(format!("cannot read the log: {error}")),
    }
}

#[cfg(unix)]
fn read_file_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_file_at(file: &File, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => {
                offset += count as u64;
                buffer = &mut buffer[count..];
            }
        }
    }
    Ok(())
}

impl Bytes {
    fn new(store: Store, len: u64) -> Self {
        Self { store: Arc::new(store), start: 0, len }
    }

    pub fn of_file(file: File) -> Result<Self> {
        let len = file.metadata().map_err(read_error)?.len();
        Ok(Self::new(Store::File(file), len))
    }

    pub fn in_memory(bytes: Vec<u8>) -> Self {
        let len = bytes.len() as u64;
        Self::new(Store::Memory(bytes), len)
    }

    pub fn in_pieces(&self, size: u64, offsets: Vec<u64>) -> Self {
        let len = size.saturating_mul(offsets.len() as u64);
        Self::new(Store::Pieces { whole: self.clone(), size, offsets }, len)
    }

    /// The `len` bytes that this zlib stream holds. They are unpacked when they are first needed.
    pub fn packed(&self, len: u64, memory_used: &Arc<AtomicU64>) -> Self {
        Self::new(
            Store::Packed { stream: self.clone(), unpacked: OnceLock::new(), memory_used: memory_used.clone() },
            len,
        )
    }

    pub fn is_packed(&self) -> bool {
        matches!(*self.store, Store::Packed { .. })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The same range of a file, up to where the file ends now.
    pub fn to_current_end(&self) -> Result<Self> {
        let Store::File(file) = &*self.store else { return Ok(self.clone()) };
        Ok(Self { len: file.metadata().map_err(read_error)?.len().saturating_sub(self.start), ..self.clone() })
    }

    pub fn slice(&self, offset: u64, len: u64) -> Result<Self> {
        self.check(offset, len)?;
        Ok(Self { store: self.store.clone(), start: self.start + offset, len })
    }

    fn check(&self, offset: u64, len: u64) -> Result<()> {
        let left = self.len.saturating_sub(offset);
        if len > left || offset > self.len {
            let place = self.start.saturating_add(offset);
            return damaged(format!("at byte {place} it declares {len} bytes, but only {left} follow")).into();
        }
        Ok(())
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len as usize];
        self.read_at(0, &mut bytes)?;
        Ok(bytes)
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.check(offset, buffer.len() as u64)?;
        let start = self.start + offset;
        match &*self.store {
            Store::Memory(bytes) => buffer.copy_from_slice(&bytes[start as usize..][..buffer.len()]),
            Store::File(file) => read_file_at(file, start, buffer).map_err(read_error)?,
            Store::Pieces { whole, size, offsets } => {
                let mut position = start;
                let mut unfilled = buffer;
                while !unfilled.is_empty() {
                    let piece_start = offsets[(position / size) as usize];
                    let within_piece = position % size;
                    let count = unfilled.len().min((size - within_piece) as usize);
                    whole.read_at(piece_start.saturating_add(within_piece), &mut unfilled[..count])?;
                    position += count as u64;
                    unfilled = &mut unfilled[count..];
                }
            }
            Store::Packed { stream, unpacked, memory_used } => {
                match unpacked.get_or_init(|| stream.unpack(memory_used)) {
                    Ok(bytes) => bytes.read_at(start, buffer)?,
                    Err(error) => return Err(error.clone()),
                }
            }
        }
        Ok(())
    }

    pub fn inflater(&self) -> impl Read + Send + use<> {
        ZlibDecoder::new(BufReader::with_capacity(
            INFLATE_BUFFER.min(self.len as usize),
            BytesReader { bytes: self.clone(), position: 0 },
        ))
    }

    /// Up to `limit` bytes from the start of this zlib stream.
    pub fn inflate(&self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.inflater().take(limit).read_to_end(&mut bytes).map_err(read_error)?;
        Ok(bytes)
    }

    fn unpack(&self, memory_used: &AtomicU64) -> Result<Self> {
        let mut inflater = self.inflater();
        let mut bytes = Vec::new();
        let room = MEMORY_FOR_UNPACKED.saturating_sub(memory_used.load(Ordering::Relaxed)).max(INFLATE_BUFFER as u64);
        inflater.by_ref().take(room).read_to_end(&mut bytes).map_err(read_error)?;
        if (bytes.len() as u64) < room {
            memory_used.fetch_add(bytes.len() as u64, Ordering::Relaxed);
            return Ok(Self::in_memory(bytes));
        }
        let no_room = |error| {
            Diagnostic::error(format!("cannot unpack the log to a temporary file: {error}"))
                .help("set TMPDIR to a folder with room")
        };
        let mut file = tempfile::tempfile().map_err(no_room)?;
        while !bytes.is_empty() {
            file.write_all(&bytes).map_err(no_room)?;
            bytes.clear();
            inflater.by_ref().take(4 * INFLATE_BUFFER as u64).read_to_end(&mut bytes).map_err(read_error)?;
        }
        Self::of_file(file)
    }
}

struct BytesReader {
    bytes: Bytes,
    position: u64,
}

impl Read for BytesReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min((self.bytes.len - self.position) as usize);
        self.bytes.read_at(self.position, &mut buffer[..count]).map_err(|_| io::ErrorKind::UnexpectedEof)?;
        self.position += count as u64;
        Ok(count)
    }
}

/// Reads a range front to back. Packed bytes that nothing has unpacked yet are inflated on the way, and never kept.
pub struct SequentialReader {
    bytes: Bytes,
    inflating: Option<Inflating>,
}

struct Inflating {
    inflater: Box<dyn Read + Send>,
    /// How many bytes the inflater has given.
    position: u64,
}

impl SequentialReader {
    pub fn in_order(bytes: &Bytes) -> Self {
        let inflating = match &*bytes.store {
            Store::Packed { stream, unpacked, .. } if unpacked.get().is_none() => {
                Some(Inflating { inflater: Box::new(stream.inflater()), position: 0 })
            }
            _ => None,
        };
        Self { bytes: bytes.clone(), inflating }
    }

    /// A reader for reads that jump back and forth. Packed bytes are then unpacked once and kept.
    pub fn in_any_order(bytes: &Bytes) -> Self {
        Self { bytes: bytes.clone(), inflating: None }
    }

    pub fn is_packed(&self) -> bool {
        self.bytes.is_packed()
    }

    pub fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let start = self.bytes.start + offset;
        let Some(Inflating { inflater, position }) =
            self.inflating.as_mut().filter(|inflating| inflating.position <= start)
        else {
            return self.bytes.read_at(offset, buffer);
        };
        io::copy(&mut inflater.take(start - *position), &mut io::sink()).map_err(read_error)?;
        inflater.read_exact(buffer).map_err(read_error)?;
        *position = start + buffer.len() as u64;
        if offset + buffer.len() as u64 == self.bytes.len {
            // Reads on to the end of the stream, since only the checksum there shows a flipped bit.
            *position += io::copy(inflater, &mut io::sink()).map_err(read_error)?;
        }
        Ok(())
    }
}
