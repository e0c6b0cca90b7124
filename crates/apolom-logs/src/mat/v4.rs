//! MAT v4: matrices one after another, each behind five integers and its name.

use apolom_diag::Result;

use super::array::{Array, Element, Numbers, Scalar};
use super::bytes::Bytes;
use super::value::Value;
use super::{Budget, Contents, damaged};

const HEADER_BYTES: usize = 20;
const LONGEST_NAME: u32 = 4096;
const TEXT: u32 = 1;
const SPARSE: u32 = 2;

pub struct Header {
    element: Element,
    kind: u32,
    rows: u64,
    columns: u64,
    is_complex: bool,
    name_length: u64,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let words = bytes.get(..HEADER_BYTES)?.as_chunks().0;
        let big_endian = u32::from_le_bytes(words[0]) > 999;
        let word =
            |index: usize| if big_endian { u32::from_be_bytes(words[index]) } else { u32::from_le_bytes(words[index]) };
        let code = word(0).checked_sub(if big_endian { 1000 } else { 0 })?;
        let scalar =
            *[Scalar::F64, Scalar::F32, Scalar::I32, Scalar::I16, Scalar::U16, Scalar::U8].get(code as usize / 10)?;
        (code % 10 <= SPARSE && word(3) <= 1 && (2..=LONGEST_NAME).contains(&word(4))).then(|| Self {
            element: Element { scalar, big_endian },
            kind: code % 10,
            rows: word(1).into(),
            columns: word(2).into(),
            is_complex: word(3) == 1,
            name_length: word(4).into(),
        })
    }

    fn at(file: &Bytes, offset: u64) -> Option<Self> {
        let mut bytes = [0; HEADER_BYTES];
        file.read_at(offset, &mut bytes).ok().and_then(|()| Self::parse(&bytes))
    }

    /// Samples can look like a header by chance, but hardly like one with a name.
    fn name(&self, file: &Bytes, offset: u64) -> Option<String> {
        let bytes = file.slice(offset + HEADER_BYTES as u64, self.name_length).and_then(|name| name.to_vec()).ok()?;
        let name = bytes
            .split(|&byte| byte == 0)
            .next()
            .filter(|name| !name.is_empty() && name.iter().all(|&byte| byte >= b' '))?;
        Some(String::from_utf8_lossy(name).into_owned())
    }
}

/// The last matrix of a file whose writer has not counted its columns yet.
#[derive(Clone)]
pub struct Growing {
    pub variable: String,
    file: Bytes,
    header: u64,
    data: u64,
    record_bytes: u64,
}

impl Growing {
    /// The samples that are there now, how many they are, and whether the writer has closed the file.
    pub fn poll(&self) -> Result<(Bytes, u64, bool)> {
        let counted = Header::at(&self.file, self.header).map_or(0, |header| header.columns);
        let file = self.file.regrown()?;
        let samples = file.slice(self.data, file.len().saturating_sub(self.data))?;
        let whole = samples.len() / self.record_bytes;
        Ok(if counted > 0 && whole >= counted { (samples, counted, true) } else { (samples, whole, false) })
    }
}

pub fn read(file: &Bytes, may_grow: bool) -> Result<Contents> {
    let (mut contents, mut budget, mut at) = (Contents::default(), Budget::default(), 0);
    let named_header = |at: u64| Header::at(file, at).and_then(|header| Some((header.name(file, at)?, header)));
    while at < file.len() {
        budget.spend(0)?;
        let (name, mut header) = named_header(at).ok_or_else(|| damaged(format!("no matrix starts at byte {at}")))?;
        let data = at + HEADER_BYTES as u64 + header.name_length;
        let record_bytes = header.rows * header.element.size() as u64;
        // Some writers know the count of samples from the start.
        let is_short = may_grow
            && at == 0
            && header.rows < header.columns
            && record_bytes.saturating_mul(header.columns) > file.len() - data;
        let is_unfinished =
            (is_short || header.columns == 0 && named_header(data).is_none()) && header.rows > 1 && header.kind == 0;
        if is_unfinished {
            header.columns = (file.len() - data) / record_bytes;
            let recovered = apolom_diag::plural(header.columns, "sample");
            contents.unfinished =
                Some(format!("its writer never counted the samples of `{name}`; {recovered} can be recovered"));
            contents.growing =
                Some(Growing { variable: name.clone(), file: file.clone(), header: at, data, record_bytes });
        }
        let size = record_bytes.saturating_mul(header.columns);
        let part = |index: u64| file.slice(data + index * size, size).map(|bytes| Numbers::flat(header.element, bytes));
        let (real, imaginary) = (part(0)?, header.is_complex.then(|| part(1)).transpose()?);
        at = if is_unfinished { file.len() } else { data + size * (1 + u64::from(header.is_complex)) };
        let array = Array::new(vec![header.rows, header.columns], real, imaginary)?;
        let value = match header.kind {
            TEXT => Value::text_of(header.rows, &array.to_vec()?),
            SPARSE => Value::Other("a sparse matrix".into()),
            _ => Value::Numeric(array),
        };
        contents.variables.push((name, value));
    }
    Ok(contents)
}

pub fn time_reached(file: std::fs::File) -> Option<f64> {
    let growing = read(&Bytes::of_file(file).ok()?, true).ok()?.growing?;
    let (samples, count, _) = growing.poll().ok()?;
    let mut stamp = [0; 8];
    samples.read_at(count.checked_sub(1)? * growing.record_bytes, &mut stamp).ok()?;
    Some(f64::from_le_bytes(stamp))
}
