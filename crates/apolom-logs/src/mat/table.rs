//! Arrays that share a time vector, streamed as one table.

use apolom_diag::Result;
use apolom_trace::{Block, Growth, Progress, Reading, Stream, Table, TableInfo};

use rayon::prelude::*;

use super::array::{Along, Numbers, Place, Reader};
use super::v4::Growing;
use crate::stamps::in_seconds;

/// One array's share of a table's columns.
#[derive(Clone)]
pub struct Part {
    pub numbers: Numbers,
    pub along: Along,
    pub width: usize,
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
pub enum Time {
    /// In this column of the table.
    Stored(usize),
    Uniform {
        start: f64,
        step: f64,
    },
}

#[derive(Clone)]
pub struct MatTable {
    pub info: TableInfo,
    pub time: Time,
    pub seconds_per_unit: f64,
    /// Neither the file nor its layout says that.
    pub lacks_unit: bool,
    /// How the time was chosen, if that was a guess.
    pub time_guess: Option<String>,
    pub growing: Option<Growing>,
    parts: Vec<(usize, Part)>,
}

impl MatTable {
    pub fn new(info: TableInfo, time: Time) -> Self {
        Self {
            info,
            time,
            seconds_per_unit: 1.0,
            lacks_unit: false,
            time_guess: None,
            growing: None,
            parts: Vec::new(),
        }
    }

    pub fn rows(&self) -> u64 {
        self.info.rows.unwrap_or(0)
    }

    /// Returns the columns that the part's elements get.
    pub fn add(&mut self, part: Part) -> std::ops::Range<usize> {
        let first = self.parts.last().map_or(0, |(first, last)| first + last.width);
        let columns = first..first + part.width;
        self.parts.push((first, part));
        columns
    }
}

impl Table for MatTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn warnings(&self) -> Vec<String> {
        self.time_guess.iter().cloned().collect()
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let stored_time = if let Time::Stored(column) = self.time { Some(column) } else { None };
        let mut wanted: Vec<_> = (reading.columns.iter().copied().chain(stored_time).enumerate())
            .map(|(slot, column)| {
                let part = self.parts.partition_point(|(first, _)| *first <= column) - 1;
                (part, column - self.parts[part].0, slot)
            })
            .collect();
        wanted.sort_unstable();
        let source = |group: &[(usize, usize, usize)]| {
            let part = self.parts[group[0].0].1.clone();
            let reader = Reader::new(&part.numbers, part.width as u64, self.rows(), part.along, group.len());
            Source { part, reader, elements: group.iter().map(|&(_, element, slot)| (element, slot)).collect() }
        };
        let following = self.growing.clone().zip(reading.growth.clone());
        Ok(Box::new(Cursor {
            rows: if following.is_some() { 0 } else { self.rows() },
            sources: wanted.chunk_by(|a, b| a.0 == b.0).map(source).collect(),
            columns: reading.columns.len(),
            following,
            time: self.time,
            seconds_per_unit: self.seconds_per_unit,
            file: self.info.file.clone(),
            at: 0,
        }))
    }
}

struct Source {
    part: Part,
    reader: Reader,
    /// Each element that is wanted, and where in the block it goes. Time goes after the last column.
    elements: Vec<(usize, usize)>,
}

impl Source {
    fn is_packed(&self) -> bool {
        matches!(&self.part.numbers.place, Place::Flat(bytes) if bytes.is_packed())
    }
}

struct Cursor {
    sources: Vec<Source>,
    columns: usize,
    following: Option<(Growing, Growth)>,
    time: Time,
    seconds_per_unit: f64,
    file: String,
    rows: u64,
    at: u64,
}

impl Cursor {
    /// Looks for new samples, and says whether more may come.
    fn poll(&mut self) -> Result<bool> {
        let Some((growing, growth)) = &self.following else { return Ok(false) };
        let has_stopped = growth.has_stopped();
        let (bytes, rows, is_closed) = growing.poll()?;
        if rows < self.at {
            return super::damaged("it got shorter while it was being read").into();
        }
        for Source { part, reader, .. } in &mut self.sources {
            part.numbers.place = Place::Flat(bytes.clone());
            *reader = Reader::new(&part.numbers, part.width as u64, rows, part.along, 0);
        }
        // The Xcos dumper writes its first sample again and again, until the model has settled.
        let may_grow = !is_closed && !has_stopped;
        self.rows = if may_grow && rows == 1 { 0 } else { rows };
        Ok(may_grow)
    }

    fn fill(&mut self, most: u64, block: &mut Block) -> Result<Progress> {
        let may_grow = self.at == self.rows && self.poll()?;
        let count = self.rows.saturating_sub(self.at).min(most) as usize;
        if count == 0 {
            return Ok(if may_grow { Progress::Waiting } else { Progress::Ended });
        }
        block.resize(self.columns, count);
        let mut slots: Vec<_> = block.columns.iter_mut().chain([&mut block.time]).map(Vec::as_mut_slice).collect();
        let is_slow = self.sources.iter().filter(|source| source.is_packed()).count() > 1;
        let shares = self.sources.iter_mut().map(|source| {
            let wanted: Vec<_> =
                source.elements.iter().map(|&(element, slot)| (element, std::mem::take(&mut slots[slot]))).collect();
            (source, wanted)
        });
        let (shares, at) = (shares.collect::<Vec<_>>(), self.at);
        let read = |(source, mut wanted): (&mut Source, Vec<(usize, &mut [f64])>)| {
            source.reader.read(at, &mut wanted)?;
            if source.part.is_negated {
                wanted.iter_mut().flat_map(|(_, values)| values.iter_mut()).for_each(|value| *value = -*value);
            }
            Ok(())
        };
        match is_slow {
            true => shares.into_par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<()>>()?,
            false => shares.into_iter().try_for_each(read)?,
        }
        if let Time::Uniform { start, step } = self.time {
            let first = self.at as f64;
            block.time.iter_mut().zip(0u32..).for_each(|(time, row)| *time = start + (first + f64::from(row)) * step);
        }
        if self.seconds_per_unit != 1.0 {
            for time in &mut block.time {
                *time = in_seconds(*time, self.seconds_per_unit);
            }
        }
        self.at += count as u64;
        Ok(Progress::Rows)
    }
}

impl Stream for Cursor {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        self.fill(Block::rows_for(self.columns) as u64, block).map_err(|error| error.in_file(&self.file))
    }

    fn can_seek(&self) -> bool {
        let rows = Block::rows_for(self.columns);
        self.following.is_none() && self.sources.iter().all(|source| source.reader.can_seek(rows))
    }

    fn read_rows(&mut self, rows: std::ops::Range<u64>, block: &mut Block) -> Result<Progress> {
        self.at = rows.start;
        self.fill(rows.end - rows.start, block).map_err(|error| error.in_file(&self.file))
    }
}
