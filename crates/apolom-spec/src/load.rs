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

/// Parsed text. Its errors are kept, to be reported together with those that lowering finds.
#[derive(Default)]
pub struct Spec {
    pub sources: Vec<Source>,
    pub(crate) items: Vec<Item>,
    pub(crate) problems: Vec<Diagnostic>,
    seen: HashSet<PathBuf>,
}

impl Spec {
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut spec = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            let items = with_deep_stack(|| spec.file(path))?;
            spec.items.extend(items);
        }
        Ok(spec)
    }

    /// Imports are looked for beside the source's name.
    pub fn parse(source: Source) -> Self {
        Self::parse_all(vec![source])
    }

    pub fn parse_all(sources: Vec<Source>) -> Self {
        let seen = sources.iter().filter_map(|source| Path::new(source.name()).canonicalize().ok()).collect();
        let mut spec = Self { seen, ..Self::default() };
        spec.items = with_deep_stack(|| sources.into_iter().flat_map(|source| spec.text(source)).collect());
        spec
    }

    /// A file counts once, however often it is imported.
    fn file(&mut self, path: &Path) -> Result<Vec<Item>> {
        if self.seen.len() == MAX_FILES {
            return Diagnostic::error(format!("the spec is over the limit of {MAX_FILES} files")).into();
        }
        let is_new = self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.into()));
        Ok(if is_new { self.text(Source::read(path)?) } else { Vec::new() })
    }

    fn text(&mut self, source: Source) -> Vec<Item> {
        let items = parse(&source, &mut self.problems);
        self.sources.push(source);
        self.with_imports(items)
    }

    fn diagram(&mut self, path: &Path) -> Result<Source> {
        Source::read(path).inspect(|source| self.sources.push(source.clone()))
    }

    /// Reads a file that is named relative to the spec, and keeps its errors.
    fn named_file<T>(&mut self, name: &Name, read: fn(&mut Self, &Path) -> Result<T>) -> Option<T> {
        let path = Path::new(name.place.source.name()).with_file_name("").join(name.text.replace('\\', "/"));
        let placed = |problem: &Diagnostic| {
            if problem.location().is_some() { problem.clone() } else { name.place.mark(problem.clone()) }
        };
        read(self, &path).inspect_err(|error| self.problems.extend(error.diagnostics().iter().map(placed))).ok()
    }

    fn with_imports(&mut self, items: Vec<Item>) -> Vec<Item> {
        let mut expanded = Vec::new();
        for mut item in items {
            match item.kind {
                ItemKind::Import => {
                    let items = self.named_file(&item.name, Self::file);
                    expanded.extend(items.unwrap_or_default());
                }
                ItemKind::Machine(ref mut machine) => {
                    let diagram = machine.diagram.take().and_then(|name| self.named_file(&name, Self::diagram));
                    diagram.iter().for_each(|source| plantuml::read_states(source, machine, &mut self.problems));
                    expanded.push(item);
                }
                ItemKind::Scenario(ref mut scenario) => {
                    let diagram = scenario.diagram.take().and_then(|name| self.named_file(&name, Self::diagram));
                    diagram.iter().for_each(|source| plantuml::read_sequence(source, scenario, &mut self.problems));
                    expanded.push(item);
                }
                ItemKind::Module(inner) => {
                    item.kind = ItemKind::Module(self.with_imports(inner));
                    expanded.push(item);
                }
                _ => expanded.push(item),
            }
        }
        expanded
    }
}
