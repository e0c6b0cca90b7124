//! Editing a spec by hand.

use std::collections::HashSet;
use std::path::Path;

use apolom::commands::lint;
use apolom::commands::preview::{SpecUse, spec_uses};
use apolom::project::{Case, Project};
use apolom_diag::{Diagnostic, Result, Severity, Source};
use apolom_instrument::Mapping;
use apolom_spec::Options;
use apolom_spec::help::{self, Entry, EntryKind};
use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};

use crate::reply::Reply;
use crate::spec_files::{FileChoice, SpecFile, name_of, spec_files};
use crate::text_file::TextFile;
use crate::workspace::Workspace;

pub struct SpecPane<'a> {
    pub workspace: &'a Workspace,
    pub project: &'a Project,
    pub files: Vec<SpecFile>,
    /// The index in `files` of the one that is being edited.
    chosen: usize,
}

impl<'a> SpecPane<'a> {
    pub fn new(workspace: &'a Workspace, project: &'a Project, choice: &FileChoice) -> Result<Self> {
        let files = spec_files(project);
        Ok(Self { workspace, project, chosen: choice.index_in(&files)?, files })
    }

    pub fn file(&self) -> &SpecFile {
        &self.files[self.chosen]
    }

    pub fn source(&self, text: &str) -> Source {
        Source::new(self.file().path.display().to_string(), text)
    }

    /// Whether the case's signals are those of the mapping. Other logs may hold any name.
    pub fn is_mapped(&self, case: &Case) -> bool {
        case.is_simulated() && self.project.model().is_ok() && self.project.file.simulator.command.is_none()
    }

    pub fn problems(&self, uses: &[SpecUse]) -> Vec<Diagnostic> {
        let mapping = Mapping::read(&self.project.mapping()).ok();
        let model = self.workspace.model(self.project).ok();
        let model = model.as_ref().map(|model| &*model.whole);
        let mut problems = Vec::new();
        for SpecUse { cases, spec } in uses {
            let constants = cases.iter().flat_map(|case| self.project.constants(case));
            let settings = constants.filter(|(name, _)| spec.has_constant(name)).collect();
            let mapping = mapping.as_ref().filter(|_| cases.iter().any(|case| self.is_mapped(case)));
            let options = Options { settings, allows_unset: true, ..Options::default() };
            problems.extend(lint::problems(spec, mapping, model, &options));
        }
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert(problem.render_plain()));
        problems
    }

    pub fn load(&self) -> Result<Reply> {
        let file = TextFile::read(&self.file().path)?;
        let options = html! {
            @for listed in &self.files {
                option value=(listed.name) selected[listed.name == self.file().name] {
                    (listed.name) @if listed.is_imported { " (imported)" }
                }
            }
        };
        Ok(self
            .lint(&file.text)
            .with_html("files", options)
            .with_value("file", self.file().name.clone())
            .with_value("version", file.version())
            .with_value("text", file.text))
    }

    pub fn lint(&self, text: &str) -> Reply {
        let uses = spec_uses(self.project, Some(&self.source(text)));
        let problems = if text.trim().is_empty() { Vec::new() } else { self.problems(&uses) };
        let entries = uses.first().map(|used| used.spec.outline()).unwrap_or_default();
        let findings = html! {
            @if problems.is_empty() { p.gain { "No errors." } }
            (self.problem_list(&problems))
        };
        Reply::default()
            .with_html("problems", findings)
            .with_html("outline", self.outline(&entries))
            .with_html("help", help_entries(entries))
    }

    /// If the file has changed on disk since `version`, shows both texts and saves nothing.
    pub fn save(&self, text: &str, version: &str) -> Result<Reply> {
        let file = TextFile::read(&self.file().path)?;
        if file.version() != version && file.text != text {
            return Ok(Reply::default()
                .with_html("versions", both_versions(text, &file.text))
                .with_value("conflict", file.version())
                .with_error(&file.changed_elsewhere().into()));
        }
        self.workspace.save(&file, text, &file.version())?;
        self.load()
    }

    pub fn problem_list(&self, problems: &[Diagnostic]) -> Markup {
        html! {
            @for problem in problems {
                @let is_error = problem.severity == Severity::Error;
                @let place = self.place_of(problem);
                pre.problem[is_error].note[!is_error]
                    data-file=[place.as_ref().map(|(file, _)| file)] data-line=[place.as_ref().map(|(_, line)| line)]
                    role=[place.as_ref().map(|_| "button")] tabindex=[place.as_ref().map(|_| 0)]
                { (problem.render_plain()) }
            }
        }
    }

    /// The file and line, if the editor can open them.
    fn place_of(&self, problem: &Diagnostic) -> Option<(String, usize)> {
        let (file, position) = problem.location()?;
        let (line, _column) = position?;
        let name = name_of(self.project, Path::new(file));
        self.files.iter().any(|file| file.name == name).then_some((name, line))
    }

    fn outline(&self, entries: &[Entry]) -> Markup {
        html! {
            @for same_file in entries.chunk_by(|left, right| left.file == right.file) {
                @let file = name_of(self.project, Path::new(&same_file[0].file));
                @if self.files.len() > 1 { p.soft { (file) } }
                @for entry in same_file {
                    @let indent = "\u{2003}".repeat(entry.depth);
                    @let short_name = entry.name.rsplit('.').next().unwrap_or_default();
                    div.row {
                        button.link data-file=(file) data-line=(entry.line) title=(entry.description) {
                            (indent) span.soft { (entry.kind.name()) } " " (short_name)
                        }
                    }
                }
            }
        }
    }
}

/// Each text whole, with the lines marked that the other lacks.
fn both_versions(mine: &str, on_disk: &str) -> Markup {
    let diff = TextDiff::from_lines(mine, on_disk);
    html! {
        @for (id, heading, hidden) in [("mine", "Yours", ChangeTag::Insert), ("theirs", "On disk", ChangeTag::Delete)] {
            div {
                h3 { (heading) }
                pre #(id) tabindex="0" {
                    @for line in diff.iter_all_changes().filter(|line| line.tag() != hidden) {
                        @if line.tag() == ChangeTag::Equal { (line.value()) } @else { mark { (line.value()) } }
                    }
                }
            }
        }
    }
}

/// The spec's behaviors, and then all that is built in.
fn help_entries(entries: Vec<Entry>) -> Markup {
    let behaviors = entries.into_iter().filter(|entry| entry.kind == EntryKind::Behavior);
    html! {
        @for entry in behaviors.chain(help::built_in()) {
            div.entry data-name=(entry.name.to_lowercase()) { code { (entry.usage) } p.soft { (entry.description) } }
        }
    }
}
