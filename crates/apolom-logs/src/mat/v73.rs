//! MAT v7.3, which is HDF5. This is the only module that knows the HDF5 library: it finds where each array is, and
//! the samples are then read straight from the file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Error, Result};
use hdf5_pure::{AttrValue, Dataset, Datatype, DatatypeByteOrder, File, Group, Layout, Object};

use super::array::{Array, Element, Numbers, Place, Scalar, count_of};
use super::bytes::Bytes;
use super::chunks::{CHECKSUM, Chunks, DEFLATE, MAX_CHUNK_BYTES, SHUFFLE};
use super::streams::SampleStream;
use super::value::{Fields, Value};
use super::{Budget, Contents, damaged};

type Attributes = HashMap<String, AttrValue>;

const OBJECT_MARK: &str = "MATLAB_object_decode";

fn unreadable(error: hdf5_pure::Error) -> Error {
    Diagnostic::error(format!("cannot read this MAT v7.3 file: {error}"))
        .help("it may be truncated or still being written; if it is from before R2008, save it again in MATLAB")
        .help("h5py must write it without `libver='latest'`")
        .into()
}

pub fn read(path: &Path, bytes: &Bytes) -> Result<Contents> {
    let file = File::open_streaming(path).map_err(unreadable)?;
    let (declared, base) = (file.superblock().eof_address, file.superblock().base_address.get());
    if bytes.len() < declared {
        return damaged(format!("it declares {declared} bytes, but has only {}", bytes.len())).into();
    }
    let mut reader = Reader { file: bytes, budget: Budget::default() };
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
            let by_size = if layout.signed { [I8, I16, I32, I64] } else { [U8, U16, U32, U64] };
            (by_size[[1, 2, 4, 8].iter().position(|known| known == size)?], byte_order)
        }
        Datatype::Enumeration { base_type, .. } => return element_of(base_type),
        _ => return None,
    };
    Some(Element { scalar, big_endian: matches!(order, DatatypeByteOrder::BigEndian) })
}

struct Reader<'a> {
    file: &'a Bytes,
    budget: Budget,
}

