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
    pub has_compared_nan: bool,
    /// Only the first instants were judged.
    pub is_cut_short: bool,
}

impl Outcome {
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
