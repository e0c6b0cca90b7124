//! What a reviewer signs: what was judged, what was left out, and what needs attention.
//!
//! Every page opens with this, and the Markdown form is nothing else. So what is said here must not mislead by itself.

mod changes;
mod check;
mod mutation;
mod run;
mod search;

use apolom_diag::plural;

use crate::check::{LogFile, Verdict};
use crate::scope::{LeftOut, Origin};
use crate::text::first_few;
use crate::trace::{Trace, TraceVerdict, TracedRule};
use crate::{HashedFile, Shard};
pub(crate) use changes::signal_anchor;
pub(crate) use check::card_anchor;
pub(crate) use run::case_anchor;

/// In the order in which they need attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Bad,
    Doubtful,
    Excused,
    Neutral,
    Good,
}

/// A word on how something stands, and how that is to be taken.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub word: &'static str,
    pub tone: Tone,
}

pub struct Summary {
    pub title: &'static str,
    pub standing: Standing,
    pub headline: String,
    pub judged: Vec<Fact>,
    pub left_out: Vec<Omission>,
    /// In any order.
    pub concerns: Vec<Concern>,
}

pub struct Fact {
    pub label: &'static str,
    pub text: String,
    pub sha256: Option<String>,
}

pub struct Omission {
    /// As in "3 cases".
    pub what: String,
    pub names: Vec<String>,
}

pub struct Concern {
    pub standing: Standing,
    pub subject: String,
    pub reason: String,
    /// The id of its detail on the page.
    pub anchor: String,
}

pub trait Summarised {
    fn summary(&self) -> Summary;

    fn to_markdown(&self) -> String {
        crate::markdown::of_summary(&self.summary()) + &self.markdown_tables()
    }

    /// What follows the summary in Markdown.
    fn markdown_tables(&self) -> String {
        String::new()
    }
}

impl Standing {
    pub const EXCUSED: Self = Self::new("excused", Tone::Excused);
    pub const WARNING: Self = Self::new("warning", Tone::Doubtful);
    pub const UNTESTED: Self = Self::new("untested", Tone::Doubtful);
    pub const NOT_JUDGED: Self = Self::new("not judged", Tone::Doubtful);

    pub const fn new(word: &'static str, tone: Tone) -> Self {
        Self { word, tone }
    }

    /// A pass is green only if nothing was excused or left out.
    fn of_whole(verdict: Verdict, has_excuses: bool, is_partial: bool) -> Self {
        match verdict {
            Verdict::Pass if is_partial && has_excuses => Self::new("pass in part, with excuses", Tone::Doubtful),
            Verdict::Pass if is_partial => Self::new("pass in part", Tone::Doubtful),
            Verdict::Pass if has_excuses => Self::new("pass with excuses", Tone::Excused),
            verdict => verdict.into(),
        }
    }
}

impl From<Verdict> for Standing {
    fn from(verdict: Verdict) -> Self {
        let tone = match verdict {
            Verdict::Pass => Tone::Good,
            Verdict::Vacuous | Verdict::Inconclusive => Tone::Doubtful,
            Verdict::Fail => Tone::Bad,
        };
        Self::new(verdict.name(), tone)
    }
}

impl Summary {
    pub(crate) fn concerns_by_urgency(&self) -> Vec<&Concern> {
        let mut concerns: Vec<_> = self.concerns.iter().collect();
        concerns.sort_by_key(|concern| concern.standing.tone);
        concerns
    }
}

impl Fact {
    pub(crate) fn new(label: &'static str, text: impl Into<String>) -> Self {
        Self { label, text: text.into(), sha256: None }
    }

    pub(crate) fn of_file(label: &'static str, file: &HashedFile) -> Self {
        Self { sha256: Some(file.sha256.clone()), ..Self::new(label, &file.path) }
    }

    pub(crate) fn of_log(label: &'static str, log: &LogFile) -> Self {
        let remark = if log.sha256.is_none() { " (not hashed)" } else { "" };
        Self { sha256: log.sha256.clone(), ..Self::new(label, format!("{}{remark}", log.path)) }
    }
}

impl Concern {
    fn new(standing: Standing, subject: &str, reason: impl Into<String>, anchor: impl Into<String>) -> Self {
        Self { standing, subject: subject.into(), reason: reason.into(), anchor: anchor.into() }
    }
}

