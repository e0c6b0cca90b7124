//! A waveform is a line of stamps over a line for each column. `.` is no sample.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Aligner, MustMerge};
use crate::{Block, MISSING, is_missing};

fn block(time: Vec<f64>, columns: Vec<Vec<f64>>) -> Arc<Block> {
    let has_gaps = columns.iter().flatten().copied().any(is_missing);
    let has_repeats = time.array_windows().any(|[earlier, later]| earlier == later);
    Arc::new(Block { time, columns, has_gaps, has_repeats })
}

fn parse(waveform: &[&str]) -> Arc<Block> {
    let number = |word: &str| if word == "." { MISSING } else { word.parse().unwrap() };
    let numbers = |line: &&str| line.split_whitespace().map(number).collect();
    block(numbers(&waveform[0]), waveform[1..].iter().map(numbers).collect())
}

/// An aligner, and all that it has handed on.
struct Bench {
    aligner: Aligner,
    /// The stamp of each instant, and then its values.
    instants: Vec<Vec<f64>>,
    has_single_stamps: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    InStep,
    Merging,
    Events,
}

impl Bench {
    fn new(widths: &[usize], mode: Mode) -> Self {
        let columns = widths.iter().map(|&width| (0..width).collect()).collect();
        let aligner = Aligner::new(columns, mode == Mode::Merging, mode == Mode::Events);
        Self { aligner, instants: Vec::new(), has_single_stamps: false }
    }

    /// Aligns whole tables.
    fn run(mode: Mode, tables: &[&[&str]]) -> Result<Self, MustMerge> {
        let widths: Vec<_> = tables.iter().map(|table| table.len() - 1).collect();
        let mut bench = Self::new(&widths, mode);
        for (source, table) in tables.iter().enumerate() {
            bench.aligner.push(source, &parse(table));
            bench.aligner.end(source);
        }
        bench.drain()?;
        Ok(bench)
    }

    fn drain(&mut self) -> Result<(), MustMerge> {
        self.aligner.drain(&mut |rows| {
            self.has_single_stamps |= rows.has_single_stamps;
            for (row, &stamp) in rows.time.iter().enumerate() {
                let mut instant = vec![stamp];
                instant.extend(rows.columns.iter().map(|column| column[row]));
                self.instants.push(instant);
            }
        })
    }

    fn feed(&mut self, source: usize, waveform: &[&str]) {
        self.aligner.push(source, &parse(waveform));
        self.drain().unwrap();
    }

    #[track_caller]
    fn assert_gave(&self, waveform: &[&str]) {
        let word = |value: f64| if is_missing(value) { ".".to_owned() } else { value.to_string() };
        let line = |index: usize| self.instants.iter().map(|instant| word(instant[index])).collect();
        let given: Vec<Vec<String>> = (0..waveform.len()).map(line).collect();
        let expected: Vec<Vec<&str>> = waveform.iter().map(|line| line.split_whitespace().collect()).collect();
        assert_eq!(given, expected);
    }
}

// Formatting would put the lines of a waveform side by side.
#[rustfmt::skip]
mod waveforms {
    use super::{Bench, Mode};

    #[test]
    fn equal_stamps_stay_in_step() {
        let bench = Bench::run(Mode::InStep, &[
            &["0 1 2",
              "5 6 7"],
            &["0 1 2",
              "1 0 1"],
        ]).unwrap();
        bench.assert_gave(
            &["0 1 2",
              "5 6 7",
              "1 0 1"]);
        assert!(bench.aligner.is_in_step());
        assert_eq!(bench.aligner.span(), Some((0.0, 2.0)));
    }

    #[test]
    fn a_signal_holds_its_last_value_between_its_stamps() {
        let bench = Bench::run(Mode::InStep, &[
            &["0   2   4",
              "5   6   7"],
            &["0 1   3  ",
              "1 2   3  "],
        ]).unwrap();
        bench.assert_gave(
            &["0 1 2 3 4",
              "5 5 6 6 7",
              "1 2 2 3 3"]);
        assert!(!bench.aligner.is_in_step());
    }

    #[test]
    fn a_signal_has_no_value_before_its_first_sample() {
        let bench = Bench::run(Mode::InStep, &[
            &["0 1 2",
              "5 6 7",
              ". . ."],
            &["    2",
              "    1"],
        ]).unwrap();
        bench.assert_gave(
            &["0 1 2",
              "5 6 7",
              ". . .",
              ". . 1"]);
        assert_eq!(Vec::from_iter(bench.aligner.unsampled()), [1]);
    }

