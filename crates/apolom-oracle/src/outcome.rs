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
    /// Instants around the first.
    pub nearby: Vec<Sample>,
    /// The sample that makes the first instant a violation, if it is one of another instant.
    pub cause: Option<Sample>,
    /// The time of the instant after the last, until which its values hold.
    pub next_time: Option<f64>,
}

#[derive(Debug, Clone)]
pub struct Sample {
    pub instant: u64,
    pub time: f64,
    /// Of each of the requirement's first inputs.
    pub values: Vec<f64>,
}

/// The instants that a NaN leaves unknown.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum LeftByNan {
    #[default]
    None,
    /// A NaN was compared and some instants are unknown. Only reading the logs again could tell whether that is why.
    Untraced,
    /// How many, and the first with its time.
    Some(u64, (u64, f64)),
}

/// All the intervals of one kind, of which the first few are kept.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub instants: u64,
    pub intervals: u64,
    pub kept: Vec<Interval>,
    /// The instants at which no safeguard is false, but one is unknown.
    pub may_be_critical: u64,
    /// Whether the first instant, and the last, is in an interval.
    pub(crate) starts_open: bool,
    pub(crate) is_open: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub instants: u64,
    /// Where the left of `A -> B` is true. For other rules, where the rule is decided.
    pub triggered: u64,
    pub undecided: u64,
    /// Where the main rule was triggered, and it and the constraints are true.
    pub confirmed: u64,
    pub first_confirmed: Option<(u64, f64)>,
    /// Where a trigger is true, and its rule is unknown.
    pub open_triggers: u64,
    pub first_open_trigger: Option<(u64, f64)>,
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
    /// Inputs that have no sample at all.
    pub unsampled: Vec<usize>,
    /// The times of the first instant and the last.
    pub span: Option<(f64, f64)>,
    pub(crate) has_slow_causes: bool,
    pub(crate) has_met_nan: bool,
    pub(crate) nan_trace: Option<LeftByNan>,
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
            interval.next_time = interval.next_time.map(|next| next + start as f64);
            if let Some(cause) = &mut interval.cause {
                cause.instant += start;
            }
        }
        for first in [&mut self.first_confirmed, &mut self.first_open_trigger] {
            *first = first.map(|(instant, _)| (instant + start, (instant + start) as f64));
        }
        self.margin = self.margin.map(|(margin, instant)| (margin, instant + start as f64));
        self
    }

    /// Adds the outcome of the instants that come next.
    pub(crate) fn append(&mut self, next: Self, most_kept: usize) {
        self.instants += next.instants;
        self.triggered += next.triggered;
        self.undecided += next.undecided;
        self.confirmed += next.confirmed;
        self.open_triggers += next.open_triggers;
        self.first_open_trigger = self.first_open_trigger.or(next.first_open_trigger);
        self.undecided_constraints += next.undecided_constraints;
        self.has_met_nan |= next.has_met_nan;
        self.span = self.span.zip(next.span).map(|((first, _), (_, last))| (first, last));
        self.first_confirmed = self.first_confirmed.or(next.first_confirmed);
        self.margin = self.margin.filter(|own| next.margin.is_none_or(|next| own.0 <= next.0)).or(next.margin);
        for (own, next) in self.tallies.iter_mut().zip(next.tallies) {
            let (is_joined, is_all_kept, mut kept) =
                (own.is_open && next.starts_open, own.kept.len() as u64 == own.intervals, next.kept.into_iter());
            if is_joined && let (Some(rest), Some(last), true) = (kept.next(), own.kept.last_mut(), is_all_kept) {
                last.last = rest.last;
                last.end_time = rest.end_time;
                last.next_time = rest.next_time;
            }
            own.kept.extend(kept.take(most_kept - own.kept.len()));
            own.instants += next.instants;
            own.may_be_critical += next.may_be_critical;
            (own.intervals, own.is_open) = (own.intervals + next.intervals - u64::from(is_joined), next.is_open);
        }
    }

    /// Leaves the same causes, into however many stretches the run was cut.
    pub(crate) fn drop_spare_causes(&mut self) {
        let tallies = self.tallies.iter_mut().filter(|_| self.has_slow_causes);
        for interval in tallies.flat_map(|tally| tally.kept.iter_mut().skip(crate::cause::SLOW_SEARCHES)) {
            interval.cause = None;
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

    pub fn left_by_nan(&self) -> LeftByNan {
        let has_unknown = self.undecided > 0 || self.undecided_constraints > 0;
        // A logged NaN is a violation already.
        let is_suspect = self.has_met_nan && has_unknown && self.tally(Kind::NotANumber).instants == 0;
        self.nan_trace.unwrap_or(if is_suspect { LeftByNan::Untraced } else { LeftByNan::None })
    }
}
