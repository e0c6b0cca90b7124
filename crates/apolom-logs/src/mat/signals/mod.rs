//! Finding the signals among a file's values. `finder` collects them, and each other module knows one layout.

mod datasets;
mod finder;
mod location;
mod matrices;
mod modelica;
mod time_vectors;
mod timetables;
mod v73_timeseries;
mod variables;

use apolom_diag::Result;

use super::contents::Contents;
use super::objects::Objects;
use super::version::Version;
use crate::{Log, Options};
use finder::SignalFinder;
use location::Location;

pub fn find_signals(file: &str, contents: &Contents, version: Version, options: &Options) -> Result<Log> {
    let objects = Objects::new(&contents.subsystem);
    let mut finder = SignalFinder::new(file, contents, &objects, version, options);
    if modelica::is_result(&contents.variables) {
        finder.add_modelica_result()?;
    } else {
        finder.visit_fields(&Location::default(), &contents.variables)?;
    }
    if let Some(name) = options.hints.time_name()
        && finder.tables_over_named_time.is_empty()
    {
        let mut without_named_time = options.clone();
        without_named_time.hints.time = None;
        let log = find_signals(file, contents, version, &without_named_time)?;
        return Ok(Log { lacks_named_time: Some(finder.no_such_time(name)), ..log });
    }
    finder.add_untimed_arrays();
    finder.settle_time_units()?;
    Ok(finder.into_log())
}
