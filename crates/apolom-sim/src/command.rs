//! Any program as a simulator. It is started once for each job, and told through its arguments where its files are.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use apolom_diag::{Diagnostic, Result};

use crate::backend::{Backend, Subject, Worker, WorkerOptions};
use crate::job::{Job, Outcome};
use crate::process::{Process, last_lines, pause_since};
use crate::value::{VariableValue, Variables};
use crate::{CONSOLE_FILE, WORK_FOLDER};

const VARIABLES_FILE: &str = "variables.json";
const LOG_FOLDER: &str = "logs";

/// What a name in braces stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Placeholder {
    Stimuli,
    Variables,
    Variable(String),
    Logs,
    StopTime,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Placeholder(Placeholder),
}

#[derive(Clone, Debug)]
pub struct Command {
    program: String,
    arguments: Vec<Vec<Piece>>,
    /// Where it runs.
    folder: PathBuf,
}

impl Placeholder {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "stimuli" => Self::Stimuli,
            "variables" => Self::Variables,
            "logs" => Self::Logs,
            "stop_time" => Self::StopTime,
            _ if let Some(variable) = name.strip_prefix("variables.") => Self::Variable(variable.into()),
            _ => {
                return Diagnostic::error(format!("`simulator.command` has `{{{name}}}`, which stands for nothing"))
                    .suggest(name, ["stimuli", "variables", "logs", "stop_time"])
                    .help("use {stimuli}, {variables}, {variables.NAME}, {logs} or {stop_time}; {{NAME}} is {NAME} itself")
                    .into();
            }
        })
    }
}

/// Braces around anything but a name are text, as in code.
fn pieces_of(word: &str) -> Result<Vec<Piece>> {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
    };
    let mut pieces = Vec::new();
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('{') {
        pieces.push(Piece::Text(before.into()));
        if let Some((name, tail)) = after.strip_prefix('{').and_then(|inner| inner.split_once("}}"))
            && is_name(name)
        {
            pieces.push(Piece::Text(format!("{{{name}}}")));
            rest = tail;
        } else if let Some((name, tail)) = after.split_once('}').filter(|(name, _)| is_name(name)) {
            pieces.push(Piece::Placeholder(Placeholder::named(name)?));
            rest = tail;
        } else {
            pieces.push(Piece::Text("{".into()));
            rest = after;
        }
    }
    pieces.push(Piece::Text(rest.into()));
    Ok(pieces)
}

impl Command {
    /// The simulator's name in records and messages.
    pub const NAME: &str = "the command";

    pub fn new(words: &[String], folder: &Path) -> Result<Self> {
        let Some((program, arguments)) = words.split_first() else {
            return Diagnostic::error("`simulator.command` is empty").help("list a program and its arguments").into();
        };
        let arguments = arguments.iter().map(|word| pieces_of(word)).collect::<Result<_>>()?;
        let command = Self { program: program.clone(), arguments, folder: folder.into() };
        if !command.takes(&Placeholder::Logs) {
            return Diagnostic::error("`simulator.command` does not say where the logs go")
                .help("give each argument as a text of its own, and have the program write into the folder {logs}")
                .into();
        }
        Ok(command)
    }

    fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.arguments.iter().flatten().filter_map(|piece| match piece {
            Piece::Placeholder(placeholder) => Some(placeholder),
            Piece::Text(_) => None,
        })
    }

    pub fn takes(&self, placeholder: &Placeholder) -> bool {
        self.placeholders().any(|taken| taken == placeholder)
    }

    /// The files that its words name, also after a `=`.
    pub fn files_named(&self) -> Vec<PathBuf> {
        let mut names = vec![self.program.as_str()];
        for pieces in &self.arguments {
            if let [Piece::Text(word)] = &pieces[..] {
                names.push(word);
                names.extend(word.split_once('=').map(|(_, value)| value));
            }
        }
        names.into_iter().map(|name| self.folder.join(name)).filter(|file| file.is_file()).collect()
    }

    /// `work` is the folder with the job's variables and for its logs.
    fn arguments_for(&self, job: &Job, work: &Path) -> Vec<String> {
        let text_of = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Placeholder(Placeholder::Stimuli) => job.model.display().to_string(),
            Piece::Placeholder(Placeholder::Variables) => work.join(VARIABLES_FILE).display().to_string(),
            Piece::Placeholder(Placeholder::Logs) => work.join(LOG_FOLDER).display().to_string(),
            Piece::Placeholder(Placeholder::StopTime) => job.stop_time.map(|time| time.to_string()).unwrap_or_default(),
            Piece::Placeholder(Placeholder::Variable(name)) => {
                job.variables.get(name).map(as_argument).unwrap_or_default()
            }
        };
        self.arguments.iter().map(|pieces| pieces.iter().map(text_of).collect()).collect()
    }
}