    #[test]
    fn a_row_with_no_sample_is_no_instant() {
        let bench = Bench::run(Mode::InStep, &[
            &["0 1 2 3",
              "5 . . 7",
              "1 . 2 3"],
        ]).unwrap();
        bench.assert_gave(
            &["0   2 3",
              "5   5 7",
              "1   2 3"]);
    }

    #[test]
    fn in_step_only_an_exact_repeat_counts_once() {
        let bench = Bench::run(Mode::InStep, &[
            &["0 1 1 2 2 3   3",
              "5 6 6 7 8 NaN NaN"],
        ]).unwrap();
        bench.assert_gave(
            &["0 1   2 2 3",
              "5 6   7 8 NaN"]);
    }

    #[test]
    fn events_keep_their_exact_repeats() {
        let events = ["0 1 1",
                      "5 6 6"];
        Bench::run(Mode::Events, &[&events]).unwrap().assert_gave(&events);
    }

    #[test]
    fn stamps_that_part_after_a_repeat_are_merged_from_the_start() {
        let tables: [&[&str]; 2] = [
            &["0 0 1  ",
              "5 6 7  "],
            &["0 0   2",
              "1 1   3"],
        ];
        assert!(Bench::run(Mode::InStep, &tables).is_err());
        let bench = Bench::run(Mode::Merging, &tables).unwrap();
        bench.assert_gave(
            &["  0 1 2",
              "  6 7 7",
              "  1 1 3"]);
        assert_eq!(bench.aligner.passed_over(), 1);
    }

    #[test]
    fn a_nan_is_not_passed_over() {
        let bench = Bench::run(Mode::Merging, &[
            &["0 0   0 1",
              "5 NaN 6 7"],
        ]).unwrap();
        bench.assert_gave(
            &["  0     1",
              "  NaN   7"]);
    }

    #[test]
    fn a_value_held_from_an_earlier_stamp_gives_way_to_a_later_row() {
        let bench = Bench::run(Mode::Merging, &[
            &["0   1 1",
              "NaN . 6",
              "5   . 7",
              "1   2 ."],
        ]).unwrap();
        bench.assert_gave(
            &["0   1",
              "NaN 6",
              "5   7",
              "1   2"]);
        assert_eq!(bench.aligner.passed_over(), 0);
    }

    #[test]
    fn stamps_that_differ_by_rounding_are_one_instant() {
        let tenths = ["0.1 0.2 0.3",
                      "5   6   7"];
        let summed = ["0.1 0.2 0.30000000000000004",
                      "1   2   3"];
        let singles = ["0.10000000149011612 0.20000000298023224 0.30000001192092896",
                       "1                   2                   3"];
        for mode in [Mode::InStep, Mode::Merging] {
            for (rounded, is_single) in [(summed, false), (singles, true)] {
                let bench = Bench::run(mode, &[&tenths, &rounded]).unwrap();
                bench.assert_gave(
                    &["0.1 0.2 0.3",
                      "5   6   7",
                      "1   2   3"]);
                assert_eq!(bench.has_single_stamps, is_single);
            }
        }
    }

    #[test]
    fn a_merged_instant_waits_until_its_stamp_cannot_come_again() {
        let mut bench = Bench::new(&[1], Mode::Merging);
        bench.feed(0,
            &["0 1",
              "5 6"]);
        bench.assert_gave(
            &["0",
              "5"]);
        bench.feed(0,
            &["  1 2",
              "  7 8"]);
        bench.assert_gave(
            &["0 1",
              "5 7"]);
    }

    #[test]
    fn a_steady_signal_that_falls_silent_has_stopped_early() {
        let bench = Bench::run(Mode::InStep, &[
            &["0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 50",
              "1 1 1 1 1 1 1 1 1 1 1  1  1  1  1  1  1  1  1  1  1",
              "1 1 1 1 1 1 1 1 1 1 1  1  1  1  1  1  1  1  1  1  .",
              "1 . . . . 2 . . . . .  .  .  .  .  .  .  .  .  .  ."],
        ]).unwrap();
        assert_eq!(Vec::from_iter(bench.aligner.stopped_early()), [(1, 19.0)]);
    }
}

