//! ASAM MDF 4, as test benches and bus loggers write it. Each channel group is a table with its own time.

mod blocks;
mod channels;
mod conversions;
mod data;
mod records;
mod signals;

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};

use crate::records::MOST_ELEMENTS;
use crate::{Log, Options};
use blocks::{Block, BlockFile, damaged, number_at};
use channels::{ChannelReader, Layout};
use data::Data;
use records::{DataGroup, GroupRecords, Length, MOST_RECORD_BYTES};
use signals::Group;

const FINISHED_MARK: &[u8] = b"MDF     ";
const UNFINISHED_MARK: &[u8] = b"UnFinMF ";
const HEADER_OFFSET: u64 = 64;
/// Among the flags of an unfinished file.
const LACKS_LAST_LENGTH: u64 = 4;
/// Among the flags of a channel group.
const HAS_VARYING_LENGTH: u64 = 1;
const RAW_FRAMES: &str = "this log holds raw bus frames, which need the bus's DBC or LDF file to become signals; \
    decode them first, as with asammdf's `extract_bus_logging`";

pub fn fits(head: &[u8]) -> bool {
    (head.starts_with(FINISHED_MARK) || head.starts_with(UNFINISHED_MARK)) && head.contains(&0)
}

pub fn read(path: &Path, file: File, head: &[u8], options: &Options) -> Result<Log> {
    let file = BlockFile::new(file)?;
    let version = number_at(&file.bytes(0, HEADER_OFFSET)?, 28, 2);
    if !(400..500).contains(&version) {
        return Diagnostic::error(format!(
            "this is MDF {}.{:02}, and Apolom reads MDF 4",
            version / 100,
            version % 100
        ))
        .help("save it as MDF 4.1, or convert it, as with asammdf's `convert`")
        .into();
    }
    let mut reader = Reader {
        file: &file,
        path,
        log: Log::with_own_time(path, &options.hints),
        groups: Vec::new(),
        group_count: 0,
        elements_left: MOST_ELEMENTS,
    };
    let is_unfinished = head.starts_with(UNFINISHED_MARK);
    if is_unfinished {
        reader.log.unfinished = Some("its writer never closed it, so nothing shows where the recording ends".into());
    }
    let data_groups = file.chain(file.block(HEADER_OFFSET, &[b"HD"])?.link(0), b"DG")?;
    let last_data = data_groups.iter().map(|block| block.link(2)).max();
    for block in &data_groups {
        let lacks_length = is_unfinished && number_at(head, 60, 2) & LACKS_LAST_LENGTH != 0;
        reader.add_data_group(block, lacks_length && Some(block.link(2)) == last_data)?;
    }
    Ok(reader.into_log())
}

struct Reader<'a> {
    file: &'a BlockFile,
    path: &'a Path,
    log: Log,
    groups: Vec<Group>,
    group_count: usize,
    elements_left: usize,
}

fn layout_of(group: &Block) -> Layout {
    Layout { data_bytes: group.number(24, 4) as usize, invalidation_bytes: group.number(28, 4) as usize }
}

fn length_of(group: &Block) -> Length {
    let Layout { data_bytes, invalidation_bytes } = layout_of(group);
    if group.number(16, 2) & HAS_VARYING_LENGTH != 0 {
        Length::Varying
    } else {
        Length::Fixed(data_bytes + invalidation_bytes)
    }
}

impl Reader<'_> {
    fn add_data_group(&mut self, block: &Block, lacks_length: bool) -> Result<()> {
        let groups = self.file.chain(block.link(1), b"CG")?;
        let id_bytes = block.number(0, 1) as usize;
        let lengths: foldhash::HashMap<_, _> =
            groups.iter().map(|group| (group.number(0, 8), length_of(group))).collect();
        if id_bytes > 8 || lengths.len() < groups.len() || (id_bytes == 0 && groups.len() > 1) {
            return damaged(format!("the records of `group{}` cannot be told from others", self.group_count)).into();
        }
        let data = Arc::new(Data::find(self.file, self.path, block.link(2), lacks_length)?);
        let data_group = Arc::new(DataGroup { data, id_bytes, lengths });
        let census = data_group.census()?;
        if data_group.data.is_cut || (census.has_rest && id_bytes > 0) {
            self.log.unfinished.get_or_insert(format!("the samples of `group{}` break off", self.group_count));
        }
        for group in &groups {
            let id = group.number(0, 8);
            let rows = census.counts.get(&id).copied().unwrap_or(0);
            if let Length::Fixed(record_bytes) = length_of(group) {
                self.add_group(group, GroupRecords { data_group: data_group.clone(), id, record_bytes }, rows)?;
            }
            self.group_count += 1;
        }
        Ok(())
    }

    fn add_group(&mut self, block: &Block, records: GroupRecords, rows: u64) -> Result<()> {
        let number = self.group_count;
        if records.record_bytes > MOST_RECORD_BYTES {
            let limit = MOST_RECORD_BYTES >> 20;
            return damaged(format!("a record of `group{number}` is over the limit of {limit} MB")).into();
        }
        let declared = block.number(8, 8);
        if declared != rows && records.record_bytes > 0 {
            self.log.unfinished.get_or_insert(format!("`group{number}` declares {declared} samples, and has {rows}"));
        }
        let layout = layout_of(block);
        let mut reader =
            ChannelReader { file: self.file, layout, elements_left: &mut self.elements_left, channels: Vec::new() };
        reader.add_list(block.link(1), "", 0)?;
        let rows = if records.record_bytes > 0 { rows } else { 0 };
        self.groups.push(Group { number, records, rows, channels: reader.channels });
        Ok(())
    }

    fn into_log(mut self) -> Log {
        let with_samples = self.groups.iter().filter(|group| group.rows > 0).flat_map(|group| &group.channels);
        let mut names: HashSet<_> = with_samples.map(|channel| channel.name.clone()).collect();
        if names.iter().any(|name| name.starts_with("CAN_DataFrame.") || name.starts_with("LIN_Frame.")) {
            self.log.advice = Some(RAW_FRAMES.into());
            self.log.notes.push(RAW_FRAMES.to_owned().into());
        }
        for mut group in self.groups {
            // Loggers declare groups that they never fill. Those must not make a name ambiguous.
            if group.rows == 0 {
                group.channels.retain(|channel| channel.is_time || names.insert(channel.name.clone()));
            }
            group.add_to(&mut self.log);
        }
        let mut texts = HashSet::new();
        self.log.notes.retain(|note| texts.insert(note.text.clone()));
        self.log
    }
}
