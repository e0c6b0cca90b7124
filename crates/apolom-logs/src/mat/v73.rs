//! MAT v7.3, which is HDF5. This is the only module that knows the HDF5 library: it finds where each array is, and
//! the samples are then read straight from the file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Error, Result};
use hdf5_pure::{AttrValue, Dataset, Datatype, DatatypeByteOrder, File, Group, Layout, Object};

use super::array::{Array, count_of};
use super::budget::Budget;
use super::bytes::Bytes;
use super::chunks::{CHECKSUM, Chunks, DEFLATE, MAX_CHUNK_BYTES, SHUFFLE, StoredChunk};
use super::contents::{Contents, SampleStream};
use super::damage::damaged;
use super::element::{Element, Scalar};
use super::numbers::{Numbers, Storage};
use super::value::{Fields, MatValue};

type Attributes = HashMap<String, AttrValue>;

const OBJECT_MARK: &str = "MATLAB_object_decode";
/// The value of `OBJECT_MARK` for the objects that the subsystem describes.
const MCOS_OBJECT: u64 = 3;

fn unreadable(error: hdf5_pure::Error) -> Error {
    Diagnostic::error(format!("cannot read this MAT v7.3 file: {error}"))
        .help("it may be truncated or still being written; if it is from before R2008, save it again in MATLAB")
        .help("h5py must write it without `libver='latest'`")
        .into()
}

pub fn read(path: &Path, bytes: &Bytes) -> Result<Contents> {
    let file = File::open_streaming(path).map_err(unreadable)?;
    let declared = file.superblock().eof_address;
    let base = file.superblock().base_address.get();
    if bytes.len() < declared {
        return damaged(format!("it declares {declared} bytes, but has only {}", bytes.len())).into();
    }
    let mut reader = Hdf5Reader { file: bytes, budget: Budget::default() };
    let mut contents = Contents::default();
    if bytes.len() > declared.saturating_add(base) {
        contents.unfinished =
            Some(format!("its writer never flushed it: its index covers {declared} of its {} bytes", bytes.len()));
    }
    for (name, object) in members(&file.root())? {
        match (name.as_str(), object) {
            ("#subsystem#", Object::Group(group)) => {
                if let Ok(cells) = group.dataset("MCOS") {
                    contents.subsystem = reader.referenced(&cells, 0)?;
                }
            }
            ("#sigstream#", Object::Group(group)) => {
                for (number, stream) in members(&group)? {
                    if let (Ok(number), Object::Group(stream)) = (number.parse(), stream) {
                        contents.streams.insert(number, reader.sample_stream(&stream)?);
                    }
                }
            }
            (name, _) if name.starts_with('#') => {}
            (_, object) => contents.variables.push((name, reader.value(&object, 0)?)),
        }
    }
    Ok(contents)
}

fn members(group: &Group) -> Result<Vec<(String, Object)>> {
    let datasets =
        group.iter_datasets().map_err(unreadable)?.map(|(name, dataset)| (name, Object::Dataset(Box::new(dataset))));
    let groups = group.iter_groups().map_err(unreadable)?.map(|(name, group)| (name, Object::Group(group)));
    let mut members: Vec<_> = datasets.chain(groups).collect();
    members.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(members)
}

fn class_of(attributes: &Attributes) -> Option<&str> {
    attributes.get("MATLAB_class")?.as_str()
}

fn element_of(datatype: &Datatype) -> Option<Element> {
    use Scalar::*;
    let (scalar, order) = match datatype {
        Datatype::FloatingPoint { size: 4, byte_order, .. } => (F32, byte_order),
        Datatype::FloatingPoint { size: 8, byte_order, .. } => (F64, byte_order),
        Datatype::FixedPoint { size, byte_order, layout } => {
            let (signed, unsigned) = match size {
                1 => (I8, U8),
                2 => (I16, U16),
                4 => (I32, U32),
                8 => (I64, U64),
                _ => return None,
            };
            (if layout.signed { signed } else { unsigned }, byte_order)
        }
        Datatype::Enumeration { base_type, .. } => return element_of(base_type),
        _ => return None,
    };
    Some(Element { scalar, big_endian: matches!(order, DatatypeByteOrder::BigEndian) })
}

/// How the real part of each number is stored and then any imaginary one, each with its offset in bytes.
fn number_parts(datatype: &Datatype) -> Option<Vec<(Element, usize)>> {
    if let Datatype::Compound { members, .. } = datatype
        && members.len() == 2
        && members[0].name.starts_with('r')
    {
        return members
            .iter()
            .map(|member| Some((element_of(&member.datatype)?, member.byte_offset as usize)))
            .collect();
    }
    Some(vec![(element_of(datatype)?, 0)])
}

/// HDF5 lists dimensions in the opposite order to MATLAB.
fn dims_of(dataset: &Dataset) -> Result<Vec<u64>> {
    let mut dims = dataset.shape().map_err(unreadable)?;
    dims.reverse();
    Ok(dims)
}

