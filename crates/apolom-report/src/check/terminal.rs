//! Verdicts for the terminal, by module.

use anstyle::Style;
use apolom_diag::plural;

use super::modules::{group_by_module, split_id};
use super::{
    CheckReport, Cover, FailedRule, LintReport, Measure, RequirementResult, Verdict, Violation, ViolationKind,
    WaiverUse,
};
use crate::Report;
use crate::text::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, indented_line, paint, plain, table};

/// How many violations a requirement lists.
const VIOLATIONS_SHOWN: usize = 10;
/// How many of those also show the failed rules and the signals around them.
const VIOLATIONS_EXPLAINED: usize = 2;
const VERDICT_WIDTH: usize = 14;

impl Verdict {
    fn style(self) -> Style {
        match self {
            Self::Pass => GOOD,
            Self::Vacuous | Self::Inconclusive => DOUBTFUL,
            Self::Fail => BAD,
        }
    }

    pub(crate) fn painted(self) -> String {
        paint(self.style(), self.name())
    }
}

/// The word that starts the line of a requirement or a cover.
fn verdict_column(style: Style, word: &str) -> String {
    paint(style, format!("{word:VERDICT_WIDTH$}"))
}

impl RequirementResult {
    fn to_text(&self) -> String {
        let (_, name) = split_id(&self.id);
        let verdict = verdict_column(self.verdict.style(), self.verdict.name());
        format!("{verdict}{}  {}\n{}", plain(name), paint(FAINT, self.counts()), self.details(4))
    }

    /// The text below the requirement's first line.
    pub(crate) fn details(&self, indent: usize) -> String {
        let mut out = String::new();
        if self.verdict != Verdict::Pass {
            if !self.description.is_empty() {
                out += &indented_line(indent, &plain(&self.description));
            }
            let main_rule = format!("{}:{}: {}", self.file, self.line, plain(self.main_rule()));
            out += &indented_line(indent, &paint(FAINT, main_rule));
        }
        for explanation in self.explanations() {
            out += &indented_line(indent, &explanation);
        }
        out += &self.list_violations(indent);
        let lists_spurious = self.violations.iter().any(|violation| violation.kind == ViolationKind::Spurious);
        if !lists_spurious {
            for range in self.spurious.iter().take(VIOLATIONS_SHOWN) {
                out += &indented_line(indent, &format!("{} at {}", paint(DOUBTFUL, "spurious"), self.describe(range)));
            }
        }
        for warning in &self.warnings {
            out += &indented_line(indent, &format!("{}: {warning}", paint(DOUBTFUL, "warning")));
        }
        out
    }

    fn list_violations(&self, indent: usize) -> String {
        let mut out = String::new();
        for (index, violation) in self.violations.iter().take(VIOLATIONS_SHOWN).enumerate() {
            let kind = paint(BAD, violation.kind.name());
            let waived = if violation.waived { ", waived" } else { "" };
            out += &indented_line(indent, &format!("{kind} at {}{waived}", self.describe(&violation.range)));
            if index < VIOLATIONS_EXPLAINED {
                out += &self.explain(violation, indent + 2);
            } else if let Some(cause) = &violation.cause {
                out += &indented_line(indent + 2, &self.describe_cause(cause));
            }
        }
        let hidden = self.violation_count.saturating_sub(self.violations.len().min(VIOLATIONS_SHOWN) as u64);
        if hidden > 0 {
            out += &indented_line(indent, &format!("and {} more", plural(hidden, "violation")));
        }
        out
    }

    fn explain(&self, violation: &Violation, indent: usize) -> String {
        let mut out = String::new();
        for failed in violation.failed.iter().filter(|failed| failed.part.is_some() || self.finding.is_none()) {
            out += &indented_line(indent, &self.describe_failed_rule(failed));
        }
        if let Some(cause) = &violation.cause {
            out += &indented_line(indent, &self.describe_cause(cause));
        }
        out + &table(indent, &self.nearby_rows(violation))
    }

    fn describe_failed_rule(&self, failed: &FailedRule) -> String {
        let rule = self.rules.iter().find(|rule| rule.name == failed.rule);
        let mut subject = failed.rule.clone();
        if let Some(rule) = rule
            && !rule.description.is_empty()
        {
            subject += &format!(" ({})", rule.description);
        }
        let whole_rule = rule.map_or("", |rule| &rule.text);
        let false_part = failed.part.as_deref().unwrap_or(whole_rule);
        plain(&format!("{subject} fails: {false_part}"))
    }

