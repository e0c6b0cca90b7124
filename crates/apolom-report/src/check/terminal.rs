//! Verdicts for the terminal, by module.

use std::collections::BTreeMap;

use apolom_diag::plural;

use super::{CheckReport, Cover, LintReport, RequirementResult, Verdict, Violation};
use crate::Report;
use crate::text::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, paint, plain, table};

/// A requirement lists this many violations, and shows the signals around the first few.
const VIOLATIONS_SHOWN: usize = 10;
const VIOLATIONS_EXPLAINED: usize = 2;

impl Verdict {
    pub fn name(self) -> &'static str {
        ["pass", "vacuous", "inconclusive", "fail"][self as usize]
    }

    pub(crate) fn painted(self, width: usize) -> String {
        paint([GOOD, DOUBTFUL, DOUBTFUL, BAD][self as usize], format!("{:width$}", self.name()))
    }
}

impl RequirementResult {
    /// Everything under its first line.
    pub(crate) fn details(&self, indent: usize) -> String {
        let line = |text: String| format!("{:indent$}{text}\n", "");
        let mut out = String::new();
        if self.verdict != Verdict::Pass {
            out.extend((!self.description.is_empty()).then(|| line(plain(&self.description))));
            out += &line(paint(FAINT, format!("{}:{}: {}", self.file, self.line, plain(&self.rules[0].text))));
        }
        out.extend(self.explanations().into_iter().map(line));
        for (index, violation) in self.violations.iter().take(VIOLATIONS_SHOWN).enumerate() {
            out += &line(format!(
                "{} at {}{}",
                paint(BAD, violation.kind.name()),
                self.describe(&violation.range),
                if violation.waived { ", waived" } else { "" }
            ));
            if index < VIOLATIONS_EXPLAINED {
                out += &self.explain(violation, indent + 2);
            } else if let Some(cause) = &violation.cause {
                out += &line(format!("  {}", self.describe_cause(cause)));
            }
        }
        let hidden = self.violation_count - self.violations.len().min(VIOLATIONS_SHOWN) as u64;
        out.extend((hidden > 0).then(|| line(format!("and {} more", plural(hidden, "violation")))));
        let is_listed = self.violations.iter().any(|violation| violation.kind == super::ViolationKind::Spurious);
        for range in self.spurious.iter().take(if is_listed { 0 } else { VIOLATIONS_SHOWN }) {
            out += &line(format!("{} at {}", paint(DOUBTFUL, "spurious"), self.describe(range)));
        }
        out.extend(self.warnings.iter().map(|warning| line(format!("{}: {warning}", paint(DOUBTFUL, "warning")))));
        out
    }

    fn explain(&self, violation: &Violation, indent: usize) -> String {
        let mut out = String::new();
        for failed in violation.failed.iter().filter(|failed| failed.part.is_some() || self.finding.is_none()) {
            let rule = self.rules.iter().find(|rule| rule.name == failed.rule);
            let text = failed.part.as_ref().or(rule.map(|rule| &rule.text)).map_or("", String::as_str);
            let description =
                rule.filter(|rule| !rule.description.is_empty()).map(|rule| format!(" ({})", rule.description));
            out += &format!(
                "{:indent$}{}\n",
                "",
                plain(&format!("{}{} fails: {text}", failed.rule, description.unwrap_or_default()))
            );
        }
        if let Some(cause) = &violation.cause {
            out += &format!("{:indent$}{}\n", "", self.describe_cause(cause));
        }
        let (heading, cells) = self.cells_of(&violation.nearby);
        let mut rows = vec![[vec![String::new()], heading].concat()];
        for (nearby, cells) in violation.nearby.iter().zip(cells) {
            let mark = if (violation.range.first..=violation.range.last).contains(&nearby.instant) { ">" } else { "" };
            rows.push([vec![mark.into()], cells].concat());
        }
        out + &table(indent, &rows)
    }
}

fn cover_line(cover: &Cover, name: &str) -> String {
    match cover.first_hit() {
        Some(first) => format!(
            "{}{name}  {}\n",
            paint(GOOD, "hit           "),
            paint(FAINT, format!("{}, {first}", plural(cover.instants, "instant")))
        ),
        None => format!("{}{name}  {}\n", paint(DOUBTFUL, "missed        "), paint(FAINT, plain(&cover.rule))),
    }
}

impl CheckReport {
    pub(crate) fn summary(&self) -> String {
        let count = |verdict: Verdict| {
            (self.requirements.iter().filter(|requirement| requirement.verdict == verdict).count(), verdict.name())
        };
        let hit = self.covers.iter().filter(|cover| cover.hit).count();
        let counts = [Verdict::Fail, Verdict::Inconclusive, Verdict::Vacuous, Verdict::Pass]
            .map(count)
            .into_iter()
            .chain([(hit, "hit"), (self.covers.len() - hit, "missed")]);
        let mut counts: Vec<_> =
            counts.filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}")).collect();
        let excused = self.requirements.iter().filter(|own| own.verdict == Verdict::Fail && !own.fails_run).count();
        if excused > 0 {
            counts[0] += &format!(" ({excused} excused)");
        }
        counts
            .extend(self.waivers.iter().any(super::WaiverUse::fails_run).then(|| "a waiver expired or unused".into()));
        format!(
            "{}: {}{}",
            self.verdict.painted(0),
            counts.join(", "),
            if self.prefix { ", judged as the beginning of a longer run" } else { "" }
        )
    }

    pub(crate) fn by_module(&self) -> String {
        let (mut order, mut modules) = (Vec::new(), BTreeMap::<&str, String>::new());
        let split = |id| -> (&str, &str) { str::rsplit_once(id, '.').unwrap_or(("", id)) };
        let requirements = self.requirements.iter().map(|requirement| {
            let (module, name) = split(&requirement.id);
            (
                module,
                format!(
                    "{}{}  {}\n{}",
                    requirement.verdict.painted(14),
                    plain(name),
                    paint(FAINT, requirement.counts()),
                    requirement.details(4)
                ),
            )
        });
        for (module, text) in requirements
            .chain(self.covers.iter().map(|cover| (split(&cover.id).0, cover_line(cover, &plain(split(&cover.id).1)))))
        {
            order.extend((!modules.contains_key(module)).then_some(module));
            let indent = if module.is_empty() { "" } else { "  " };
            modules.entry(module).or_default().extend(text.lines().map(|line| format!("{indent}{line}\n")));
        }
        order.sort_by_key(|module| !module.is_empty());
        let heading = |module: &str| {
            format!("{}  {}", paint(STRONG, plain(module)), plain(self.modules.get(module).map_or("", String::as_str)))
                .trim_end()
                .to_owned()
                + "\n"
        };
        order
            .into_iter()
            .map(|module| if module.is_empty() { String::new() } else { heading(module) } + &modules[module])
            .chain(
                self.waivers.iter().map(|waiver| paint(if waiver.fails_run() { BAD } else { DOUBTFUL }, waiver) + "\n"),
            )
            .collect()
    }
}

impl Report for CheckReport {
    fn to_text(&self) -> String {
        format!("{}\n{}\n", self.by_module(), self.summary())
    }
}

impl Report for LintReport {
    fn to_text(&self) -> String {
        format!(
            "{}: {} over {}\n",
            paint(GOOD, "ok"),
            plural(self.requirements.len(), "requirement"),
            plural(self.signals.len(), "signal")
        )
    }
}
