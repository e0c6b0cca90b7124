//! What judging one requirement found.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    NonCritical,
    Critical,
    Constraint,
    ConstraintCritical,
    NotANumber,
    Spurious,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::NonCritical,
        Self::Critical,
        Self::Constraint,
        Self::ConstraintCritical,
        Self::NotANumber,
        Self::Spurious,
    ];
}

/// Neighbouring instants of one kind.
#[derive(Debug, Clone)]
pub struct Interval {
    pub kind: Kind,
    pub first: u64,
    pub last: u64,
    pub start_time: f64,
    pub end_time: f64,
    /// At the first instant: each rule that was false, by its place among the requirement's rules, and its first false part.
    pub failed: Vec<(usize, Option<usize>)>,
    /// Instants around the first: the instant, its time, and the value of each of the requirement's first inputs.
    pub nearby: Vec<(u64, f64, Vec<f64>)>,
}

/// All the intervals of one kind, of which the first few are kept.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub instants: u64,
    pub intervals: u64,
    pub kept: Vec<Interval>,
    /// Whether the first instant, and the last, is in an interval.
    pub(crate) starts_open: bool,
    pub(crate) is_open: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Fail,
    Inconclusive,
    Vacuous,
    Pass,
}

#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub instants: u64,
    /// Where the left of `A -> B` is true. For other rules, where the rule is decided.
    pub triggered: u64,
    pub undecided: u64,
    /// Where the main rule is true, and was triggered.
    pub confirmed: u64,
    pub first_confirmed: Option<(u64, f64)>,
    /// Where a constraint applies and is unknown.
    pub undecided_constraints: u64,
    /// In the order of [`Kind::ALL`].
    pub tallies: [Tally; 6],
    pub fails_on_spurious: bool,
    /// The least robustness over the decided instants, and its time.
    pub margin: Option<(f64, f64)>,
    /// Values that gave way to a different one at the same stamp.
    pub passed_over: u64,
    /// Inputs that stopped long before the last instant, and when.
    pub stopped_early: Vec<(usize, f64)>,
    pub last_time: Option<f64>,
    pub has_compared_nan: bool,
    /// Only the first instants were judged.
    pub is_cut_short: bool,
    /// For an automaton: the first instant of each move, and the last move unless it is unknown.
    pub moves: std::collections::BTreeMap<u64, u64>,
    pub last_move: Option<u64>,
    /// Its signals had different stamps, or gaps.
    pub was_merged: bool,
    /// For each view of the requirement, an envelope for each of its nodes.
    pub recordings: Vec<Vec<apolom_trace::Envelope>>,
}

impl Outcome {
    /// The same, for instants that began at `start` and not at 0. Its times must still be instants.
    pub(crate) fn shifted(mut self, start: u64) -> Self {
        for interval in self.tallies.iter_mut().flat_map(|tally| &mut tally.kept) {
            (interval.first, interval.last) = (interval.first + start, interval.last + start);
            (interval.start_time, interval.end_time) = (interval.first as f64, interval.last as f64);
        }
        self.first_confirmed = self.first_confirmed.map(|(first, _)| (first + start, (first + start) as f64));
        self.margin = self.margin.map(|(margin, instant)| (margin, instant + start as f64));
        self
    }

    /// Adds the outcome of the instants that come next.
    pub(crate) fn append(&mut self, next: Self, most_kept: usize) {
        self.instants += next.instants;
        self.triggered += next.triggered;
        self.undecided += next.undecided;
        self.confirmed += next.confirmed;
        self.undecided_constraints += next.undecided_constraints;
        self.has_compared_nan |= next.has_compared_nan;
        self.last_time = next.last_time;
        self.first_confirmed = self.first_confirmed.or(next.first_confirmed);
        self.margin = self.margin.filter(|own| next.margin.is_none_or(|next| own.0 <= next.0)).or(next.margin);
        for (own, next) in self.tallies.iter_mut().zip(next.tallies) {
            let (is_joined, is_all_kept, mut kept) =
                (own.is_open && next.starts_open, own.kept.len() as u64 == own.intervals, next.kept.into_iter());
            if is_joined && let (Some(rest), Some(last), true) = (kept.next(), own.kept.last_mut(), is_all_kept) {
                (last.last, last.end_time) = (rest.last, rest.end_time);
            }
            own.kept.extend(kept.take(most_kept - own.kept.len()));
            own.instants += next.instants;
            (own.intervals, own.is_open) = (own.intervals + next.intervals - u64::from(is_joined), next.is_open);
        }
    }

    pub fn tally(&self, kind: Kind) -> &Tally {
        &self.tallies[kind as usize]
    }

    /// The kinds that are violations here.
    pub fn violating(&self) -> impl Iterator<Item = (Kind, &Tally)> {
        Kind::ALL
            .into_iter()
            .zip(&self.tallies)
            .filter(|(kind, tally)| tally.instants > 0 && (*kind != Kind::Spurious || self.fails_on_spurious))
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            _ if self.violating().next().is_some() => Verdict::Fail,
            Self { confirmed: 0, undecided: 1.., .. } | Self { instants: 0, .. } => Verdict::Inconclusive,
            Self { triggered: 0, .. } => Verdict::Vacuous,
            _ => Verdict::Pass,
        }
    }
}