fn is_dataset_without_class(object: &Object) -> bool {
    let Object::Dataset(dataset) = object else { return false };
    dataset.attrs().is_ok_and(|attributes| class_of(&attributes).is_none())
}

/// Transposes a struct array, which HDF5 stores as a list of cells for each field, into the fields of each element.
fn struct_array(fields: Fields) -> MatValue {
    let mut elements: Vec<Fields> = Vec::new();
    for (name, cells) in fields {
        let MatValue::Cells(cells) = cells else { continue };
        elements.resize_with(elements.len().max(cells.len()), Fields::new);
        for (element, cell) in elements.iter_mut().zip(cells) {
            element.push((name.clone(), cell));
        }
    }
    MatValue::Struct(elements)
}

/// Loads into memory an array of `size` bytes that only the HDF5 library can read.
fn load_whole(dataset: &Dataset, size: u64) -> Result<Storage> {
    if size > MAX_CHUNK_BYTES {
        let message = format!("an array of {} MB is stored in a way that cannot be streamed", size >> 20);
        return Diagnostic::error(message).help("save it as MATLAB does, plain or with gzip").into();
    }
    let bytes = if size == 0 { Vec::new() } else { dataset.read_raw().map_err(unreadable)? };
    Ok(Storage::Flat(Bytes::in_memory(bytes)))
}

fn check_chunks(dims: &[u64], chunk_dims: &[u64], element_size: usize, stored: usize) -> Result<()> {
    let chunk_bytes = count_of(chunk_dims).saturating_mul(element_size as u64);
    if chunk_dims.len() != dims.len() || !(1..=MAX_CHUNK_BYTES).contains(&chunk_bytes) {
        return damaged(format!("an array has chunks of size {chunk_dims:?}")).into();
    }
    let grid: Vec<_> =
        dims.iter().zip(chunk_dims).map(|(length, &chunk_length)| length.div_ceil(chunk_length)).collect();
    let needed = count_of(&grid);
    if needed > stored as u64 {
        return damaged(format!("an array of size {dims:?} needs {needed} chunks, but has {stored}")).into();
    }
    Ok(())
}

struct Hdf5Reader<'a> {
    file: &'a Bytes,
    budget: Budget,
}