    /// The values around a violation. A first column marks the instants that belong to it.
    fn nearby_rows(&self, violation: &Violation) -> Vec<Vec<String>> {
        let marked = |mark: &str, cells: Vec<String>| [vec![mark.to_owned()], cells].concat();
        let mut rows = vec![marked("", self.nearby_heading(&violation.nearby))];
        for nearby in &violation.nearby {
            let is_broken = violation.range.contains(nearby.instant);
            rows.push(marked(if is_broken { ">" } else { "" }, self.nearby_cells(nearby, is_broken)));
        }
        rows
    }
}

impl Measure {
    fn to_text(&self) -> String {
        let (_, name) = split_id(&self.id);
        format!("{}{} = {}\n", verdict_column(FAINT, "measure"), plain(name), plain(&self.shown_value()))
    }
}

impl Cover {
    fn to_text(&self) -> String {
        let (_, name) = split_id(&self.id);
        let name = plain(name);
        match self.first_hit() {
            Some(first) => {
                let counts = format!("{}, {first}", plural(self.instants, "instant"));
                format!("{}{name}  {}\n", verdict_column(GOOD, "hit"), paint(FAINT, counts))
            }
            None => format!("{}{name}  {}\n", verdict_column(DOUBTFUL, "missed"), paint(FAINT, plain(&self.rule))),
        }
    }
}

impl CheckReport {
    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.requirements.iter().filter(|requirement| requirement.verdict == verdict).count()
    }

    fn last_line(&self) -> String {
        let mut facts = Vec::new();
        let excused = self.requirements.iter().filter(|requirement| requirement.is_excused()).count();
        for verdict in [Verdict::Fail, Verdict::Inconclusive, Verdict::Vacuous, Verdict::Pass] {
            let count = self.count(verdict);
            if verdict == Verdict::Fail && excused > 0 {
                facts.push(format!("{count} {} ({excused} excused)", verdict.name()));
            } else if count > 0 {
                facts.push(format!("{count} {}", verdict.name()));
            }
        }
        let hit = self.covers.iter().filter(|cover| cover.hit).count();
        if hit > 0 {
            facts.push(format!("{hit} hit"));
        }
        let missed = self.covers.len() - hit;
        if missed > 0 {
            facts.push(format!("{missed} missed"));
        }
        if facts.is_empty() {
            facts.push("no requirement was judged".into());
        }
        if self.waivers.iter().any(WaiverUse::fails_run) {
            facts.push("a waiver expired or unused".into());
        }
        let caveat = if self.prefix { ", judged as the beginning of a longer run" } else { "" };
        format!("{}: {}{caveat}", self.verdict.painted(), facts.join(", "))
    }

    /// The requirements, covers and measures under the headings of their modules, and then the waivers.
    pub(crate) fn by_module(&self) -> String {
        let requirements = self.requirements.iter().map(|requirement| (requirement.id.as_str(), requirement.to_text()));
        let covers = self.covers.iter().map(|cover| (cover.id.as_str(), cover.to_text()));
        let measures = self.measures.iter().map(|measure| (measure.id.as_str(), measure.to_text()));
        let mut out = String::new();
        for (module, texts) in group_by_module(requirements.chain(covers).chain(measures)) {
            if !module.is_empty() {
                out += &self.module_heading(module);
            }
            let indent = if module.is_empty() { 0 } else { 2 };
            for line in texts.iter().flat_map(|text| text.lines()) {
                out += &indented_line(indent, line);
            }
        }
        for waiver in &self.waivers {
            let style = if waiver.fails_run() { BAD } else { DOUBTFUL };
            out += &format!("{}\n", paint(style, waiver));
        }
        out
    }

    fn module_heading(&self, module: &str) -> String {
        let description = self.modules.get(module).map_or("", String::as_str);
        let heading = format!("{}  {}", paint(STRONG, plain(module)), plain(description));
        format!("{}\n", heading.trim_end())
    }
}

impl Report for CheckReport {
    fn to_text(&self) -> String {
        format!("{}\n{}{}\n", self.by_module(), crate::trace::to_text(&self.traceability), self.last_line())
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
