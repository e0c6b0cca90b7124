//! The program `instrument`. Its exit codes are those of `apolom instrument`.

use std::process::ExitCode;

use apolom_cli::instrument::Instrument;
use apolom_cli::terminal::diagnose;
use apolom_report::instrument::CopyStatus;
use clap::Parser;

const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    match Instrument::parse().run() {
        Ok(CopyStatus::OutOfDate) => ExitCode::FAILURE,
        Ok(CopyStatus::Planned | CopyStatus::UpToDate | CopyStatus::Written) => ExitCode::SUCCESS,
        Err(error) => {
            diagnose(error.diagnostics());
            ExitCode::from(BAD_INPUT)
        }
    }
}
