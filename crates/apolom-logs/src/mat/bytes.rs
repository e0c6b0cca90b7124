//! Ranges of bytes that can be read at any offset, wherever they are kept.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use apolom_diag::{Diagnostic, Result};
use flate2::bufread::ZlibDecoder;

use super::damaged;

/// Unpacked variables stay in memory up to this much for a file. The rest goes to a temporary file.
const MEMORY_FOR_UNPACKED: u64 = 16 << 20;
const INFLATE_BUFFER: usize = 1 << 16;

enum Store {
    Memory(Vec<u8>),
    File(File),
    /// Equal pieces, each at its own offset.
    Pieces {
        of: Bytes,
        size: u64,
        offsets: Vec<u64>,
    },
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

fn failed(error: io::Error) -> Diagnostic {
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
            count => (offset, buffer) = (offset + count as u64, &mut buffer[count..]),
        }
    }
    Ok(())
}

impl Bytes {
    fn new(store: Store, len: u64) -> Self {
        Self { store: Arc::new(store), start: 0, len }
    }

    pub fn of_file(file: File) -> Result<Self> {
        let len = file.metadata().map_err(failed)?.len();
        Ok(Self::new(Store::File(file), len))
    }

    pub fn in_memory(bytes: Vec<u8>) -> Self {
        let len = bytes.len() as u64;
        Self::new(Store::Memory(bytes), len)
    }

    pub fn in_pieces(&self, size: u64, offsets: Vec<u64>) -> Self {
        let len = size.saturating_mul(offsets.len() as u64);
        Self::new(Store::Pieces { of: self.clone(), size, offsets }, len)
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
    pub fn regrown(&self) -> Result<Self> {
        let Store::File(file) = &*self.store else { return Ok(self.clone()) };
        Ok(Self { len: file.metadata().map_err(failed)?.len().saturating_sub(self.start), ..self.clone() })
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
        let at = self.start + offset;
        match &*self.store {
            Store::Memory(bytes) => buffer.copy_from_slice(&bytes[at as usize..][..buffer.len()]),
            Store::File(file) => read_file_at(file, at, buffer).map_err(failed)?,
            Store::Pieces { of, size, offsets } => {
                let (mut at, mut rest) = (at, buffer);
                while !rest.is_empty() {
                    let (part, later) = rest.split_at_mut(rest.len().min((size - at % size) as usize));
                    of.read_at(offsets[(at / size) as usize].saturating_add(at % size), part)?;
                    (at, rest) = (at + part.len() as u64, later);
                }
            }
            Store::Packed { stream, unpacked, memory_used } => {
                unpacked
                    .get_or_init(|| stream.unpack(memory_used))
                    .as_ref()
                    .map_err(Clone::clone)?
                    .read_at(at, buffer)?;
            }
        }
        Ok(())
    }

    pub fn inflater(&self) -> impl Read + Send + use<> {
        ZlibDecoder::new(BufReader::with_capacity(
            INFLATE_BUFFER.min(self.len as usize),
            Forward { bytes: self.clone(), at: 0 },
        ))
    }

    /// Up to `limit` bytes from the start of this zlib stream.
    pub fn inflate(&self, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.inflater().take(limit).read_to_end(&mut bytes).map_err(failed)?;
        Ok(bytes)
    }

    fn unpack(&self, memory_used: &AtomicU64) -> Result<Self> {
        let (mut inflater, mut bytes) = (self.inflater(), Vec::new());
        let room = MEMORY_FOR_UNPACKED.saturating_sub(memory_used.load(Ordering::Relaxed)).max(INFLATE_BUFFER as u64);
        if (inflater.by_ref().take(room).read_to_end(&mut bytes).map_err(failed)? as u64) < room {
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
            inflater.by_ref().take(4 * INFLATE_BUFFER as u64).read_to_end(&mut bytes).map_err(failed)?;
        }
        Self::of_file(file)
    }
}

struct Forward {
    bytes: Bytes,
    at: u64,
}

impl Read for Forward {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min((self.bytes.len - self.at) as usize);
        self.bytes.read_at(self.at, &mut buffer[..count]).map_err(|_| io::ErrorKind::UnexpectedEof)?;
        self.at += count as u64;
        Ok(count)
    }
}

/// Reads a range front to back. Packed bytes that nothing has unpacked yet are inflated on the way, and never kept.
pub struct Sequential {
    bytes: Bytes,
    inflating: Option<(Box<dyn Read + Send>, u64)>,
}

impl Sequential {
    pub fn new(bytes: &Bytes, is_in_order: bool) -> Self {
        let inflating = match &*bytes.store {
            Store::Packed { stream, unpacked, .. } if is_in_order && unpacked.get().is_none() => {
                Some((Box::new(stream.inflater()) as _, 0))
            }
            _ => None,
        };
        Self { bytes: bytes.clone(), inflating }
    }

    pub fn is_packed(&self) -> bool {
        self.bytes.is_packed()
    }

    pub fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let wanted = self.bytes.start + offset;
        let Some((inflater, at)) = self.inflating.as_mut().filter(|(_, at)| *at <= wanted) else {
            return self.bytes.read_at(offset, buffer);
        };
        io::copy(&mut inflater.take(wanted - *at), &mut io::sink())
            .and_then(|_| inflater.read_exact(buffer))
            .map_err(failed)?;
        *at = wanted + buffer.len() as u64;
        if offset + buffer.len() as u64 == self.bytes.len {
            // The checksum comes last, and is all that shows a flipped bit.
            *at += io::copy(inflater, &mut io::sink()).map_err(failed)?;
        }
        Ok(())
    }
}
