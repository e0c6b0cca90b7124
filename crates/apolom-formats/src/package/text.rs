//! The text package that `.mdl` files are from R2021b: the parts of an `.slx`, one after another.

use std::ops::Range;

use apolom_diag::Result;
use memchr::memmem;

use super::{Bytes, Part, Rewrite, Splice, damaged, splice};
use crate::syntax::{line_end_of, without_bom};

const PART_BEGIN: &str = "__MWOPC_PART_BEGIN__ /";
const PACKAGE_END: &str = "__MWOPC_PACKAGE_END__";

pub fn recognises(bytes: &[u8]) -> bool {
    let banner = without_bom(bytes).split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
    banner.starts_with(b"# ") && banner.ends_with(b"Text Package")
}

struct Frame {
    name: String,
    /// From the part's header up to the next header.
    whole: Range<usize>,
    content: Range<usize>,
}

/// The frames, and where the closing line starts.
fn frames(bytes: &[u8]) -> Result<(Vec<Frame>, usize)> {
    let lines_starting = |marker: &str| {
        let found = memmem::find_iter(bytes, marker).filter(|&at| at > 0 && bytes[at - 1] == b'\n');
        found.collect::<Vec<_>>()
    };
    let Some(&end) = lines_starting(PACKAGE_END).last() else {
        return damaged(format!("the file is truncated, as it has no closing line {PACKAGE_END}")).into();
    };
    let mut starts = lines_starting(PART_BEGIN);
    starts.retain(|&start| start < end);
    starts.push(end);
    let line_end = line_end_of(bytes).as_bytes();
    let frame = |whole: Range<usize>| {
        let framed = &bytes[whole.clone()];
        let header = memchr::memchr(b'\n', framed).map_or(framed.len(), |at| at + 1);
        let name = String::from_utf8_lossy(framed[PART_BEGIN.len()..header].trim_ascii_end());
        let content = &framed[header..];
        let length = content.strip_suffix(line_end).unwrap_or(content).len();
        let content = whole.start + header..whole.start + header + length;
        Frame { name: name.trim_end_matches(" BASE64").to_owned(), whole, content }
    };
    Ok((starts.windows(2).map(|pair| frame(pair[0]..pair[1])).collect(), end))
}

/// Binary parts stay in Base64: nothing looks inside them.
pub fn read(bytes: &[u8]) -> Result<Vec<Part>> {
    let part = |frame: Frame| Part { name: frame.name, bytes: Bytes::new(bytes[frame.content].to_vec()) };
    Ok(frames(bytes)?.0.into_iter().map(part).collect())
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
