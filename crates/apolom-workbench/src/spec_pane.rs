//! Editing a spec, by hand and through the wizard.

use std::path::PathBuf;

use apolom::commands::lint;
use apolom::commands::preview::{Preview, try_requirement};
use apolom::context::Context;
use apolom::project::Project;
use apolom_diag::{Diagnostic, Result, Severity, Source};
use apolom_instrument::Mapping;
use apolom_report::html::badge;
use apolom_spec::{Options, Spec, help};
use maud::{Markup, html};

use crate::bench::{Bench, Reply};
use crate::files::TextFile;
use crate::wizard::{self, Draft};

pub struct SpecPane<'a> {
    bench: &'a Bench,
    project: &'a Project,
    files: Vec<PathBuf>,
    chosen: usize,
    mapping: Option<Mapping>,
}

fn listed(problems: &[Diagnostic]) -> Markup {
    html! {
        @for problem in problems {
            @let line = problem.location().and_then(|(_, place)| place).map(|place| place.0);
            pre.problem[problem.severity == Severity::Error].note[problem.severity != Severity::Error] data-line=[line] { (problem.render(false)) }
        }
    }
}

impl<'a> SpecPane<'a> {
    pub fn new(bench: &'a Bench, project: &'a Project, chosen: usize) -> Result<Self> {
        let mut files = Vec::new();
        for path in project.cases.iter().flat_map(|case| project.specs(case)) {
            files.extend((!files.contains(&path)).then_some(path));
        }
        files.get(chosen).ok_or_else(|| {
            Diagnostic::error("the project has no such spec").help("list one under `specs` in apolom.toml")
        })?;
        let mapping =
            Source::read(&project.mapping()).and_then(Mapping::parse).ok().filter(|_| project.model().is_ok());
        Ok(Self { bench, project, files, chosen, mapping })
    }

    /// The edited text, with the specs that it is judged together with.
    fn parse(&self, text: &str) -> Result<Spec> {
        let path = &self.files[self.chosen];
        let with_it = self
            .project
            .cases
            .iter()
            .map(|case| self.project.specs(case))
            .find(|specs| specs.contains(path))
            .unwrap_or_default();
        let source =
            |own: &PathBuf| TextFile::read(own).map(|file| file.source(if own == path { text } else { &file.text }));
        Ok(Spec::parse_all(with_it.iter().map(source).collect::<Result<_>>()?))
    }

    fn problems(&self, spec: &Spec) -> Vec<Diagnostic> {
        let constants = self.project.cases.iter().flat_map(|case| self.project.constants(case));
        lint::problems(
            spec,
            self.mapping.as_ref(),
            &Options { settings: constants.filter(|own| spec.has_constant(&own.0)).collect(), ..<_>::default() },
        )
    }

    pub fn load(&self) -> Result<Reply> {
        let file = TextFile::read(&self.files[self.chosen])?;
        let mut reply = self.lint(&file.text)?;
        let options = html! { @for (index, path) in self.files.iter().enumerate() { option value=(index) selected[index == self.chosen] { (path.file_name().unwrap_or_default().display()) } } };
        reply.html.push(("files", options));
        reply.values = vec![("version", file.version()), ("text", file.text)];
        Ok(reply)
    }

    pub fn lint(&self, text: &str) -> Result<Reply> {
        let (spec, own) =
            (self.parse(text)?, Spec::parse(Source::new(self.files[self.chosen].display().to_string(), text)));
        let problems = if text.trim().is_empty() { Vec::new() } else { self.problems(&spec) };
        let outline = html! {
            @for entry in own.outline() {
                div.row { button.link data-line=(entry.line) title=(entry.description) { ("\u{2003}".repeat(entry.depth)) span.soft { (entry.kind) } " " (entry.name.rsplit('.').next().unwrap_or_default()) } }
            }
        };
        let entries = spec.outline().into_iter().filter(|entry| entry.kind == "behavior").chain(help::built_in());
        let help = html! { @for entry in entries { div.entry data-name=(entry.name.to_lowercase()) { code { (entry.usage) } p.soft { (entry.description) } } } };
        let problems = html! { @if problems.is_empty() { p.gain { "No errors." } } (listed(&problems)) };
        Ok(Reply { html: vec![("problems", problems), ("outline", outline), ("help", help)], ..Reply::default() })
    }

    pub fn save(&self, text: &str, version: &str) -> Result<Reply> {
        self.bench.save(&TextFile::read(&self.files[self.chosen])?, text, version)?;
        self.load()
    }

    pub fn wizard(&self, draft: &Draft, adds: bool) -> Result<Reply> {
        let file = TextFile::read(&self.files[self.chosen])?;
        let behaviors = wizard::behaviors(&self.parse(&file.text)?);
        let signals: Vec<_> = self.mapping.iter().flat_map(Mapping::names).collect();
        let mut html = vec![("conditions", draft.form(&behaviors, &signals))];
        let rule = match draft.to_rule(&behaviors) {
            Ok(rule) => rule,
            Err(missing) if adds => return Diagnostic::error(missing).into(),
            Err(missing) => {
                return Ok(Reply {
                    html: [html, vec![("preview", html! { p.soft { (missing) } })]].concat(),
                    ..Reply::default()
                });
            }
        };
        let text = format!("{}{}{rule}", file.text.trim_end(), if file.text.trim().is_empty() { "" } else { "\n\n" });
        let spec = self.parse(&text)?;
        let problems = self.problems(&spec);
        let is_sound = problems.iter().all(|problem| problem.severity != Severity::Error);
        if adds {
            apolom_diag::Error::check(problems)?;
            self.bench.save(&file, &text, &file.version())?;
            return Ok(Reply {
                html: vec![("preview", html! { pre { (rule) } p.gain #added { "Added to the spec." } })],
                ..Reply::default()
            });
        }
        let cases = if is_sound {
            try_requirement(self.project, spec, draft.name.trim(), &Context::default())
        } else {
            Vec::new()
        };
        let preview = html! {
            pre #rule { (rule) } (listed(&problems))
            @if is_sound && cases.is_empty() { p.soft { "There are no logs yet. After a run, the rule is tried on them as you build it." } }
            @for Preview { case, is_stale, judged } in &cases {
                @if *is_stale { p.note.stale { "The model or its mapping has changed since " (case) " was run, so this may no longer hold. Run again." } }
                @match judged.as_ref().map(|report| report.requirements.last()) {
                    Ok(Some(result)) => {
                        h3 { (badge(result.verdict)) " " (case) " " span.soft { (result.triggered) " triggered, " (apolom_diag::plural(result.violation_count, "violation")) } }
                        @if let Some(plot) = &result.overview { figure { (plot.to_svg()) } }
                    },
                    Ok(None) => {},
                    Err(error) => pre.problem { (error) },
                }
            }
        };
        html.push(("preview", preview));
        Ok(Reply { html, ..Reply::default() })
    }
}