/// A stamp, and a sample of each column or none.
type Row = (u8, Vec<Option<u8>>);

/// Transcribes the definition, for whole stamps. Each table has `width` columns.
mod reference {
    use super::Row;

    pub fn instants(tables: &[Vec<Row>], width: usize) -> Vec<Row> {
        let has_sample = |row: &Row| row.1.iter().any(Option::is_some);
        let mut tables = tables.to_vec();
        for table in &mut tables {
            table.retain(has_sample);
        }
        let stamps = |table: &Vec<Row>| table.iter().map(|row| row.0).collect::<Vec<_>>();
        let is_complete = tables.iter().flatten().all(|row| row.1.iter().all(Option::is_some));
        if is_complete && tables.iter().all(|table| stamps(table) == stamps(&tables[0])) {
            side_by_side(&tables)
        } else {
            merged(&tables, width)
        }
    }

    fn side_by_side(tables: &[Vec<Row>]) -> Vec<Row> {
        let mut instants = Vec::new();
        for (row, &(stamp, _)) in tables[0].iter().enumerate() {
            instants.push((stamp, tables.iter().flat_map(|table| table[row].1.clone()).collect()));
        }
        instants.dedup();
        instants
    }

    fn merged(tables: &[Vec<Row>], width: usize) -> Vec<Row> {
        let stamps: std::collections::BTreeSet<_> = tables.iter().flatten().map(|row| row.0).collect();
        let mut instants = Vec::new();
        for stamp in stamps {
            let mut latest_values = Vec::new();
            for table in tables {
                for column in 0..width {
                    latest_values.push(table.iter().rev().filter(|row| row.0 <= stamp).find_map(|row| row.1[column]));
                }
            }
            instants.push((stamp, latest_values));
        }
        instants
    }
}

const WIDTH: usize = 2;

/// Tables that start from the same stamps, and may lose rows and samples. So they stay in step for any length of time.
fn tables() -> impl Strategy<Value = Vec<Vec<Row>>> {
    let stamps = vec(0..10u8, 0..10);
    let shares_kept = proptest::sample::select(vec![1.0 - f64::EPSILON, 0.95, 0.6]);
    (stamps, shares_kept).prop_flat_map(|(mut stamps, share_kept)| {
        stamps.sort_unstable();
        let values = vec(proptest::option::weighted(share_kept, 0..2u8), WIDTH);
        let rows = vec(proptest::option::weighted(share_kept, values), stamps.len());
        let table = rows.prop_map(move |rows| {
            stamps.iter().zip(rows).filter_map(|(&stamp, values)| Some((stamp, values?))).collect::<Vec<Row>>()
        });
        vec(table, 1..=3)
    })
}

fn block_of(rows: &[Row]) -> Arc<Block> {
    let column = |column: usize| rows.iter().map(|row| row.1[column].map_or(MISSING, f64::from)).collect();
    block(rows.iter().map(|row| f64::from(row.0)).collect(), (0..WIDTH).map(column).collect())
}

/// Feeds the tables a block at a time in turn, each in blocks of its own length, and drains after every block.
fn align_in_blocks(tables: &[Vec<Row>], block_lengths: &[usize], mode: Mode) -> Result<Vec<Row>, MustMerge> {
    let mut bench = Bench::new(&vec![WIDTH; tables.len()], mode);
    let longest = tables.iter().map(Vec::len).max().unwrap_or(0);
    for block_index in 0..=longest {
        for (source, table) in tables.iter().enumerate() {
            match table.chunks(block_lengths[source]).nth(block_index) {
                Some(rows) => bench.aligner.push(source, &block_of(rows)),
                None => bench.aligner.end(source),
            }
            bench.drain()?;
        }
    }
    let sample = |&value: &f64| if is_missing(value) { None } else { Some(value as u8) };
    Ok(bench.instants.iter().map(|instant| (instant[0] as u8, instant[1..].iter().map(sample).collect())).collect())
}

fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(512, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(2014), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_cut_into_blocks_agrees_with_the_reference(tables in tables(), block_lengths in vec(1..6usize, 3)) {
        let instants = align_in_blocks(&tables, &block_lengths, Mode::InStep)
            .or_else(|MustMerge| align_in_blocks(&tables, &block_lengths, Mode::Merging))
            .unwrap();
        prop_assert_eq!(instants, reference::instants(&tables, WIDTH));
    }
}
