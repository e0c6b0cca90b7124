use apolom_report::check::Verdict::{Fail, Inconclusive, Pass, Vacuous};
use apolom_report::run::{CaseResult, RunReport};
use apolom_report::simulation::RunStatus;
use apolom_report::verify::Verification;

use super::fixtures::simulation;
use crate::verdict::Exit;

fn code(source: impl Into<Exit>) -> u8 {
    source.into() as u8
}

#[test]
fn the_codes_are_those_of_the_manual() {
    assert_eq!([Pass, Vacuous, Fail, Inconclusive].map(code), [0, 0, 1, 3]);
    assert_eq!([Exit::BadInput, Exit::SimulatorFailed, Exit::Interrupted].map(code), [2, 4, 130]);
    assert_eq!([false, true].map(Exit::failed_if).map(code), [0, 1]);
}

#[test]
fn a_failed_simulation_outranks_whatever_the_other_cases_show() {
    for (status, expected) in
        [(RunStatus::Finished, 1), (RunStatus::Stopped, 1), (RunStatus::Failed, 4), (RunStatus::TimedOut, 4)]
    {
        let failing = CaseResult { verdict: Fail, ..CaseResult::default() };
        let simulated = CaseResult { simulation: Some(simulation(status)), ..CaseResult::default() };
        let report = RunReport { verdict: Fail, cases: vec![failing, simulated], ..RunReport::default() };
        assert_eq!(code(&report), expected, "{status:?}");
    }
}

#[test]
fn a_verification_tells_a_failed_simulation_from_having_nothing_to_compare() {
    for (status, expected) in [(RunStatus::Finished, 3), (RunStatus::Failed, 4)] {
        let simulations = vec![simulation(RunStatus::Finished), simulation(status)];
        let report = Verification { verdict: Inconclusive, simulations, ..Verification::default() };
        assert_eq!(code(&report), expected, "{status:?}");
    }
}
