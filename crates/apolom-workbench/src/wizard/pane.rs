//! The wizard's pane: its form, the rule so far with its verdicts, and adding that to a spec.

use std::collections::HashSet;

use apolom::commands::preview::{Preview, RuleDraft, SpecUse, has_logs, logged_names, spec_uses};
use apolom::project::Case;
use apolom_diag::{Diagnostic, Error, Result, Severity, first_names, plural};
use apolom_instrument::{Mapping, meanings};
use apolom_report::html::badge;
use apolom_report::summary::{Standing, Tone};
use maud::{Markup, html};

use super::draft::Draft;
use super::phrases::{Phrase, offered_phrases};
use crate::reply::Reply;
use crate::spec_pane::SpecPane;
use crate::text_file::TextFile;

const MOST_CASES_TRIED: usize = 60;
const CASES_PLOTTED: usize = 3;
const CASES_NAMED: usize = 6;
const OUT_OF_DATE: Standing = Standing::new("out of date", Tone::Doubtful);

pub struct WizardPane<'a> {
    specs: SpecPane<'a>,
    /// The file's text and version on disk.
    text: String,
    version: String,
    uses: Vec<SpecUse<'a>>,
    phrases: Vec<Phrase>,
}

impl<'a> WizardPane<'a> {
    pub fn new(specs: SpecPane<'a>) -> Result<Self> {
        let file = TextFile::read(&specs.file().path)?;
        let version = file.version();
        let text = file.text;
        let uses = spec_uses(specs.project, Some(&specs.source(&text)));
        let phrases = offered_phrases(&uses.first().map(|used| used.spec.clone()).unwrap_or_default());
        Ok(Self { specs, text, version, uses, phrases })
    }

    fn text_with(&self, rule: &str) -> String {
        let text = self.text.trim_end();
        if text.is_empty() { rule.into() } else { format!("{text}\n\n{rule}") }
    }

    fn problems_in(&self, text: &str) -> Vec<Diagnostic> {
        self.specs.problems(&spec_uses(self.specs.project, Some(&self.specs.source(text))))
    }

