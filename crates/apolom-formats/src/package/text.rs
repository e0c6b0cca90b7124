//! The text package, which is the format of `.mdl` files from R2021b on: the parts of an `.slx`, one after another.

use std::ops::Range;

use apolom_diag::Result;
use memchr::memmem;

use super::part::{Part, Rewrite};
use crate::bytes::{line_end_of, without_bom};
use crate::errors::damaged;
use crate::splice::{self, Splice};

const PART_BEGIN: &str = "__MWOPC_PART_BEGIN__ /";
const PACKAGE_END: &str = "__MWOPC_PACKAGE_END__";

pub fn recognises(bytes: &[u8]) -> bool {
    let banner = without_bom(bytes).split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
    banner.starts_with(b"# ") && banner.ends_with(b"Text Package")
}

/// Where one part lies in the file.
struct Frame {
    name: String,
    /// From the part's header up to the next header.
    whole: Range<usize>,
    content: Range<usize>,
}

impl Frame {
    fn read(bytes: &[u8], whole: Range<usize>, line_end: &str) -> Self {
        let framed = &bytes[whole.clone()];
        let header_length = memchr::memchr(b'\n', framed).map_or(framed.len(), |at| at + 1);
        let (header, body) = framed.split_at(header_length);
        let name = String::from_utf8_lossy(header[PART_BEGIN.len()..].trim_ascii_end());
        let content_start = whole.start + header_length;
        let content_length = body.strip_suffix(line_end.as_bytes()).unwrap_or(body).len();
        let content = content_start..content_start + content_length;
        Self { name: name.trim_end_matches(" BASE64").to_owned(), whole, content }
    }
}

/// The offsets of the lines, after the first, that start with `marker`.
fn lines_starting_with(bytes: &[u8], marker: &str) -> Vec<usize> {
    memmem::find_iter(bytes, marker).filter(|&at| at > 0 && bytes[at - 1] == b'\n').collect()
}

/// The frame of each part, and the offset of the package's closing line.
fn frames(bytes: &[u8]) -> Result<(Vec<Frame>, usize)> {
    let Some(&end) = lines_starting_with(bytes, PACKAGE_END).last() else {
        return damaged(format!("the file is truncated, as it has no closing line {PACKAGE_END}")).into();
    };
    let mut boundaries = lines_starting_with(bytes, PART_BEGIN);
    boundaries.retain(|&start| start < end);
    boundaries.push(end);
    let line_end = line_end_of(bytes);
    let frames = boundaries.windows(2).map(|pair| Frame::read(bytes, pair[0]..pair[1], line_end)).collect();
    Ok((frames, end))
}

/// Binary parts stay in Base64: nothing looks inside them.
pub fn read(bytes: &[u8]) -> Result<Vec<Part>> {
    let (frames, _) = frames(bytes)?;
    Ok(frames.into_iter().map(|frame| Part::new(frame.name, bytes[frame.content].to_vec())).collect())
}

pub fn write(original: &[u8], rewrite: &Rewrite) -> Result<Vec<u8>> {
    let (frames, end) = frames(original)?;
    let line_end = line_end_of(original);
    let mut splices = Vec::new();
    for (&part, content) in &rewrite.changed {
        splices.push(Splice { range: frames[part].content.clone(), with: content.to_vec() });
    }
    for &part in &rewrite.removed {
        splices.push(Splice { range: frames[part].whole.clone(), with: Vec::new() });
    }
    for Part { name, bytes: content } in &rewrite.added {
        let with = [format!("{PART_BEGIN}{name}{line_end}").as_bytes(), content, line_end.as_bytes()].concat();
        splices.push(Splice { range: end..end, with });
    }
    splice::apply(original, splices)
}