impl Omission {
    /// `None` if there are no names.
    fn of(noun: &str, remark: &str, names: &[String]) -> Option<Self> {
        (!names.is_empty())
            .then(|| Self { what: format!("{}{remark}", plural(names.len(), noun)), names: names.to_vec() })
    }

    fn remark(what: &str) -> Self {
        Self { what: what.into(), names: Vec::new() }
    }

    pub(crate) fn in_brief(&self) -> String {
        if self.names.is_empty() { self.what.clone() } else { format!("{}: {}", self.what, first_few(&self.names)) }
    }
}

impl Origin {
    pub(crate) fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::from_iter(self.project.iter().map(|file| Fact::of_file("Project", file)));
        facts.extend(self.model_files.iter().map(|file| Fact::of_file("Model", file)));
        facts.extend(self.specs.iter().map(|file| Fact::of_file("Spec", file)));
        facts.extend(self.simulator.iter().map(|name| Fact::new("Simulator", name)));
        facts.extend(self.variables.iter().map(|text| Fact::new("Variables", text)));
        if self.simulator.is_some() && self.variables.is_empty() {
            facts.push(Fact::new("Variables", "none is set"));
        }
        facts
    }
}

impl LeftOut {
    /// `shared_out` is what the shards share, such as "case".
    pub(crate) fn omissions(&self, shard: Option<&Shard>, shared_out: &str) -> Vec<Omission> {
        let of_shards = shard.map(|Shard { index, count, .. }| {
            let remark = format!(" for other shards, since this is shard {index} of {count}");
            Omission::of(shared_out, &remark, &self.other_shards)
                .unwrap_or_else(|| Omission::remark(&format!("This is shard {index} of {count}")))
        });
        let unchosen = [
            Omission::of("case", " not chosen", &self.cases),
            Omission::of("requirement", " not judged", &self.requirements),
            Omission::of("mutant", " not chosen", &self.mutants),
        ];
        [of_shards].into_iter().chain(unchosen).flatten().collect()
    }
}

impl TracedRule {
    pub(crate) fn standing(&self) -> Standing {
        if self.excused { Standing::EXCUSED } else { self.verdict.map_or(Standing::NOT_JUDGED, Standing::from) }
    }
}

impl Trace {
    pub(crate) fn standing(&self) -> Standing {
        let worst = self.rules.iter().map(TracedRule::standing).min_by_key(|standing| standing.tone);
        match self.verdict {
            TraceVerdict::Uncovered => Standing::new("uncovered", Tone::Doubtful),
            TraceVerdict::Pass => Verdict::Pass.into(),
            TraceVerdict::Vacuous => Verdict::Vacuous.into(),
            TraceVerdict::Inconclusive => Verdict::Inconclusive.into(),
            TraceVerdict::Fail => worst.unwrap_or(Verdict::Fail.into()),
        }
    }
}

pub(crate) fn trace_anchor(index: usize) -> String {
    format!("listed-{index}")
}

/// The listed requirements that were not put to the test.
fn gaps_in(matrix: &[Trace]) -> Option<Omission> {
    let gaps = matrix.iter().filter(|trace| !trace.is_tested());
    Omission::of("listed requirement", " not fully tested", &Vec::from_iter(gaps.map(|trace| trace.id.clone())))
}

impl Summary {
    fn with_matrix(mut self, lists: &[HashedFile], matrix: &[Trace]) -> Self {
        self.judged.extend(lists.iter().map(|file| Fact::of_file("List", file)));
        if !matrix.is_empty() {
            self.headline += &format!(" {}.", crate::trace::tally(matrix));
        }
        let concern = |(index, trace): (usize, &Trace)| {
            Some(Concern::new(trace.standing(), &trace.id, trace.shortfall()?, trace_anchor(index)))
        };
        self.concerns.extend(matrix.iter().enumerate().filter_map(concern));
        self
    }
}

/// How many there are of each, with the most urgent first, as in "2 fail, 5 pass".
pub(crate) fn count_standings(standings: impl Iterator<Item = Standing>) -> String {
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    for Standing { word, tone } in standings {
        *counts.entry((tone, word)).or_default() += 1;
    }
    Vec::from_iter(counts.iter().map(|((_, word), count)| format!("{count} {word}"))).join(", ")
}