fn as_argument(value: &VariableValue) -> String {
    value.spelt(|number| number.to_string(), |truth| truth.to_string(), str::to_owned)
}

impl Backend for Command {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn start(&self, options: &WorkerOptions) -> Result<Box<dyn Worker>> {
        let found = match options.program {
            Some(named) => which::which(named),
            None => which::which_in(&self.program, std::env::var_os("PATH"), &self.folder),
        };
        let Some(program) = found.ok().and_then(|program| std::path::absolute(program).ok()) else {
            let name = options.program.unwrap_or(Path::new(&self.program)).display();
            return Diagnostic::error(format!("cannot run `simulator.command`: there is no program `{name}`"))
                .help("put it on the PATH, or give its path from the project's folder, as in \"./plant\"")
                .into();
        };
        Ok(Box::new(CommandWorker { command: self.clone(), program }))
    }

    fn files_read(&self, _subject: &Subject) -> Vec<PathBuf> {
        self.files_named()
    }

    fn hidden_read(&self, _subject: &Subject, _files: &[PathBuf]) -> Option<String> {
        Some("a command may read any file".into())
    }

    fn check_variables(&self, subject: &Subject, _files: &[PathBuf]) -> Result<Vec<String>> {
        for name in subject.variables.keys() {
            if !self.takes(&Placeholder::Variables) && !self.takes(&Placeholder::Variable(name.clone())) {
                return Diagnostic::error(format!("the command is not given `{name}`, which would have no effect"))
                    .help(format!("put {{variables}} or {{variables.{name}}} among its arguments"))
                    .into();
            }
        }
        for placeholder in self.placeholders() {
            if let Placeholder::Variable(name) = placeholder
                && !subject.variables.contains_key(name)
            {
                let problem = Diagnostic::error(format!("the command takes `{name}`, which has no value"));
                return problem.help("give it one under `variables`").into();
            }
        }
        Ok(Vec::new())
    }

    fn why_unfollowable(&self) -> Option<&'static str> {
        Some("a command's logs cannot be followed")
    }
}

struct CommandWorker {
    command: Command,
    program: PathBuf,
}

impl Worker for CommandWorker {
    fn run(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Result<Outcome> {
        let work = job.logs.join(WORK_FOLDER);
        let unwritable = |error| Diagnostic::io("write", &job.logs, &error);
        self.prepare(&work, job.variables).map_err(unwritable)?;
        let console = job.logs.join(CONSOLE_FILE);
        let mut command = std::process::Command::new(&self.program);
        command.args(self.command.arguments_for(job, &work)).current_dir(&self.command.folder);
        let started = Instant::now();
        let output = File::create(&console).map_err(unwritable)?;
        let mut process =
            Process::start(command, output).map_err(|error| Diagnostic::io("start", &self.program, &error))?;
        let outcome = loop {
            match process.exit_status() {
                Some(status) if status.success() => {
                    break Outcome::Finished { end_time: None, unevaluated: Vec::new(), notes: Vec::new() };
                }
                Some(status) => break Outcome::Failed(format!("it ended with {status}\n{}", last_lines(&console, 0))),
                None if started.elapsed() > job.time_limit => break Outcome::TimedOut,
                None if should_stop() => break Outcome::Stopped,
                None => pause_since(started),
            }
        };
        // What the program has started must not write on.
        drop(process);
        collect_logs(&work.join(LOG_FOLDER), &job.logs).map_err(unwritable)?;
        Ok(outcome)
    }
}

impl CommandWorker {
    fn prepare(&self, work: &Path, variables: &Variables) -> std::io::Result<()> {
        std::fs::create_dir_all(work.join(LOG_FOLDER))?;
        if self.command.takes(&Placeholder::Variables) {
            std::fs::write(work.join(VARIABLES_FILE), serde_json::to_vec(variables)?)?;
        }
        Ok(())
    }
}

/// Moves the files that the program has left to where every job has its logs. Apolom's own names are passed over.
fn collect_logs(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in from.read_dir().into_iter().flatten() {
        let entry = entry?;
        if entry.path().is_file() && !entry.file_name().to_string_lossy().starts_with("apolom_") {
            std::fs::rename(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_in_single_braces_is_a_placeholder() {
        let shown = |word: &str| {
            let show = |piece| match piece {
                Piece::Text(text) => text,
                Piece::Placeholder(placeholder) => format!("<{placeholder:?}>"),
            };
            pieces_of(word).unwrap().into_iter().map(show).collect::<String>()
        };
        assert_eq!(shown("--out={logs}/a{stop_time}"), "--out=<Logs>/a<StopTime>");
        assert_eq!(shown("{ print } {} {{logs}} {1"), "{ print } {} {logs} {1");
        assert!(pieces_of("{log}").is_err());
    }
}
