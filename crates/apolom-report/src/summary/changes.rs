//! The summaries of `compare` and `diff`.

use apolom_diag::plural;

use super::{Concern, Fact, Omission, Standing, Summarised, Summary, Tone};
use crate::compare::{Agreement, ComparedSignal, Comparison};
use crate::diff::DiffReport;
use crate::text::{at_time, first_few};

/// `scope` keeps apart the comparisons of one page.
pub(crate) fn signal_anchor(scope: &str, index: usize) -> String {
    format!("{scope}-{index}")
}

impl ComparedSignal {
    pub(crate) fn standing(&self) -> Standing {
        Standing::new(self.status.in_words(), if self.status == Agreement::Same { Tone::Good } else { Tone::Bad })
    }

    fn in_brief(&self) -> String {
        let stretches = plural(self.interval_count.max(1), "interval");
        let onset =
            self.first.as_ref().map(|first| format!("{stretches}, the first {}", at_time(first.time, first.untimed)));
        Vec::from_iter(onset.into_iter().chain(self.reason.clone())).join("; ")
    }
}

impl Comparison {
    pub(crate) fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for ((label, names), side) in [("Baseline", &self.baseline), ("Run", &self.run)].into_iter().zip(&self.sides) {
            facts.extend(side.logs.iter().map(|log| Fact::of_log(label, log)));
            facts.extend(side.logs.is_empty().then(|| Fact::new(label, first_few(names))));
            let of_side = |fact: Fact| Fact { label, text: format!("{}: {}", fact.label, fact.text), ..fact };
            facts.extend(side.origin.facts().into_iter().map(of_side));
        }
        facts
    }
}

impl Summarised for Comparison {
    fn summary(&self) -> Summary {
        let mut concerns = Vec::new();
        for (index, signal) in self.earliest_first().into_iter().filter(|(_, signal)| signal.status != Agreement::Same)
        {
            concerns.push(Concern::new(
                signal.standing(),
                &signal.name,
                signal.in_brief(),
                signal_anchor("signal", index),
            ));
        }
        let same = self.signals.len() - concerns.len();
        concerns
            .extend(self.warnings.iter().map(|warning| Concern::new(Standing::WARNING, "logs", warning, "signals")));
        let left_out = [
            Omission::of("signal", " not chosen", &self.left_out),
            Omission::of("signal", " only in the run", &self.extra),
        ];
        Summary {
            title: "Comparison with a baseline",
            standing: Standing::of_whole(self.verdict, false, !self.left_out.is_empty()),
            headline: format!("{same} of {} within tolerance.", plural(self.signals.len(), "signal")),
            judged: self.facts(),
            left_out: left_out.into_iter().flatten().collect(),
            concerns,
        }
    }
}

impl Summarised for DiffReport {
    fn summary(&self) -> Summary {
        let sides = [("Before", &self.old), ("After", &self.new)].into_iter().zip(&self.hashes);
        let judged =
            sides.map(|((label, path), sha256)| Fact { sha256: sha256.clone(), ..Fact::new(label, path) }).collect();
        let undrawn = self.drawings.iter().filter(|system| system.drawings.is_none()).map(|system| system.path.clone());
        let mut left_out =
            Vec::from_iter(Omission::of("subsystem", " listed below but not drawn", &Vec::from_iter(undrawn)));
        if self.ignored > 0 {
            left_out.push(Omission::remark(&format!("{} of layout or save stamps", plural(self.ignored, "change"))));
        }
        let mut concerns = Vec::new();
        for (index, change) in self.changes.iter().enumerate().filter(|(_, change)| change.is_unseen()) {
            concerns.push(Concern::new(
                Standing::UNTESTED,
                &change.place(),
                "no requirement can see this change",
                format!("change-{index}"),
            ));
        }
        concerns
            .extend(self.warnings.iter().map(|warning| Concern::new(Standing::WARNING, "model", warning, "changes")));
        for (index, system) in self.drawings.iter().enumerate() {
            let anchor = if system.drawings.is_some() { format!("system-{index}") } else { "changes".into() };
            concerns.push(Concern::new(Standing::new("changed", Tone::Neutral), system.name(), "", anchor));
        }
        if concerns.is_empty() && !self.changes.is_empty() {
            concerns.push(Concern::new(Standing::new("changed", Tone::Neutral), "the model as a whole", "", "changes"));
        }
        let standing = if self.changes.is_empty() {
            Standing::new("same", Tone::Good)
        } else {
            Standing::new("changed", Tone::Doubtful)
        };
        Summary {
            title: "Changes to a model",
            standing,
            headline: format!("{}.", self.tally()),
            judged,
            left_out,
            concerns,
        }
    }
}
