//! Reading specs with everything that they import.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result, Source};

use crate::parser::{parse, plantuml};
use crate::syntax::{Item, ItemKind, Name};

const MAX_FILES: usize = 1000;
/// Parsing and lowering recurse as deep as an expression nests, which a thread's usual stack would not hold.
const STACK_BYTES: usize = 256 << 20;

pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .expect("a thread can be started");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Parsed text. Its errors are kept, to be reported together with those that checking finds.
#[derive(Default)]
pub struct Spec {
    pub sources: Vec<Source>,
    pub(crate) items: Vec<Item>,
    pub(crate) problems: Vec<Diagnostic>,
    files_read: HashSet<PathBuf>,
    /// Stands for the file that has its name.
    edited: Option<Source>,
}

fn identity_of(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn is_text_of(source: &Source, path: &Path) -> bool {
    identity_of(Path::new(source.name())) == identity_of(path)
}

impl Spec {
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut spec = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            let items = with_deep_stack(|| spec.read_file(path))?;
            spec.items.extend(items);
        }
        Ok(spec)
    }

    /// Reads the files as an editor sees them: with the `edited` text for that file, also where it is imported. A file
    /// that cannot be read is one more of the spec's errors.
    pub fn read_with_edit(paths: &[PathBuf], edited: Option<Source>) -> Self {
        let mut spec = Self { edited, ..Self::default() };
        for path in paths {
            match with_deep_stack(|| spec.read_file(path)) {
                Ok(items) => spec.items.extend(items),
                Err(error) => spec.problems.extend(error.diagnostics().iter().cloned()),
            }
        }
        spec
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.sources.iter().any(|source| is_text_of(source, path))
    }

    /// Imports are looked for beside the source's name.
    pub fn parse(source: Source) -> Self {
        Self::parse_all(vec![source])
    }

    pub fn parse_all(sources: Vec<Source>) -> Self {
        let files_read = sources.iter().filter_map(|source| Path::new(source.name()).canonicalize().ok()).collect();
        let mut spec = Self { files_read, ..Self::default() };
        with_deep_stack(|| {
            for source in sources {
                let items = spec.parse_source(source);
                spec.items.extend(items);
            }
        });
        spec
    }

    /// Parses a file with its imports. A file that was read before gives no items, so importing it twice is harmless.
    fn read_file(&mut self, path: &Path) -> Result<Vec<Item>> {
        if self.files_read.len() == MAX_FILES {
            return Diagnostic::error(format!("the spec is over the limit of {MAX_FILES} files")).into();
        }
        let is_new = self.files_read.insert(identity_of(path));
        Ok(if is_new { self.parse_source(self.text_of(path)?) } else { Vec::new() })
    }

    fn text_of(&self, path: &Path) -> Result<Source> {
        match &self.edited {
            Some(edited) if is_text_of(edited, path) => Ok(edited.clone()),
            _ => Source::read(path),
        }
    }

    fn parse_source(&mut self, source: Source) -> Vec<Item> {
        let items = parse(&source, &mut self.problems);
        self.sources.push(source);
        self.with_imports(items)
    }

    fn read_diagram(&mut self, path: &Path) -> Result<Source> {
        let source = self.text_of(path)?;
        self.sources.push(source.clone());
        Ok(source)
    }

    /// Reads a file that is named relative to the spec. `None` if that fails, with the errors added to `problems`.
    fn read_named<T>(&mut self, name: &Name, read: fn(&mut Self, &Path) -> Result<T>) -> Option<T> {
        let folder = Path::new(name.place.source.name()).with_file_name("");
        let error = match read(self, &folder.join(name.text.replace('\\', "/"))) {
            Ok(contents) => return Some(contents),
            Err(error) => error,
        };
        for problem in error.diagnostics().iter().cloned() {
            self.problems.push(name.place.mark_if_unplaced(problem));
        }
        None
    }

    /// Puts the items of each imported file in place of its `import`, and reads the diagrams that designs name.
    fn with_imports(&mut self, items: Vec<Item>) -> Vec<Item> {
        let mut expanded = Vec::new();
        for mut item in items {
            match &mut item.kind {
                ItemKind::Import => {
                    let imported = self.read_named(&item.name, Self::read_file);
                    expanded.extend(imported.unwrap_or_default());
                    continue;
                }
                ItemKind::Machine(machine) => {
                    if let Some(name) = machine.diagram.take()
                        && let Some(diagram) = self.read_named(&name, Self::read_diagram)
                    {
                        plantuml::read_states(&diagram, machine, &mut self.problems);
                    }
                }
                ItemKind::Scenario(scenario) => {
                    if let Some(name) = scenario.diagram.take()
                        && let Some(diagram) = self.read_named(&name, Self::read_diagram)
                    {
                        plantuml::read_sequence(&diagram, scenario, &mut self.problems);
                    }
                }
                ItemKind::Module(inner) => *inner = self.with_imports(std::mem::take(inner)),
                ItemKind::Const(_)
                | ItemKind::Let(_)
                | ItemKind::Enum(_)
                | ItemKind::Behavior(..)
                | ItemKind::Requirement(_)
                | ItemKind::Cover(_)
                | ItemKind::Measure(_)
                | ItemKind::Invalid => {}
            }
            expanded.push(item);
        }
        expanded
    }
}
