//! Where the text of a table comes from.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Mutex;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::Growth;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::growing::{GrowingFile, PolledPipe};
use crate::unreadable;

pub type Input = Box<dyn Read + Send>;

pub enum Origin {
    File(PathBuf),
    /// The first `open` takes the input, so a second one fails.
    Pipe(Mutex<Option<Input>>),
}

pub fn as_utf8(input: impl Read + Send + 'static) -> Input {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

impl Origin {
    /// With `growth`, the input gives `WouldBlock` while it has no more text yet.
    pub fn open(&self, growth: Option<Growth>) -> Result<Input> {
        match self {
            Self::File(path) => {
                let file = File::open(path).map_err(unreadable)?;
                match growth {
                    Some(growth) => Ok(as_utf8(GrowingFile { file, growth })),
                    None => Ok(as_utf8(file)),
                }
            }
            Self::Pipe(unread) => {
                let Some(pipe) = unread.lock().ok().and_then(|mut unread| unread.take()) else {
                    return Diagnostic::error("a pipe can be read only once, and this needs it twice")
                        .help("save it to a file first")
                        .into();
                };
                Ok(if growth.is_some() { Box::new(PolledPipe::new(pipe)) } else { pipe })
            }
        }
    }
}
