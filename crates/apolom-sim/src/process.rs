//! A simulator's process, and all that it starts.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use apolom_diag::{Diagnostic, Result};
use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::watchdog;

/// The last lines of a simulator's output, from the byte `start` on.
pub fn last_lines(output: &Path, start: u64) -> String {
    const LINES: usize = 15;
    let bytes = std::fs::read(output).unwrap_or_default();
    let text = String::from_utf8_lossy(bytes.get(start as usize..).unwrap_or_default());
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(LINES)..].join("\n")
}

/// Waits before looking at a job again: briefly while it is young, so that a quick one is not held up.
pub fn pause_since(start: Instant) {
    std::thread::sleep((start.elapsed() / 32).clamp(Duration::from_micros(100), Duration::from_millis(10)));
}

/// Where to look for a simulator's program.
pub struct ProgramSearch {
    pub simulator: &'static str,
    pub environment_variable: &'static str,
    pub usual_names: &'static [&'static str],
}

impl ProgramSearch {
    /// The program that the user named, or else the one in the environment, or on the search path.
    pub fn find(&self, named: Option<&Path>) -> Result<PathBuf> {
        let Self { simulator, environment_variable, usual_names } = *self;
        let named = named.map(PathBuf::from).or_else(|| std::env::var_os(environment_variable).map(PathBuf::from));
        let candidates = match named {
            Some(named) => vec![named],
            None => usual_names.iter().map(PathBuf::from).collect(),
        };
        if let Some(found) = candidates.iter().find_map(|name| std::path::absolute(which::which(name).ok()?).ok()) {
            return Ok(found);
        }
        Diagnostic::error(format!("cannot find {simulator}: there is no program `{}`", candidates[0].display()))
            .help(format!("put it on the PATH, or name it with --simulator or {environment_variable}"))
            .help("with --script-only, `run` and `simulate` write a script for a machine that has it")
            .into()
    }
}

/// A running program. Dropping this kills the program and every process that it started.
pub struct Process(Box<dyn ChildWrapper>);

impl Process {
    pub fn start(mut command: Command, console: File) -> std::io::Result<Self> {
        command.stdin(Stdio::null()).stdout(console.try_clone()?).stderr(console);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        watchdog::start()?;
        let process = Self(command.spawn()?);
        watchdog::watch(process.0.id());
        Ok(process)
    }

    /// `None` while the program runs, or if its status cannot be read.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().ok().flatten()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.start_kill();
        watchdog::forget(self.0.id());
        _ = self.0.wait();
    }
}
