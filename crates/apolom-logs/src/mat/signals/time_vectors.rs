//! Which vectors of a file hold time, and in what unit.

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Reading, Table, Timing};

use super::finder::SignalFinder;
use super::location::Location;
use super::matrices::STAMPS_PROBED;
use crate::mat::array::Array;
use crate::mat::objects::is_reference;
use crate::mat::value::{Fields, field};
use crate::stamps::timing_without_unit;

/// What Simulink calls a time vector, which is then in seconds.
const SIMULINK_NAMES: [&str; 3] = ["rt_tout", "tout_rt", "tout"];
/// What people call a time vector.
const USUAL_NAMES: [&str; 2] = ["time", "t"];

/// A field that could hold time.
#[derive(Clone, Copy)]
struct Vector<'a> {
    name: &'a String,
    stamps: &'a Array,
}

fn is_structure(fields: &Fields) -> bool {
    field(fields, "signals").is_some()
}

fn vectors_among(fields: &Fields) -> Vec<Vector<'_>> {
    let is_structure = is_structure(fields);
    let mut vectors = Vec::new();
    for (name, value) in fields {
        let Some(stamps) = value.array() else { continue };
        // A lone number called `t` or `T` is a setting.
        let is_long_enough = stamps.count() > 1 || (stamps.count() == 1 && name.len() > 1 && is_structure);
        if is_long_enough && stamps.is_vector() && stamps.imaginary.is_none() && !is_reference(value) {
            vectors.push(Vector { name, stamps });
        }
    }
    vectors
}

/// The vector with exactly this name, or else one whose name differs only in letter case.
fn vector_called<'a>(vectors: &[Vector<'a>], name: &str) -> Option<Vector<'a>> {
    let exact = vectors.iter().find(|vector| vector.name == name);
    exact.or_else(|| vectors.iter().find(|vector| vector.name.eq_ignore_ascii_case(name))).copied()
}

/// The vectors that are named like time, likeliest first.
fn named_like_time<'a>(vectors: &[Vector<'a>]) -> Vec<Vector<'a>> {
    let names = SIMULINK_NAMES.into_iter().chain(USUAL_NAMES);
    let mut found: Vec<_> = names.filter_map(|name| vector_called(vectors, name)).collect();
    // `T` is as often a temperature, so it is dropped if a likelier vector has the same length.
    if let Some(index) = found.iter().position(|vector| vector.name == "T")
        && found[..index].iter().any(|likelier| likelier.stamps.count() == found[index].stamps.count())
    {
        found.remove(index);
    }
    found
}

impl<'a> SignalFinder<'a> {
    /// Makes a table over each field that is time for the others. Returns each such field's name and table, likeliest
    /// first.
    pub fn add_time_vectors(&mut self, location: &Location, fields: &'a Fields) -> Vec<(&'a String, usize)> {
        let is_dumped = (self.options.is_dumped && location.depth == 0) || self.contents.growing.is_some();
        if is_dumped {
            return Vec::new();
        }
        let vectors = vectors_among(fields);
        let variable_of = |vector: &Vector| location.field(vector.name).variable;
        if let Some(wanted) = self.options.hints.time_name() {
            self.time_candidates.extend(vectors.iter().map(variable_of));
            let by_full_name = || vectors.iter().copied().find(|vector| variable_of(vector) == wanted);
            if let Some(vector) = vector_called(&vectors, wanted).or_else(by_full_name) {
                let table = self.add_time_vector(location, fields, vector);
                self.tables_over_named_time.push(table);
                return vec![(vector.name, table)];
            }
        }
        if self.options.hints.numbers_rows() && !is_structure(fields) {
            return Vec::new();
        }
        let mut tables = Vec::new();
        for vector in named_like_time(&vectors) {
            let table = self.add_time_vector(location, fields, vector);
            if vector.name == "T" {
                let guess = "`T` is taken for the time; say so or name another variable with --time, or undo it with --time none";
                self.tables[table].time_guess = Some(guess.into());
            }
            tables.push((vector.name, table));
        }
        tables
    }

    fn add_time_vector(&mut self, location: &Location, fields: &Fields, vector: Vector) -> usize {
        let table = self.add_table_over(&location.field(vector.name).variable, vector.stamps);
        let is_from_simulink = is_structure(fields) || SIMULINK_NAMES.contains(&vector.name.as_str());
        self.tables[table].lacks_unit = !is_from_simulink;
        table
    }

    pub fn no_such_time(&self, name: &str) -> Diagnostic {
        Diagnostic::error(format!("--time names `{name}`, which is no vector of the file"))
            .in_file(&self.log.file)
            .suggest(name, self.time_candidates.iter().map(String::as_str))
            .help("name it as MATLAB would: `t`, `log.time`, or `m(:,1)` and `m(1,:)` for part of a matrix")
    }

    /// Gives the user's unit to stamps that have none. If the user gave none either, guesses their timing from the
    /// first rows.
    pub fn settle_time_units(&mut self) -> Result<()> {
        let given = self.options.hints.time_unit.map(crate::TimeUnit::seconds);
        for table in self.tables.iter_mut().filter(|table| table.lacks_unit) {
            if let Some(seconds) = given {
                table.seconds_per_unit = seconds;
            } else {
                let mut first_rows = Block::default();
                table.stream(&Reading::default())?.read_rows(0..STAMPS_PROBED, &mut first_rows)?;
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
