//! The blocks of an MDF file. Each has a kind, links to other blocks, and data.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use apolom_diag::{Diagnostic, Result};

use crate::unreadable;

pub const HEADER_BYTES: u64 = 24;
/// No block that describes others is larger.
const MOST_BLOCK_BYTES: u64 = 16 << 20;

pub fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("this MDF file is damaged: {cause}"))
        .help("copy it again, or save it again from its tool")
}

pub struct BlockFile {
    file: File,
    pub length: u64,
    /// How many more bytes may be read. Blocks may be shared, so a small file could otherwise take very long.
    budget: Cell<u64>,
}

pub struct Header {
    pub kind: [u8; 2],
    pub length: u64,
    link_count: u64,
}

pub struct Block {
    pub kind: [u8; 2],
    pub links: Vec<u64>,
    pub data: Vec<u8>,
}

/// The number in `size` bytes from `offset`. Bytes that are not there count as zero, as the standard asks of fields that
/// an older writer did not know.
pub fn number_at(bytes: &[u8], offset: usize, size: usize) -> u64 {
    bytes.iter().skip(offset).take(size).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Block {
    /// 0 stands for no block.
    pub fn link(&self, index: usize) -> u64 {
        self.links.get(index).copied().unwrap_or(0)
    }

    pub fn number(&self, offset: usize, size: usize) -> u64 {
        number_at(&self.data, offset, size)
    }
}

impl BlockFile {
    pub fn new(file: File) -> Result<Self> {
        let length = file.metadata().map_err(unreadable)?.len();
        Ok(Self { file, length, budget: Cell::new(length.saturating_mul(200)) })
    }

    pub fn bytes(&self, offset: u64, count: u64) -> Result<Vec<u8>> {
        if offset.saturating_add(count) > self.length {
            let cause = format!("it ends at byte {}, and refers to byte {offset}", self.length);
            return Diagnostic::error(format!("the log is unfinished, and nothing can be recovered: {cause}"))
                .help("copy the file again, or let its tool finish it")
                .into();
        }
        self.budget.set(self.budget.get().checked_sub(count).ok_or_else(|| damaged("its blocks repeat without end"))?);
        let mut bytes = vec![0; count as usize];
        let mut file = &self.file;
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).map_err(unreadable)?;
        Ok(bytes)
    }

    pub fn header(&self, offset: u64) -> Result<Header> {
        let bytes = self.bytes(offset, HEADER_BYTES)?;
        if !bytes.starts_with(b"##") {
            return damaged(format!("there is no block at byte {offset}")).into();
        }
        Ok(Header { kind: [bytes[2], bytes[3]], length: number_at(&bytes, 8, 8), link_count: number_at(&bytes, 16, 8) })
    }

    /// Reads a block that has one of these kinds.
    pub fn block(&self, offset: u64, kinds: &[&[u8; 2]]) -> Result<Block> {
        let Header { kind, length, link_count } = self.header(offset)?;
        let least_length = link_count.saturating_mul(8).saturating_add(HEADER_BYTES);
        if !kinds.contains(&&kind) || !(least_length..=MOST_BLOCK_BYTES).contains(&length) {
            return damaged(format!("the block at byte {offset} is no {}", kinds[0].escape_ascii())).into();
        }
        let mut links = self.bytes(offset + HEADER_BYTES, length - HEADER_BYTES)?;
        let data = links.split_off(link_count as usize * 8);
        Ok(Block { kind, links: links.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(), data })
    }

    /// A list in which each block's first link leads to the next.
    pub fn chain(&self, first: u64, kind: &[u8; 2]) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        let mut seen = HashSet::new();
        let mut offset = first;
        while offset != 0 {
            if !seen.insert(offset) {
                return damaged(format!("the list at byte {first} runs in a circle")).into();
            }
            let block = self.block(offset, &[kind])?;
            offset = block.link(0);
            blocks.push(block);
        }
        Ok(blocks)
    }

    /// The text of a block. In XML, that is what stands in `<TX>`.
    pub fn text(&self, offset: u64) -> Result<String> {
        if offset == 0 {
            return Ok(String::new());
        }
        let block = self.block(offset, &[b"TX", b"MD"])?;
        let text = String::from_utf8_lossy(block.data.split(|&byte| byte == 0).next().unwrap_or_default());
        if &block.kind == b"TX" {
            return Ok(text.into_owned());
        }
        let inner = text.split_once("<TX>").and_then(|(_, rest)| rest.split_once("</TX>"));
        Ok(inner.map_or("", |(inner, _)| inner).into())
    }
}
