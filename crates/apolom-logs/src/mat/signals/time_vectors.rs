//! Which vectors of a file hold time, and in what unit.

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Reading, Table, Timing};

use super::array::Array;
use super::layouts::{Finder, Spot};
use super::objects::Objects;
use super::value::{Fields, field};
use crate::stamps::timing_without_unit;

/// What Simulink calls a time vector, which is then in seconds.
const SIMULINK_NAMES: [&str; 3] = ["rt_tout", "tout_rt", "tout"];
/// What people call one.
const USUAL_NAMES: [&str; 2] = ["time", "t"];

impl<'a> Finder<'a> {
    /// Makes a table over each field that is time for the others, and gives them with their names, likeliest first.
    pub fn clocks_among(&mut self, spot: &Spot, fields: &'a Fields) -> Vec<(&'a String, usize)> {
        let is_dumped = self.options.is_dumped && spot.depth == 0 || self.contents.growing.is_some();
        let is_structure = field(fields, "signals").is_some();
        let vectors: Vec<(&String, &Array)> = fields
            .iter()
            .filter(|(_, value)| !is_dumped && Objects::ids(value).is_none())
            .filter_map(|(name, value)| Some((name, value.array()?)))
            .filter(|(_, array)| array.is_vector() && array.imaginary.is_none())
            // A lone number called `t` or `T` is a setting.
            .filter(|(name, array)| array.count() > 1 || array.count() == 1 && name.len() > 1 && is_structure)
            .collect();
        let called = |wanted: &str| {
            vectors.iter().filter(|(name, _)| name.eq_ignore_ascii_case(wanted)).min_by_key(|(name, _)| *name != wanted)
        };
        let mut named = None;
        if let Some(wanted) = self.options.hints.time_name() {
            self.vectors.extend(vectors.iter().map(|(name, _)| spot.field(name).variable));
            named = called(wanted).or_else(|| vectors.iter().find(|(name, _)| spot.field(name).variable == wanted));
        }
        let mut clocks: Vec<_> = match named {
            Some(clock) => vec![clock],
            None if self.options.hints.numbers_rows() && !is_structure => Vec::new(),
            None => SIMULINK_NAMES.into_iter().chain(USUAL_NAMES).filter_map(called).collect(),
        };
        // A capital T is as often a temperature.
        let is_guess = |name: &str| named.is_none() && name == "T";
        if let Some(at) = clocks.iter().position(|(name, _)| is_guess(name))
            && clocks[..at].iter().any(|(_, other)| other.count() == clocks[at].1.count())
        {
            clocks.remove(at);
        }
        let mut tables = Vec::new();
        for &&(name, stamps) in &clocks {
            let table = self.table_over(&spot.field(name).variable, stamps);
            let is_from_simulink = is_structure || SIMULINK_NAMES.contains(&name.as_str());
            self.tables[table].lacks_unit = !is_from_simulink;
            if is_guess(name) {
                let guess = "`T` is taken for the time; say so or name another variable with --time, or undo it with --time none";
                self.tables[table].time_guess = Some(guess.into());
            }
            if named.is_some() {
                self.named_clocks.push(table);
            }
            tables.push((name, table));
        }
        tables
    }

    pub fn no_such_time(&self, name: &str) -> Diagnostic {
        Diagnostic::error(format!("--time names `{name}`, which is no vector of the file"))
            .in_file(&self.log.file)
            .suggest(name, self.vectors.iter().map(String::as_str))
            .help("name it as MATLAB would: `t`, `log.time`, or `m(:,1)` and `m(1,:)` for part of a matrix")
    }

    /// Stamps that the file gives no unit get the user's, and are otherwise looked at.
    pub fn settle_units(&mut self) -> Result<()> {
        let given = self.options.hints.time_unit.map(crate::TimeUnit::seconds);
        for table in self.tables.iter_mut().filter(|table| table.lacks_unit) {
            if let Some(seconds) = given {
                table.seconds_per_unit = seconds;
            } else {
                let mut first_rows = Block::default();
                table.stream(&Reading::default())?.read_rows(0..super::matrices::STAMPS_PROBED, &mut first_rows)?;
                table.info.timing = timing_without_unit(&first_rows.time);
            }
        }
        let is_in = |seconds: f64| {
            self.tables.iter().any(|table| table.info.timing != Timing::Rows && table.seconds_per_unit == seconds)
        };
        self.log.ignores_time_unit = given.is_some_and(|seconds| !is_in(seconds));
        Ok(())
    }
}