impl Reader<'_> {
    fn value(&mut self, object: &Object, depth: usize) -> Result<Value> {
        self.budget.spend(depth)?;
        match object {
            Object::Group(group) => self.group(group, depth + 1),
            Object::Dataset(dataset) => self.dataset(dataset, depth + 1),
            _ => Ok(Value::Other("an HDF5 object of an unknown kind".into())),
        }
    }

    fn referenced(&mut self, dataset: &Dataset, depth: usize) -> Result<Vec<Value>> {
        if count_of(&dataset.shape().map_err(unreadable)?) > self.file.len() {
            return damaged("a cell array has more cells than the file has bytes").into();
        }
        dataset.dereference().map_err(unreadable)?.iter().map(|object| self.value(object, depth)).collect()
    }

    fn group(&mut self, group: &Group, depth: usize) -> Result<Value> {
        let attributes = group.attrs().map_err(unreadable)?;
        if attributes.contains_key("MATLAB_sparse") {
            return Ok(Value::Other("a sparse matrix".into()));
        }
        if let Some(class) = class_of(&attributes).filter(|&class| class != "struct") {
            return Ok(Value::Other(format!("a {class}")));
        }
        let (mut fields, mut is_array) = (Fields::new(), true);
        for (name, member) in members(group)? {
            // In a struct array, each field is a list of references with no class of its own.
            is_array &= matches!(&member, Object::Dataset(dataset) if dataset.attrs().is_ok_and(|own| class_of(&own).is_none()));
            let value = self.value(&member, depth)?;
            is_array &= matches!(value, Value::Cells(_));
            if name == "value" && attributes.contains_key("OCTAVE_NEW_FORMAT") {
                return Ok(value);
            }
            fields.push((name, value));
        }
        if !is_array {
            return Ok(Value::Struct(vec![fields]));
        }
        let mut elements: Vec<Fields> = Vec::new();
        for (name, cells) in fields {
            let Value::Cells(cells) = cells else { continue };
            elements.resize_with(elements.len().max(cells.len()), Fields::new);
            elements.iter_mut().zip(cells).for_each(|(element, cell)| element.push((name.clone(), cell)));
        }
        Ok(Value::Struct(elements))
    }

    fn dataset(&mut self, dataset: &Dataset, depth: usize) -> Result<Value> {
        let attributes = dataset.attrs().map_err(unreadable)?;
        let datatype = dataset.datatype().map_err(unreadable)?;
        let mut dims = dataset.shape().map_err(unreadable)?;
        dims.reverse();
        let class = class_of(&attributes);
        if attributes.get("MATLAB_empty").is_some_and(|flag| flag.as_u64() != Some(0)) {
            return Ok(Value::Empty);
        }
        let parts = match &datatype {
            Datatype::Reference { .. } if count_of(&dims) == 0 => return Ok(Value::Empty),
            Datatype::Reference { .. } => return Ok(Value::Cells(self.referenced(dataset, depth)?)),
            Datatype::Compound { members, .. } if members.len() == 2 && members[0].name.starts_with('r') => members
                .iter()
                .map(|member| Some((element_of(&member.datatype)?, member.byte_offset as usize)))
                .collect(),
            other => element_of(other).map(|element| vec![(element, 0)]),
        };
        let stride = dataset.element_size().map_err(unreadable)? as usize;
        let fits = |parts: &Vec<(Element, usize)>| {
            parts.iter().all(|(element, offset)| offset.saturating_add(element.size()) <= stride)
        };
        let is_foreign_object = attributes.get(OBJECT_MARK).is_some_and(|kind| kind.as_u64() != Some(3));
        let Some(parts) = parts.filter(fits).filter(|_| !is_foreign_object) else {
            return Ok(Value::Other(format!("a {}", class.unwrap_or("dataset that holds no numbers"))));
        };
        let place = self.place(dataset, &dims, stride)?;
        let mut numbers =
            parts.into_iter().map(|(element, offset)| Numbers { element, place: place.clone(), stride, offset });
        let Some(real) = numbers.next() else { return Ok(Value::Empty) };
        let array = Array::new(dims, real, numbers.next())?;
        Ok(if class == Some("char") { Value::text_of(array.dims[0], &array.to_vec()?) } else { Value::Numeric(array) })
    }

    fn place(&self, dataset: &Dataset, dims: &[u64], element_size: usize) -> Result<Place> {
        let size = count_of(dims).saturating_mul(element_size as u64);
        let filters: Vec<_> = dataset.filter_pipeline().iter().map(|filter| filter.id).collect();
        let layout = dataset.layout().map_err(unreadable)?;
        if let Layout::Contiguous { address: Some(address), size } = layout {
            return Ok(Place::Flat(self.file.slice(address, size)?));
        }
        let chunk_dims = dataset.chunk_shape().map_err(unreadable)?.filter(|_| size > 0);
        let is_ours = filters.iter().all(|filter| [DEFLATE, SHUFFLE, CHECKSUM].contains(filter));
        let (Some(mut chunk_dims), true, Ok(chunks)) = (chunk_dims, is_ours, dataset.chunks()) else {
            if size > MAX_CHUNK_BYTES {
                let message = format!("an array of {} MB is stored in a way that cannot be streamed", size >> 20);
                return Diagnostic::error(message).help("save it as MATLAB does, plain or with gzip").into();
            }
            let bytes = if size == 0 { Vec::new() } else { dataset.read_raw().map_err(unreadable)? };
            return Ok(Place::Flat(Bytes::in_memory(bytes)));
        };
        chunk_dims.reverse();
        let chunk_bytes = count_of(&chunk_dims).saturating_mul(element_size as u64);
        if chunk_dims.len() != dims.len() || !(1..=MAX_CHUNK_BYTES).contains(&chunk_bytes) {
            return damaged(format!("an array has chunks of size {chunk_dims:?}")).into();
        }
        let needed =
            count_of(&dims.iter().zip(&chunk_dims).map(|(length, size)| length.div_ceil(*size)).collect::<Vec<_>>());
        if needed > chunks.len() as u64 {
            return damaged(format!("an array of size {dims:?} needs {needed} chunks, but has {}", chunks.len()))
                .into();
        }
        let mut stored = HashMap::new();
        for chunk in chunks {
            let cell = chunk
                .offset
                .iter()
                .take(dims.len())
                .rev()
                .zip(&chunk_dims)
                .map(|(offset, size)| offset / size)
                .collect();
            stored.insert(cell, (self.file.slice(chunk.address, chunk.storage_size)?, chunk.filter_mask));
        }
        Ok(Place::Chunked(Arc::new(Chunks { dims: dims.to_vec(), chunk_dims, element_size, filters, stored })))
    }

    /// The samples of a stream are raw bytes, whatever the shape of the dataset that holds them.
    fn sample_stream(&mut self, group: &Group) -> Result<SampleStream> {
        let attributes = group.attrs().map_err(unreadable)?;
        let data = group.dataset("#data#").ok();
        let of_data = data.as_ref().and_then(|data| data.attrs().ok()).unwrap_or_default();
        let number = |name: &str| {
            let stored = || Some(*group.dataset(name).ok()?.read_f64().ok()?.first()? as u64);
            let attribute = attributes.get(name).or_else(|| of_data.get(name));
            attribute.and_then(|value| value.as_u64().or_else(|| Some(value.as_f64()? as u64))).or_else(stored)
        };
        let (length, sample_size) = (number("#length#").unwrap_or(0), number("#sampleSize#").unwrap_or(0));
        let bytes = data.as_ref().map(|data| self.in_order(data)).transpose()?.unwrap_or(Bytes::in_memory(Vec::new()));
        Ok(SampleStream { bytes: bytes.slice(0, length.saturating_mul(sample_size))?, length, sample_size })
    }

    fn in_order(&self, dataset: &Dataset) -> Result<Bytes> {
        let mut dims = dataset.shape().map_err(unreadable)?;
        dims.reverse();
        let chunks = match self.place(dataset, &dims, dataset.element_size().map_err(unreadable)? as usize)? {
            Place::Flat(bytes) => return Ok(bytes),
            Place::Chunked(chunks) => chunks,
        };
        let axis = dims.iter().rposition(|&length| length > 1).unwrap_or(0);
        let is_in_order = chunks.chunk_dims[..axis] == dims[..axis] && count_of(&chunks.chunk_dims[axis + 1..]) == 1;
        if !is_in_order || !chunks.filters.is_empty() {
            return Ok(Bytes::in_memory(dataset.read_raw().map_err(unreadable)?));
        }
        let mut pieces = dataset.chunks().map_err(unreadable)?;
        pieces.sort_by(|a, b| a.offset.cmp(&b.offset));
        let size = count_of(&chunks.chunk_dims) * chunks.element_size as u64;
        self.file
            .in_pieces(size, pieces.iter().map(|chunk| chunk.address).collect())
            .slice(0, count_of(&dims) * chunks.element_size as u64)
    }
}
