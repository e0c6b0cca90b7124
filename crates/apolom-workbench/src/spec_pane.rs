//! Editing a spec, by hand and through the wizard.

use std::path::PathBuf;

use apolom::commands::lint;
use apolom::commands::preview::{Preview, try_requirement};
use apolom::context::Context;
use apolom::project::Project;
use apolom_diag::{Diagnostic, Result, Severity, Source, plural};
use apolom_instrument::Mapping;
use apolom_report::html::badge;
use apolom_spec::help::{self, EntryKind};
use apolom_spec::{Options, Spec};
use maud::{Markup, html};

use crate::reply::Reply;
use crate::text_file::TextFile;
use crate::wizard::{Draft, offered_behaviors};
use crate::workspace::Workspace;

pub struct SpecPane<'a> {
    workspace: &'a Workspace,
    project: &'a Project,
    files: Vec<PathBuf>,
    /// The index in `files` of the spec that is being edited.
    chosen: usize,
    /// `None` if the project has no model, or its mapping cannot be read. Any name may then be a signal.
    mapping: Option<Mapping>,
}

impl<'a> SpecPane<'a> {
    pub fn new(workspace: &'a Workspace, project: &'a Project, chosen: usize) -> Result<Self> {
        let mut files = Vec::new();
        for path in project.cases.iter().flat_map(|case| project.specs(case)) {
            if !files.contains(&path) {
                files.push(path);
            }
        }
        if chosen >= files.len() {
            return Diagnostic::error("the project has no such spec")
                .help("list one under `specs` in apolom.toml")
                .into();
        }
        let has_model = project.model().is_ok();
        let mapping = if has_model { Mapping::read(&project.mapping()).ok() } else { None };
        Ok(Self { workspace, project, files, chosen, mapping })
    }

    fn path(&self) -> &PathBuf {
        &self.files[self.chosen]
    }

    /// The edited text, with the other specs of the first case that uses it.
    fn parse(&self, edited: &str) -> Result<Spec> {
        let mut specs_by_case = self.project.cases.iter().map(|case| self.project.specs(case));
        let paths = specs_by_case.find(|specs| specs.contains(self.path())).unwrap_or_default();
        let mut sources = Vec::new();
        for path in &paths {
            let file = TextFile::read(path)?;
            let text = if path == self.path() { edited } else { &file.text };
            sources.push(file.source(text));
        }
        Ok(Spec::parse_all(sources))
    }

    fn problems(&self, spec: &Spec) -> Vec<Diagnostic> {
        let constants = self.project.cases.iter().flat_map(|case| self.project.constants(case));
        let settings = constants.filter(|(name, _)| spec.has_constant(name)).collect();
        let model = self.workspace.model(self.project).ok();
        lint::problems(
            spec,
            self.mapping.as_ref(),
            model.as_ref().map(|model| &*model.whole),
            &Options { settings, ..Options::default() },
        )
    }

    pub fn load(&self) -> Result<Reply> {
        let file = TextFile::read(self.path())?;
        let reply = self.lint(&file.text)?;
        let options = html! {
            @for (index, path) in self.files.iter().enumerate() {
                option value=(index) selected[index == self.chosen] { (path.file_name().unwrap_or_default().display()) }
            }
        };
        Ok(reply.with_html("files", options).with_value("version", file.version()).with_value("text", file.text))
    }

    pub fn lint(&self, text: &str) -> Result<Reply> {
        let whole_spec = self.parse(text)?;
        let file_alone = Spec::parse(Source::new(self.path().display().to_string(), text));
        let problems = if text.trim().is_empty() { Vec::new() } else { self.problems(&whole_spec) };
        let findings = html! {
            @if problems.is_empty() { p.gain { "No errors." } }
            (problem_list(&problems))
        };
        Ok(Reply::default()
            .with_html("problems", findings)
            .with_html("outline", outline(&file_alone))
            .with_html("help", help_entries(&whole_spec)))
    }

    pub fn save(&self, text: &str, version: &str) -> Result<Reply> {
        self.workspace.save(&TextFile::read(self.path())?, text, version)?;
        self.load()
    }

