//! Running the binaries in a scratch folder, and finding what is not in the repository.

pub mod judged;
pub mod mdl;
pub mod zipped;

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap().join(path)
}

/// Under `CI=true` a test fails rather than skips.
pub fn available<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{what} is missing");
        // Written past the harness, which hides what passing tests print.
        _ = writeln!(std::io::stderr(), "skipped {}: needs {what}", std::thread::current().name().unwrap());
    }
    found
}

/// A path in the folder of other people's files, which lies beside the repository.
pub fn shared(path: &str) -> Option<PathBuf> {
    available("../shared", repository("../shared").join(path).canonicalize().ok())
}

/// Python, if it has these modules.
pub fn python(modules: &str) -> Option<Command> {
    let works = Command::new("python3")
        .args(["-c", &format!("import {modules}")])
        .output()
        .is_ok_and(|out| out.status.success());
    let mut command = Command::new("python3");
    command.arg("-B");
    available(&format!("Python with {modules}"), works.then_some(command))
}

/// Scilab's own folder, with its diagrams.
pub fn scilab() -> Option<PathBuf> {
    let folder = PathBuf::from("/usr/share/scilab");
    available(
        "Scilab with its tests",
        (is_installed("scilab-adv-cli") && folder.join("modules/xcos/tests").exists()).then_some(folder),
    )
}

pub fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap()).any(|folder| folder.join(program).exists())
}

/// The values of one key in a list of objects.
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or("-")).collect()
}

pub fn table(path: &Path) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').map(String::from));
    let header: Vec<_> = rows.next().unwrap().collect();
    rows.map(|row| header.iter().cloned().zip(row).collect()).collect()
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code().unwrap_or(-1), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.out, self.err))
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a copy of one of the folders in `models/`.
    pub fn with_example(name: &str) -> Self {
        Self::with_copy_of(&format!("models/{name}"))
    }

    pub fn with_copy_of(folder: &str) -> Self {
        let scratch = Self::new();
        let listed = Command::new("git")
            .args(["ls-files", "-co", "--exclude-standard"])
            .current_dir(repository(folder))
            .output();
        for file in String::from_utf8(listed.unwrap().stdout).unwrap().lines() {
            scratch.write(file, std::fs::read(repository(folder).join(file)).unwrap());
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) -> &Self {
        assert!(self.text(name).contains(old), "{name} has no {old}");
        self.write(name, self.text(name).replace(old, new))
    }

    pub fn set_param(&self, model: &str, block: &str, name: &str, value: &str) -> &Self {
        let document = apolom_formats::Document::open(&self.path(model), apolom_formats::Detail::Wiring).unwrap();
        let mut edits = apolom_model::Edits::new(document.tree());
        edits.set_param(apolom_model::PathIndex::new(document.tree()).find(block)[0], name, value);
        self.write(model, document.write(&edits).unwrap())
    }

    pub fn files(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).env("NO_COLOR", "1");
        command
    }

    /// Runs a script in plain Scilab, again if that hangs as it starts. It shares its settings with no other test.
    pub fn try_scilab(&self, script: &str) -> Run {
        let settings = tempfile::tempdir().unwrap();
        let mut command = self
            .write("run.sce", script)
            .command("timeout", &["-s", "KILL", "40", "scilab-adv-cli", "-nb", "-quit", "-f", "run.sce"]);
        command.arg("-scihome").arg(settings.path()).envs([("SCI_DISABLE_TK", "1"), ("SCI_JAVA_ENABLE_HEADLESS", "1")]);
        (0..4).map(|_| Run::of(&mut command)).find(|run| run.code != -1 && run.code != 137).unwrap()
    }

    pub fn scilab(&self, script: &str) {
        self.try_scilab(script).exits(0);
    }

    pub fn apolom_with(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(env!("CARGO_BIN_EXE_apolom"), arguments))
    }

    /// The arguments are split at blanks.
    pub fn apolom(&self, line: &str) -> Run {
        self.apolom_with(&line.split_whitespace().collect::<Vec<_>>())
    }

    /// The message of a command that must refuse its input and leave the folder as it was.
    #[track_caller]
    pub fn refusal(&self, line: &str) -> String {
        let before = self.files();
        let run = self.apolom(line).exits(2);
        assert_eq!((self.files(), run.out), (before, String::new()));
        run.err
    }
}
