//! The policy for wholes. That for single requirements is tested on logs, in `tests/verdicts.rs`.

use apolom_report::check::CheckReport;
use apolom_report::check::Verdict::{Fail, Inconclusive, Pass, Vacuous};
use apolom_report::compare::Comparison;
use apolom_report::run::CaseResult;

use super::{of_case, worst};

#[test]
fn what_is_untested_passes_unless_the_run_is_strict() {
    assert_eq!(worst([Pass, Vacuous].into_iter(), false), Pass);
    assert_eq!(worst([Pass, Vacuous].into_iter(), true), Inconclusive);
    assert_eq!(worst([Fail, Vacuous, Inconclusive].into_iter(), true), Fail);
}

#[test]
fn a_case_is_as_bad_as_its_check_or_its_comparison_and_needs_one_of_them() {
    for (judged, compared, expected) in [
        (Some(Pass), Some(Fail), Fail),
        (Some(Inconclusive), Some(Pass), Inconclusive),
        (None, Some(Pass), Pass),
        (None, None, Inconclusive),
    ] {
        let case = CaseResult {
            check: judged.map(|verdict| CheckReport { verdict, ..CheckReport::default() }),
            comparison: compared.map(|verdict| Comparison { verdict, ..Comparison::default() }),
            ..CaseResult::default()
        };
        assert_eq!(of_case(&case), expected);
    }
}