    /// Appends the wizard's rule to the file, unless the spec would then have errors.
    pub fn add_rule(&self, draft: &Draft) -> Result<Reply> {
        let file = TextFile::read(self.path())?;
        let behaviors = offered_behaviors(&self.parse(&file.text)?);
        let rule = draft.to_rule(&behaviors).map_err(Diagnostic::error)?;
        let text = with_rule(&file.text, &rule);
        apolom_diag::Error::check(self.problems(&self.parse(&text)?))?;
        self.workspace.save(&file, &text, &file.version())?;
        Ok(Reply::default().with_html("preview", html! { pre { (rule) } p.gain #added { "Added to the spec." } }))
    }

    /// The wizard's form, and its rule as far as it has been filled in.
    pub fn preview_rule(&self, draft: &Draft) -> Result<Reply> {
        let file = TextFile::read(self.path())?;
        let behaviors = offered_behaviors(&self.parse(&file.text)?);
        let signals: Vec<_> = self.mapping.iter().flat_map(Mapping::names).collect();
        let form = draft.form(&behaviors, &signals);
        let preview = match draft.to_rule(&behaviors) {
            Ok(rule) => self.try_rule(&file, &rule, draft.name.trim())?,
            Err(missing) => html! { p.soft { (missing) } },
        };
        Ok(Reply::default().with_html("conditions", form).with_html("preview", preview))
    }

    /// The rule with its problems, and if it has no errors, its verdicts on the latest logs.
    fn try_rule(&self, file: &TextFile, rule: &str, name: &str) -> Result<Markup> {
        let spec = self.parse(&with_rule(&file.text, rule))?;
        let problems = self.problems(&spec);
        let is_valid = problems.iter().all(|problem| problem.severity != Severity::Error);
        let previews =
            if is_valid { try_requirement(self.project, spec, name, &Context::default()) } else { Vec::new() };
        Ok(html! {
            pre #rule { (rule) }
            (problem_list(&problems))
            @if is_valid && previews.is_empty() {
                p.soft { "There are no logs yet. After a run, the rule is tried on them as you build it." }
            }
            @for preview in &previews { (case_preview(preview)) }
        })
    }
}

fn with_rule(spec_text: &str, rule: &str) -> String {
    let spec_text = spec_text.trim_end();
    if spec_text.is_empty() { rule.into() } else { format!("{spec_text}\n\n{rule}") }
}

fn line_of(problem: &Diagnostic) -> Option<usize> {
    let (_file, position) = problem.location()?;
    let (line, _column) = position?;
    Some(line)
}

fn problem_list(problems: &[Diagnostic]) -> Markup {
    html! {
        @for problem in problems {
            @let is_error = problem.severity == Severity::Error;
            pre.problem[is_error].note[!is_error] data-line=[line_of(problem)] { (problem.render_plain()) }
        }
    }
}

fn outline(spec: &Spec) -> Markup {
    html! {
        @for entry in spec.outline() {
            @let indent = "\u{2003}".repeat(entry.depth);
            @let short_name = entry.name.rsplit('.').next().unwrap_or_default();
            div.row {
                button.link data-line=(entry.line) title=(entry.description) {
                    (indent) span.soft { (entry.kind.name()) } " " (short_name)
                }
            }
        }
    }
}

/// The spec's behaviors, and then all that is built in.
fn help_entries(spec: &Spec) -> Markup {
    let behaviors = spec.outline().into_iter().filter(|entry| entry.kind == EntryKind::Behavior);
    html! {
        @for entry in behaviors.chain(help::built_in()) {
            div.entry data-name=(entry.name.to_lowercase()) { code { (entry.usage) } p.soft { (entry.description) } }
        }
    }
}

fn case_preview(Preview { case, is_stale, judged }: &Preview) -> Markup {
    html! {
        @if *is_stale {
            p.note.stale {
                "The model or its mapping has changed since " (case) " was run, so this may no longer hold. Run again."
            }
        }
        @match judged.as_ref().map(|report| report.requirements.last()) {
            Ok(Some(result)) => {
                h3 {
                    (badge(result.standing())) " " (case) " "
                    span.soft { (result.triggered) " triggered, " (plural(result.violation_count, "violation")) }
                }
                @if let Some(plot) = &result.overview { figure { (plot.to_markup()) } }
            },
            Ok(None) => {},
            Err(error) => pre.problem { (error) },
        }
    }
}