impl Hdf5Reader<'_> {
    fn value(&mut self, object: &Object, depth: usize) -> Result<MatValue> {
        self.budget.spend(depth)?;
        match object {
            Object::Group(group) => self.group(group, depth + 1),
            Object::Dataset(dataset) => self.dataset(dataset, depth + 1),
            _ => Ok(MatValue::Other("an HDF5 object of an unknown kind".into())),
        }
    }

    fn referenced(&mut self, dataset: &Dataset, depth: usize) -> Result<Vec<MatValue>> {
        if count_of(&dataset.shape().map_err(unreadable)?) > self.file.len() {
            return damaged("a cell array has more cells than the file has bytes").into();
        }
        let mut values = Vec::new();
        for object in dataset.dereference().map_err(unreadable)? {
            values.push(self.value(&object, depth)?);
        }
        Ok(values)
    }

    fn group(&mut self, group: &Group, depth: usize) -> Result<MatValue> {
        let attributes = group.attrs().map_err(unreadable)?;
        if attributes.contains_key("MATLAB_sparse") {
            return Ok(MatValue::Other("a sparse matrix".into()));
        }
        if let Some(class) = class_of(&attributes).filter(|&class| class != "struct") {
            return Ok(MatValue::Other(format!("a {class}")));
        }
        let mut fields = Fields::new();
        let mut is_array = true;
        for (name, member) in members(group)? {
            // In a struct array, each field is a list of references with no class of its own.
            is_array &= is_dataset_without_class(&member);
            let value = self.value(&member, depth)?;
            is_array &= matches!(value, MatValue::Cells(_));
            if name == "value" && attributes.contains_key("OCTAVE_NEW_FORMAT") {
                return Ok(value);
            }
            fields.push((name, value));
        }
        Ok(if is_array { struct_array(fields) } else { MatValue::Struct(vec![fields]) })
    }

    fn dataset(&mut self, dataset: &Dataset, depth: usize) -> Result<MatValue> {
        let attributes = dataset.attrs().map_err(unreadable)?;
        let datatype = dataset.datatype().map_err(unreadable)?;
        let dims = dims_of(dataset)?;
        let class = class_of(&attributes);
        if attributes.get("MATLAB_empty").is_some_and(|flag| flag.as_u64() != Some(0)) {
            return Ok(MatValue::Empty);
        }
        if matches!(datatype, Datatype::Reference { .. }) {
            if count_of(&dims) == 0 {
                return Ok(MatValue::Empty);
            }
            return Ok(MatValue::Cells(self.referenced(dataset, depth)?));
        }
        let stride = dataset.element_size().map_err(unreadable)? as usize;
        let fits = |parts: &[(Element, usize)]| {
            parts.iter().all(|(element, offset)| offset.saturating_add(element.size()) <= stride)
        };
        let is_foreign_object = attributes.get(OBJECT_MARK).is_some_and(|kind| kind.as_u64() != Some(MCOS_OBJECT));
        let parts = match number_parts(&datatype) {
            Some(parts) if fits(&parts) && !is_foreign_object => parts,
            _ => return Ok(MatValue::Other(format!("a {}", class.unwrap_or("dataset that holds no numbers")))),
        };
        let storage = self.storage(dataset, &dims, stride)?;
        let mut numbers =
            parts.into_iter().map(|(element, offset)| Numbers { element, storage: storage.clone(), stride, offset });
        let Some(real) = numbers.next() else { return Ok(MatValue::Empty) };
        let array = Array::new(dims, real, numbers.next())?;
        Ok(if class == Some("char") {
            MatValue::text_of(array.dims[0], &array.to_vec()?)
        } else {
            MatValue::Numeric(array)
        })
    }

    fn storage(&self, dataset: &Dataset, dims: &[u64], element_size: usize) -> Result<Storage> {
        let size = count_of(dims).saturating_mul(element_size as u64);
        let filters: Vec<_> = dataset.filter_pipeline().iter().map(|filter| filter.id).collect();
        let layout = dataset.layout().map_err(unreadable)?;
        if let Layout::Contiguous { address: Some(address), size } = layout {
            return Ok(Storage::Flat(self.file.slice(address, size)?));
        }
        let Some(mut chunk_dims) = dataset.chunk_shape().map_err(unreadable)? else { return load_whole(dataset, size) };
        let are_filters_known = filters.iter().all(|filter| [DEFLATE, SHUFFLE, CHECKSUM].contains(filter));
        if size == 0 || !are_filters_known {
            return load_whole(dataset, size);
        }
        let Ok(chunks) = dataset.chunks() else { return load_whole(dataset, size) };
        chunk_dims.reverse();
        check_chunks(dims, &chunk_dims, element_size, chunks.len())?;
        let mut stored = HashMap::new();
        for chunk in chunks {
            let first_indices = chunk.offset.iter().take(dims.len()).rev();
            let position = first_indices.zip(&chunk_dims).map(|(index, chunk_length)| index / chunk_length).collect();
            let bytes = self.file.slice(chunk.address, chunk.storage_size)?;
            stored.insert(position, StoredChunk { bytes, filter_mask: chunk.filter_mask });
        }
        Ok(Storage::Chunked(Arc::new(Chunks { dims: dims.to_vec(), chunk_dims, element_size, filters, stored })))
    }

    /// The samples of a stream are raw bytes, whatever the shape of the dataset that holds them.
    fn sample_stream(&mut self, group: &Group) -> Result<SampleStream> {
        let attributes = group.attrs().map_err(unreadable)?;
        let data = group.dataset("#data#").ok();
        let data_attributes = data.as_ref().and_then(|data| data.attrs().ok()).unwrap_or_default();
        let number = |name: &str| {
            let stored = || Some(*group.dataset(name).ok()?.read_f64().ok()?.first()? as u64);
            let attribute = attributes.get(name).or_else(|| data_attributes.get(name));
            attribute.and_then(|value| value.as_u64().or_else(|| Some(value.as_f64()? as u64))).or_else(stored)
        };
        let length = number("#length#").unwrap_or(0);
        let sample_size = number("#sampleSize#").unwrap_or(0);
        let bytes = match &data {
            Some(data) => self.raw_bytes(data)?,
            None => Bytes::in_memory(Vec::new()),
        };
        Ok(SampleStream { bytes: bytes.slice(0, length.saturating_mul(sample_size))?, length, sample_size })
    }

    fn raw_bytes(&self, dataset: &Dataset) -> Result<Bytes> {
        let dims = dims_of(dataset)?;
        let chunks = match self.storage(dataset, &dims, dataset.element_size().map_err(unreadable)? as usize)? {
            Storage::Flat(bytes) => return Ok(bytes),
            Storage::Chunked(chunks) => chunks,
        };
        let axis = dims.iter().rposition(|&length| length > 1).unwrap_or(0);
        let is_in_order = chunks.chunk_dims[..axis] == dims[..axis] && count_of(&chunks.chunk_dims[axis + 1..]) == 1;
        if !is_in_order || !chunks.filters.is_empty() {
            return Ok(Bytes::in_memory(dataset.read_raw().map_err(unreadable)?));
        }
        let mut pieces = dataset.chunks().map_err(unreadable)?;
        pieces.sort_by(|a, b| a.offset.cmp(&b.offset));
        let size = count_of(&chunks.chunk_dims) * chunks.element_size as u64;
        let addresses = pieces.iter().map(|chunk| chunk.address).collect();
        self.file.in_pieces(size, addresses).slice(0, count_of(&dims) * chunks.element_size as u64)
    }
}