    /// Appends the rule to the file, unless the spec would then have errors.
    pub fn add(&self, draft: &Draft) -> Result<Reply> {
        let rule = draft.formula(&self.phrases).and_then(|formula| draft.rule(&formula)).map_err(Diagnostic::error)?;
        let text = self.text_with(&rule);
        Error::check(self.problems_in(&text))?;
        let file = self.specs.file();
        self.specs.workspace.save(&TextFile::read(&file.path)?, &text, &self.version)?;
        Ok(Reply::default()
            .with_html("preview", html! { pre { (rule) } p.gain #added { "Added to " (file.name) "." } }))
    }

    /// The form, and the rule as far as that has been filled in.
    pub fn preview(&self, draft: &Draft) -> Reply {
        let chosen = self.specs.file();
        let targets = html! {
            @for file in self.specs.files.iter().filter(|file| !file.is_imported) {
                option value=(file.name) selected[file.name == chosen.name] { (file.name) }
            }
        };
        let (signals, lack) = match self.signals() {
            Ok(signals) if signals.is_empty() => (signals, Some(self.how_to_get_signals().into())),
            Ok(signals) => (signals, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        let form = html! { @if let Some(lack) = lack { p.note { (lack) } } (draft.form(&self.phrases, &signals)) };
        let written = draft.formula(&self.phrases).and_then(|formula| Ok((draft.rule(&formula)?, formula)));
        let preview = match written {
            Ok((rule, formula)) => self.try_rule(draft.name.trim(), &rule, &formula),
            Err(missing) => html! { p.soft { (missing) } },
        };
        Reply::default()
            .with_html("target", targets)
            .with_html("conditions", form)
            .with_html("preview", preview)
            .with_value("file", chosen.name.clone())
    }

    fn cases(&self) -> impl Iterator<Item = &'a Case> {
        self.uses.iter().flat_map(|used| used.cases.iter().copied())
    }

    fn how_to_get_signals(&self) -> &'static str {
        if self.cases().any(|case| self.specs.is_mapped(case)) {
            "Map some signals in the model first."
        } else {
            "Run the project once, and the signals of its logs are offered here."
        }
    }

    /// The signals of the cases that the file applies to: those of the mapping, or else those in their logs.
    fn signals(&self) -> Result<Vec<String>> {
        let SpecPane { workspace, project, .. } = self.specs;
        let mut names = Vec::new();
        if self.cases().any(|case| self.specs.is_mapped(case)) && project.mapping().exists() {
            let model = workspace.model(project)?.whole;
            let (meanings, _) =
                meanings(model.tree(), model.file_name(), model.dialect(), &Mapping::read(&project.mapping())?);
            names.extend(meanings.into_iter().map(|meaning| meaning.name));
        }
        let mut first_error = None;
        let logged = self.cases().filter(|case| !self.specs.is_mapped(case) && has_logs(project, case));
        for case in logged.take(MOST_CASES_TRIED) {
            match logged_names(project, case) {
                Ok(logged) => names.extend(logged),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        first_error.filter(|_| names.is_empty()).map_or(Ok(names), Err)
    }

    /// The rule with its problems, and if it has no errors, its verdicts on the latest logs.
    fn try_rule(&self, name: &str, rule: &str, formula: &str) -> Markup {
        let project = self.specs.project;
        let text = self.text_with(rule);
        let problems = self.problems_in(&text);
        let is_valid = problems.iter().all(|problem| problem.severity != Severity::Error);
        let draft = RuleDraft { project, name, formula, file: &self.specs.source(&text) };
        let cases = if is_valid { draft.cases() } else { Vec::new() };
        let mut declared: Vec<_> = cases.iter().map(|(case, _)| case.declared_name()).collect();
        declared.dedup();
        let (mut tried, unrun): (Vec<_>, Vec<_>) = cases.into_iter().partition(|(case, _)| has_logs(project, case));
        let left_out = tried.len().saturating_sub(MOST_CASES_TRIED);
        tried.truncate(MOST_CASES_TRIED);
        let mut previews: Vec<_> = tried.iter().map(|(case, _)| *case).zip(draft.try_in(&tried)).collect();
        previews.sort_by_key(|(_, preview)| preview.as_ref().ok().map(|preview| standing_of(preview).tone));
        let unrun: Vec<_> = unrun.iter().map(|(case, _)| &case.name).collect();
        html! {
            pre #rule { (rule) }
            @if is_valid {
                p #scope { "In " strong { (self.specs.file().name) } ", it applies to: " (first_names(&declared, CASES_NAMED)) "." }
            }
            (self.specs.problem_list(&problems))
            @if !unrun.is_empty() { p.note { "Not run yet, so not tried: " (first_names(&unrun, CASES_NAMED)) "." } }
            @if left_out > 0 { p.note { "Not tried here: " (plural(left_out, "more case")) ". A run judges them all." } }
            @for (index, (case, preview)) in previews.iter().enumerate() { (case_preview(case, preview, index < CASES_PLOTTED)) }
        }
    }
}

fn standing_of(preview: &Preview) -> Standing {
    if preview.change.is_some() { OUT_OF_DATE } else { preview.result.standing() }
}

fn case_preview(case: &Case, preview: &Result<Preview>, is_plotted: bool) -> Markup {
    html! {
        section data-case=(case.name) {
            @match preview {
                Ok(preview @ Preview { result, change }) => {
                    h3 {
                        (badge(standing_of(preview))) " " (case.name) " "
                        @if change.is_none() {
                            span.soft { (result.triggered) " triggered, " (plural(result.violation_count, "violation")) }
                        }
                    }
                    @if let Some(change) = change { p.note.stale { "Since this case was run, " (change) ". Run again for a verdict." } }
                    @if let Some(plot) = result.overview.as_ref().filter(|_| is_plotted) {
                        figure.dimmed[change.is_some()] { (plot.to_markup()) }
                    }
                },
                Err(error) => {
                    h3 { (badge(Standing::NOT_JUDGED)) " " (case.name) }
                    pre.problem { (error) }
                },
            }
        }
    }
}
