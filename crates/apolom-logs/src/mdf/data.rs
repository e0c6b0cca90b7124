//! The bytes of a data group, which lie in one block or in a list of them, each plain or packed.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use flate2::read::ZlibDecoder;

use super::blocks::{BlockFile, HEADER_BYTES, damaged, number_at};
use crate::unreadable;

const PACKED_HEADER_BYTES: u64 = 24;
const MOST_UNPACKED_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
struct Piece {
    offset: u64,
    stored_bytes: u64,
    /// Its length once unpacked.
    bytes: u64,
    packing: Packing,
}

#[derive(Clone, Copy)]
enum Packing {
    Plain,
    Deflated,
    /// Before deflating, rows of this many bytes were turned into columns.
    Transposed(usize),
}

#[derive(Default)]
pub struct Data {
    path: PathBuf,
    pieces: Vec<Piece>,
    /// The file ends before the data does.
    pub is_cut: bool,
}

impl Data {
    /// With `lacks_length`, the writer has not said how long its last block is, so that one runs to the end of the file.
    pub fn find(file: &BlockFile, path: &Path, offset: u64, lacks_length: bool) -> Result<Self> {
        let mut data = Self { path: path.into(), ..Self::default() };
        if offset == 0 || data.is_beyond(file, offset.saturating_add(HEADER_BYTES)) {
            return Ok(data);
        }
        let first_list = match &file.header(offset)?.kind {
            b"HL" => file.block(offset, &[b"HL"])?.link(0),
            b"DL" => offset,
            _ => 0,
        };
        let mut offsets = if first_list == 0 { vec![offset] } else { Vec::new() };
        for list in file.chain(first_list, b"DL")? {
            offsets.extend(list.links.iter().skip(1).filter(|&&link| link != 0));
        }
        for (index, &offset) in offsets.iter().enumerate() {
            if !data.is_cut {
                data.add(file, offset, lacks_length && index + 1 == offsets.len())?;
            }
        }
        Ok(data)
    }

    fn is_beyond(&mut self, file: &BlockFile, end: u64) -> bool {
        self.is_cut |= end > file.length;
        self.is_cut
    }

    fn add(&mut self, file: &BlockFile, offset: u64, lacks_length: bool) -> Result<()> {
        let start = offset.saturating_add(HEADER_BYTES);
        if self.is_beyond(file, start) {
            return Ok(());
        }
        let header = file.header(offset)?;
        let declared_end = offset.saturating_add(header.length).max(start);
        match &header.kind {
            b"DT" => {
                let runs_to_the_end = lacks_length || self.is_beyond(file, declared_end);
                let bytes = if runs_to_the_end { file.length } else { declared_end } - start;
                self.pieces.push(Piece { offset: start, stored_bytes: bytes, bytes, packing: Packing::Plain });
            }
            b"DZ" if self.is_beyond(file, declared_end) => {}
            b"DZ" => self.pieces.push(packed_piece(file, start)?),
            b"DV" | b"LD" => return unsupported("stores its channels in columns, as MDF 4.2 may").into(),
            _ => return damaged(format!("the block at byte {offset} holds no samples")).into(),
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.pieces.iter().fold(0, |sum, piece| sum.saturating_add(piece.bytes))
    }

    pub fn open(self: &Arc<Self>) -> Result<DataReader> {
        let file = File::open(&self.path).map_err(unreadable)?;
        Ok(DataReader { data: self.clone(), next_piece: 0, file: file.take(0), unpacked: Cursor::default() })
    }
}

fn unsupported(what: &str) -> Diagnostic {
    Diagnostic::error(format!("this MDF file {what}")).help("save it as MDF 4.1, plain or with deflate")
}

fn packed_piece(file: &BlockFile, start: u64) -> Result<Piece> {
    let header = file.bytes(start, PACKED_HEADER_BYTES)?;
    let bytes = number_at(&header, 8, 8);
    let packing = match (&header[..3], number_at(&header, 4, 4)) {
        (b"DT\0", _) => Packing::Deflated,
        (b"DT\x01", row_bytes @ 1..) => Packing::Transposed(row_bytes as usize),
        _ => return unsupported("is packed in a way that came after MDF 4.1").into(),
    };
    if bytes > MOST_UNPACKED_BYTES {
        return unsupported(&format!("has a packed block over the limit of {} MB", MOST_UNPACKED_BYTES >> 20)).into();
    }
    Ok(Piece { offset: start + PACKED_HEADER_BYTES, stored_bytes: number_at(&header, 16, 8), bytes, packing })
}

/// Reads from a plain piece in the file, or from a packed one in memory. The other of the two is at its end.
pub struct DataReader {
    data: Arc<Data>,
    next_piece: usize,
    file: io::Take<File>,
    unpacked: Cursor<Vec<u8>>,
}

impl Read for DataReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = (&mut self.unpacked).chain(&mut self.file).read(buffer)?;
            let Some(&piece) = self.data.pieces.get(self.next_piece).filter(|_| count == 0) else { return Ok(count) };
            self.next_piece += 1;
            self.begin(piece)?;
        }
    }
}

impl DataReader {
    fn begin(&mut self, piece: Piece) -> io::Result<()> {
        self.file.get_mut().seek(SeekFrom::Start(piece.offset))?;
        self.file.set_limit(piece.stored_bytes);
        self.unpacked = Cursor::new(match piece.packing {
            Packing::Plain => return Ok(()),
            Packing::Deflated => self.inflate(piece.bytes)?,
            Packing::Transposed(row_bytes) => in_rows(&self.inflate(piece.bytes)?, row_bytes),
        });
        Ok(())
    }

    fn inflate(&mut self, declared: u64) -> io::Result<Vec<u8>> {
        let mut bytes = std::mem::take(self.unpacked.get_mut());
        bytes.clear();
        // Asking for one byte more makes the decoder go on to the checksum.
        ZlibDecoder::new(&mut self.file).take(declared + 1).read_to_end(&mut bytes)?;
        self.file.set_limit(0);
        if bytes.len() as u64 != declared {
            return Err(io::Error::other(format!(
                "a packed block does not hold the {declared} bytes that it declares"
            )));
        }
        Ok(bytes)
    }
}

/// Undoes a transposition. Bytes after the last whole row were left as they are.
fn in_rows(columns: &[u8], row_bytes: usize) -> Vec<u8> {
    /// So many rows are filled at a time, which stay in the processor's cache.
    const TILE: usize = 256;
    let row_count = columns.len() / row_bytes;
    let mut rows = columns.to_vec();
    for (tile, first_row) in rows[..row_count * row_bytes].chunks_mut(TILE * row_bytes).zip((0..).step_by(TILE)) {
        for column in 0..row_bytes {
            for (row, &byte) in tile.chunks_exact_mut(row_bytes).zip(&columns[column * row_count + first_row..]) {
                row[column] = byte;
            }
        }
    }
    rows
}
