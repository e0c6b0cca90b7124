//! A MAT v4 file that is still being written.

use apolom_diag::Result;

use super::bytes::Bytes;
use super::v4_header::V4Header;

/// The last matrix of a file whose writer has not counted its columns yet. Each column is a sample.
#[derive(Clone)]
pub struct GrowingMatrix {
    pub variable: String,
    pub file: Bytes,
    pub header_offset: u64,
    pub data_offset: u64,
    pub column_bytes: u64,
}

pub struct SamplesSoFar {
    pub bytes: Bytes,
    pub count: u64,
    /// The writer has closed the file.
    pub is_closed: bool,
}

impl GrowingMatrix {
    pub fn poll(&self) -> Result<SamplesSoFar> {
        let declared = V4Header::read(&self.file, self.header_offset).map_or(0, |header| header.columns);
        let file = self.file.to_current_end()?;
        let bytes = file.slice(self.data_offset, file.len().saturating_sub(self.data_offset))?;
        let written = bytes.len() / self.column_bytes;
        let is_closed = declared > 0 && written >= declared;
        let count = if is_closed { declared } else { written };
        Ok(SamplesSoFar { bytes, count, is_closed })
    }
}
