//! How requirements are judged.

use apolom::commands::Judging;
use apolom::verdict::Policy;
use apolom_report::check::ViolationKind;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::values::assignment;

fn kinds() -> impl TypedValueParser<Value = ViolationKind> {
    let named = |name: String| ViolationKind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("no such kind");
    PossibleValuesParser::new(ViolationKind::ALL.map(ViolationKind::name)).try_map(named)
}

/// What `check` and the commands built on it share.
#[derive(Args)]
pub struct JudgingArguments {
    /// Give a constant of the spec another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Judge only these requirements or modules
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Also give each requirement's distance from a change of verdict
    #[arg(long)]
    margin: bool,
    /// Exit 3 also for a vacuous requirement or a missed cover
    #[arg(long)]
    strict: bool,
    /// Make a requirement inconclusive if the logs leave one of its triggers open
    #[arg(long)]
    require_decided: bool,
    /// Let only these kinds of violation fail the run; a NaN always does
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds())]
    fail_on: Vec<ViolationKind>,
    /// Keep at most this many violations of each requirement; all are still counted
    #[arg(long, value_name = "N", default_value_t = Judging::default().most_violations)]
    max_violations: usize,
    /// Put the hash of every log in the report, also of those over 32 MB
    #[arg(long)]
    hash_logs: bool,
}

impl From<JudgingArguments> for Judging {
    fn from(arguments: JudgingArguments) -> Self {
        let mut judging = Self {
            most_violations: arguments.max_violations,
            policy: Policy {
                fail_on: arguments.fail_on,
                is_strict: arguments.strict,
                requires_decided: arguments.require_decided,
                waivers: Vec::new(),
            },
            hashes_every_log: arguments.hash_logs,
            ..Self::default()
        };
        judging.spec.settings = arguments.set;
        judging.spec.only = arguments.only;
        judging.spec.with_margins = arguments.margin;
        judging
    }
}
