//! A running Scilab, and the ways in which it fails to start.

use std::path::PathBuf;
use std::time::Duration;

use apolom_diag::{Diagnostic, Result};
use apolom_model::ApolomTree;
use tempfile::TempDir;

use super::retuning::{Compilation, PureDiagram};
use super::script;
use crate::backend::Worker;
use crate::job::{Job, Outcome};
use crate::session::{Attempt, KeptSession, Session};

/// Scilab 6.1 can hang as it starts, when its main thread misses the signal from its Tcl thread. A start that takes
/// longer than this is tried again, with twice the patience each time.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// Each Scilab rewrites the user's settings in place, and one that reads them half-written cannot start Xcos. After so
/// many such starts, one with fresh settings is tried. That is the last resort, since toolboxes are installed there too.
const TRIES_WITH_USER_SETTINGS: usize = 2;

pub struct ScilabWorker {
    name: &'static str,
    program: PathBuf,
    workspace: PathBuf,
    session: KeptSession,
    /// The diagram that the session was asked to keep compiled.
    compiled: Option<PureDiagram>,
    /// Holds the running Scilab's temporary files, which it leaves behind when it is killed, and any fresh settings.
    /// Declared last, so that it outlives the session.
    scratch: Option<TempDir>,
}

#[derive(Clone, Copy, PartialEq)]
enum Settings {
    Users,
    Fresh,
}

impl Worker for ScilabWorker {
    fn run(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Result<Outcome> {
        let diagram = PureDiagram::of(job);
        let kept = self.compiled.take();
        let from_file = if diagram.is_some() { Compilation::ToKeep } else { Compilation::Once };
        let changes = kept.as_ref().zip(diagram.as_ref()).and_then(|(kept, diagram)| kept.changes_to(diagram));
        let retuning = changes.map(Compilation::Retune);
        let call = script::call(job, None, retuning.as_ref().unwrap_or(&from_file));
        let outcome = match self.session.play(job, &call, should_stop)? {
            Some(outcome) if retuning.is_some() => {
                self.compiled = kept;
                return Ok(with_block_paths(outcome, job.tree));
            }
            Some(outcome) => outcome,
            None => self.play_in_new_session(job, &script::call(job, None, &from_file), should_stop)?,
        };
        // A block that ran on its saved values would not be evaluated, and so not be reported, again.
        if matches!(&outcome, Outcome::Finished { unevaluated, .. } if unevaluated.is_empty()) {
            self.compiled = diagram;
        }
        Ok(with_block_paths(outcome, job.tree))
    }
}

impl ScilabWorker {
    pub fn new(name: &'static str, program: PathBuf, workspace: PathBuf) -> Self {
        Self { name, program, workspace, session: KeptSession::default(), compiled: None, scratch: None }
    }

    fn play_in_new_session(&mut self, job: &Job, call: &str, should_stop: &dyn Fn() -> bool) -> Result<Outcome> {
        let mut patience = START_PATIENCE;
        let mut broken_starts = 0;
        loop {
            let is_last_try = broken_starts == TRIES_WITH_USER_SETTINGS;
            let mut session = self.start_session(if is_last_try { Settings::Fresh } else { Settings::Users })?;
            match session.play(job, call, patience, should_stop)? {
                Attempt::Hung => patience *= 2,
                Attempt::QuitEarly(failure) | Attempt::Ended(failure @ Outcome::Unloadable(_)) => {
                    if is_last_try {
                        // Fresh settings did not help. This session is dropped, so the next job runs with the user's
                        // settings.
                        return Ok(failure);
                    }
                    broken_starts += 1;
                }
                Attempt::Ended(outcome) => {
                    self.session.keep(session);
                    return Ok(outcome);
                }
            }
        }
    }

    fn start_session(&mut self, settings: Settings) -> Result<Session> {
        let scratch = self.scratch.insert(empty_folder()?).path();
        let mut command = std::process::Command::new(&self.program);
        command.env("TMPDIR", scratch);
        if settings == Settings::Fresh {
            command.arg("-scihome").arg(scratch);
        }
        command.args(["-nb", "-nouserstartup", "-quit", "-f", script::FILE_NAME]);
        command.envs([
            ("SCI_DISABLE_TK", "1"),
            ("SCI_JAVA_ENABLE_HEADLESS", "1"),
            ("LANG", "C.UTF-8"),
            ("LC_ALL", "C.UTF-8"),
        ]);
        Session::start(self.name, command, &self.workspace, script::for_mailbox)
    }
}

fn empty_folder() -> Result<TempDir> {
    Ok(tempfile::tempdir().map_err(|error| Diagnostic::io("write", &std::env::temp_dir(), &error))?)
}

fn with_block_paths(mut outcome: Outcome, tree: &ApolomTree) -> Outcome {
    let messages = match &mut outcome {
        Outcome::Finished { unevaluated, .. } => unevaluated.as_mut_slice(),
        Outcome::Failed(words) | Outcome::Unloadable(words) => std::slice::from_mut(words),
        Outcome::TimedOut | Outcome::Stopped => &mut [],
    };
    for message in messages {
        *message = replace_marks(message, tree);
    }
    outcome
}

/// Replaces each `{block ID}` with the block's path. The driver writes such marks, since it knows only ids.
fn replace_marks(message: &str, tree: &ApolomTree) -> String {
    let mut parts = message.split("{block ");
    let mut replaced = parts.next().unwrap_or_default().to_owned();
    for marked in parts {
        let (id, rest) = marked.split_once('}').unwrap_or((marked, ""));
        let block = tree.blocks().find(|&block| tree[block].id.as_deref() == Some(id));
        let path = block.map_or(id.into(), |block| tree.path(block));
        replaced += &format!("(at `{path}`){rest}");
    }
    replaced
}
