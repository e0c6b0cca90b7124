//! Keeps simulators from outliving Apolom, even if it is killed. This works on Unix only.
//!
//! One shell serves the whole program. It is told the process groups that are alive, and kills them when its input ends.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Watchdog {
    shell: Option<Child>,
    groups: BTreeSet<u32>,
}

static WATCHDOG: Mutex<Watchdog> = Mutex::new(Watchdog { shell: None, groups: BTreeSet::new() });

fn watchdog() -> MutexGuard<'static, Watchdog> {
    WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the shell, unless it is running.
#[cfg(unix)]
pub fn start() -> std::io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    const SCRIPT: &str =
        r#"while read -r line; do groups=$line; done; for group in $groups; do kill -KILL "-$group"; done"#;

    let mut watchdog = watchdog();
    if watchdog.shell.as_mut().is_none_or(|shell| !matches!(shell.try_wait(), Ok(None))) {
        let mut shell = Command::new("/bin/sh");
        // In a group of its own, it survives a signal to Apolom's group.
        shell.args(["-c", SCRIPT]).process_group(0).current_dir("/");
        watchdog.shell = Some(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    }
    Ok(())
}

#[cfg(not(unix))]
pub fn start() -> std::io::Result<()> {
    Ok(())
}

pub fn watch(group: u32) {
    let mut watchdog = watchdog();
    watchdog.groups.insert(group);
    watchdog.tell();
}

pub fn forget(group: u32) {
    let mut watchdog = watchdog();
    watchdog.groups.remove(&group);
    watchdog.tell();
}

impl Watchdog {
    fn tell(&mut self) {
        let Some(input) = self.shell.as_mut().and_then(|shell| shell.stdin.as_mut()) else { return };
        let line = self.groups.iter().map(u32::to_string).collect::<Vec<_>>().join(" ") + "\n";
        // If the shell is gone, the next simulator starts another.
        _ = input.write_all(line.as_bytes());
    }
}
