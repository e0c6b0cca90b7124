//! A simulator's process, and all that it starts.

use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::Simulator;

/// Kills the group when our end of its input closes, which happens even if Apolom itself is killed.
const WATCHDOG: &str = r#"exec 3<&0; (read _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-"#;

static RUNNING: AtomicUsize = AtomicUsize::new(0);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ends every simulation soon, and says whether there is one to wait for.
pub fn interrupt() -> bool {
    IS_INTERRUPTED.store(true, SeqCst);
    RUNNING.load(SeqCst) > 0
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(SeqCst)
}

/// The whole tree is killed when this is dropped.
pub struct Process(Box<dyn ChildWrapper>);

impl Process {
    /// Runs the script in `folder`. Scilab keeps its settings in `settings` if that is given, and not in the user's.
    pub fn start(
        simulator: Simulator,
        program: &Path,
        folder: &Path,
        settings: Option<&Path>,
        console: File,
    ) -> std::io::Result<Self> {
        let mut command = Command::new(if cfg!(unix) { Path::new("/bin/sh") } else { program });
        if cfg!(unix) {
            command.args(["-c", WATCHDOG, "sh"]).arg(program);
        }
        match simulator {
            Simulator::Scilab => {
                command.args(settings.into_iter().flat_map(|own| [Path::new("-scihome"), own]));
                command.args(["-nb", "-nouserstartup", "-quit", "-f", simulator.script_name()]).envs([
                    ("SCI_DISABLE_TK", "1"),
                    ("SCI_JAVA_ENABLE_HEADLESS", "1"),
                    ("LANG", "C.UTF-8"),
                    ("LC_ALL", "C.UTF-8"),
                ])
            }
            Simulator::Matlab => command.args(["-batch", "apolom_simulate"]),
        };
        command.current_dir(folder).stdin(Stdio::piped()).stdout(console.try_clone()?).stderr(console);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let child = command.spawn()?;
        RUNNING.fetch_add(1, SeqCst);
        Ok(Self(child))
    }

    pub fn exit(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().ok().flatten()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.start_kill();
        _ = self.0.wait();
        RUNNING.fetch_sub(1, SeqCst);
    }
}
