//! One message to the user, and the error that holds several.

use std::fmt;
use std::io::ErrorKind;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Source, Span};
use crate::suggest::closest;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Debug, Clone)]
enum Place {
    Unknown,
    File(String),
    Text(Source, Span),
}

#[derive(Debug, Clone)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub help: Vec<String>,
    place: Place,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), help: Vec::new(), place: Place::Unknown }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(message) }
    }

    /// A failed file operation, such as `io("read", path, &error)`.
    pub fn io(verb: &str, path: &Path, error: &std::io::Error) -> Self {
        let diagnostic = Self::error(format!("cannot {verb} {}: {error}", path.display()));
        match error.kind() {
            ErrorKind::NotFound => diagnostic.help("check the spelling of the path, and that its folder exists"),
            ErrorKind::PermissionDenied if cfg!(windows) => {
                diagnostic.help("close any program that has the file open, and check the permissions of the path")
            }
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                diagnostic.help("check the permissions of the path")
            }
            ErrorKind::StorageFull | ErrorKind::FileTooLarge => {
                diagnostic.help("free some space, or write somewhere else")
            }
            ErrorKind::IsADirectory => diagnostic.help("name a file, not a folder"),
            _ => diagnostic,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    /// Adds "did you mean" if one of `candidates` is close to `typed`.
    pub fn suggest<'a>(self, typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(typed, candidates) {
            Some(found) => self.help(format!("did you mean `{found}`?")),
            None => self,
        }
    }

    pub fn at(mut self, source: &Source, span: Span) -> Self {
        self.place = Place::Text(source.clone(), span);
        self
    }

    /// Names the file, unless a place is known already.
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        if matches!(self.place, Place::Unknown) {
            self.place = Place::File(file.to_string());
        }
        self
    }

    /// The file, and the line and column (from 1) where they are known.
    pub fn location(&self) -> Option<(&str, Option<(usize, usize)>)> {
        match &self.place {
            Place::Unknown => None,
            Place::File(file) => Some((file, None)),
            Place::Text(source, span) => Some((source.name(), Some(source.line_and_column(span.start)))),
        }
    }

    pub fn render_plain(&self) -> String {
        self.render(&Renderer::plain())
    }

    pub fn render_in_colour(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        match &self.place {
            Place::Unknown => {}
            Place::File(file) => group = group.element(Origin::path(file)),
            Place::Text(source, span) => {
                let mark = AnnotationKind::Primary.span(source.clamp(span));
                group = group.element(Snippet::source(source.text()).path(source.name()).annotation(mark));
            }
        }
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[group])
    }
}

/// Why an operation was refused: one or more diagnostics, each with its place, cause and cure.
#[derive(Debug, Clone)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// `Ok` unless `diagnostics` holds an error.
    #[doc(hidden)]
    pub fn check(diagnostics: Vec<Diagnostic>) -> Result<()> {
        let has_error = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        if has_error { Err(Self(diagnostics)) } else { Ok(()) }
    }

    #[doc(hidden)]
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// The first message with its help, in plain lines and without its place.
    #[doc(hidden)]
    pub fn in_words(&self) -> String {
        let problem = &self.0[0];
        [&problem.message].into_iter().chain(&problem.help).cloned().collect::<Vec<_>>().join("\n")
    }

    #[doc(hidden)]
    pub fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self(self.0.into_iter().map(change).collect())
    }

    #[doc(hidden)]
    pub fn in_file(self, file: impl fmt::Display) -> Self {
        self.map(|diagnostic| diagnostic.in_file(&file))
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl<T> From<Diagnostic> for Result<T> {
    fn from(diagnostic: Diagnostic) -> Self {
        Err(diagnostic.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.0.iter().map(|diagnostic| diagnostic.render_plain()).collect();
        out.write_str(&rendered.join("\n"))
    }
}

impl std::error::Error for Error {}
