//! Zip archives. Entries that do not change are copied as they are, without being packed again.

use std::io::{Cursor, Read, Write};

use apolom_diag::{Diagnostic, Result};
use rayon::prelude::*;
use zip::result::{ZipError, ZipResult};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::part::{Part, Rewrite};
use crate::errors::{MAX_MODEL_BYTES, damaged, too_large};

const MAX_ENTRIES: usize = 500_000;
/// An entry over [`SUSPECT_ENTRY_BYTES`] that packs better than this is refused. Model text packs about 20 to 1.
const MAX_PACKING_RATIO: u64 = 250;
const SUSPECT_ENTRY_BYTES: u64 = 32 << 20;
/// Packing dominates the time to write a large model, and higher levels gain little.
const DEFLATE_LEVEL: i64 = 2;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

fn unreadable(error: ZipError) -> Diagnostic {
    damaged(format!("its zip archive is truncated or corrupt ({error})"))
}

pub fn read(bytes: &[u8]) -> Result<Vec<Part>> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    check_directory(&archive)?;
    // All are unpacked before any error is picked, so that the same one is reported on every run.
    let unpacked: Vec<_> = (0..archive.len()).into_par_iter().map_with(archive, unpack).collect();
    Ok(unpacked.into_iter().collect::<ZipResult<_>>().map_err(unreadable)?)
}

/// Refuses an archive by what it declares, before anything is unpacked.
fn check_directory(archive: &Archive) -> Result<()> {
    if archive.has_duplicate_names() {
        return damaged("its zip archive holds one name twice").into();
    }
    let mut total = 0u64;
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(unreadable)?;
        total = total.saturating_add(entry.size());
        if entry.encrypted() {
            return Diagnostic::error("the file is encrypted").help("use a copy that has no password").into();
        }
        let is_bomb = entry.size() > SUSPECT_ENTRY_BYTES && entry.size() / MAX_PACKING_RATIO > entry.compressed_size();
        if is_bomb {
            let name = String::from_utf8_lossy(entry.name_raw());
            let megabytes = entry.size() >> 20;
            return Diagnostic::error(format!("this looks like a zip bomb: {name} would unpack to {megabytes} MB"))
                .help(format!("no real model packs more than {MAX_PACKING_RATIO} to 1; check where the file came from"))
                .into();
        }
    }
    if total > MAX_MODEL_BYTES || archive.len() > MAX_ENTRIES {
        return too_large("the unpacked archive").into();
    }
    Ok(())
}

fn unpack(archive: &mut Archive, index: usize) -> ZipResult<Part> {
    let entry = archive.by_index(index)?;
    let name = entry.name()?.into_owned();
    let size = entry.size();
    let mut bytes = Vec::with_capacity(size as usize + 1);
    // Asking for one byte more than declared makes the reader verify the checksum, and reveals an oversized entry.
    entry.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(ZipError::InvalidArchive(format!("{name} is not of its declared size").into()));
    }
    Ok(Part::new(name, bytes))
}

pub fn write(original: &[u8], parts: &[Part], rewrite: &Rewrite) -> Result<Vec<u8>> {
    repack(original, parts, rewrite).map_err(|error| Diagnostic::error(format!("cannot pack the copy: {error}")).into())
}

fn repack(original: &[u8], parts: &[Part], rewrite: &Rewrite) -> ZipResult<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(original))?;
    let mut writer = ZipWriter::new(Cursor::new(Vec::with_capacity(original.len())));
    writer.set_raw_comment(archive.comment().into())?;
    // New entries take the date and method of a changed one, so that the output never depends on the clock.
    let mut options = SimpleFileOptions::DEFAULT;
    for (index, part) in parts.iter().enumerate().filter(|(index, _)| !rewrite.removed.contains(index)) {
        let entry = archive.by_index_raw(index)?;
        let Some(content) = rewrite.changed.get(&index) else {
            writer.raw_copy_file(entry)?;
            continue;
        };
        let level = (entry.compression() == CompressionMethod::Deflated).then_some(DEFLATE_LEVEL);
        options = entry.options().compression_level(level).system(entry.system());
        writer.start_file(&part.name, options)?;
        writer.write_all(content)?;
    }
    for Part { name, bytes: content } in &rewrite.added {
        writer.start_file(name, options)?;
        writer.write_all(content)?;
    }
    Ok(writer.finish()?.into_inner())
}
