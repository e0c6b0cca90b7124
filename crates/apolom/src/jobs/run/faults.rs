//! Faults that a case declares: putting them into a copy, and seeing what they did.

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Detail, Document};
use apolom_instrument::injecting;
use apolom_model::{Effect, Fault};
use apolom_report::compare::Agreement;
use apolom_report::run::FaultStudy;
use apolom_report::simulation::{RunRecord, RunStatus};
use schemars::JsonSchema;
use serde::Deserialize;

use super::CasePlan;
use crate::jobs::files::write_if_changed;
use crate::jobs::run_logs::Sources;
use crate::jobs::simulate::record::Trust;
use crate::jobs::{check, compare, manifest};

const USUAL_NOISE_PERIOD: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    #[serde(alias = "stuck-at")]
    StuckAt,
    Hold,
    Offset,
    Gain,
    Delay,
    Noise,
    #[serde(alias = "bit-flip")]
    BitFlip,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeclaredFault {
    /// A name from the mapping.
    pub signal: String,
    pub kind: FaultKind,
    /// The value to stick at, the offset, the gain, the delay in seconds, the amplitude of the noise, or the bit from 0.
    pub value: Option<f64>,
    /// In simulated seconds.
    #[serde(default)]
    pub start: f64,
    /// By default, to the end.
    pub duration: Option<f64>,
    /// For noise. By default, 0.
    pub seed: Option<u32>,
    /// For noise: the seconds between draws. By default, 0.01.
    pub period: Option<f64>,
}

impl DeclaredFault {
    pub fn to_fault(&self) -> std::result::Result<Fault, &'static str> {
        let (period, duration) = (self.period.unwrap_or(USUAL_NOISE_PERIOD), self.duration.unwrap_or(f64::INFINITY));
        if !(self.start.is_finite() && self.start >= 0.0 && duration > 0.0 && period.is_normal() && period > 0.0) {
            return Err("`start` must not be negative, and `duration` and `period` must be above 0");
        } else if self.kind != FaultKind::Noise && (self.seed.is_some() || self.period.is_some()) {
            return Err("`seed` and `period` are for noise");
        }
        let effect = match (self.kind, self.value.filter(|value| value.is_finite())) {
            (FaultKind::Hold, None) => Effect::Hold,
            (FaultKind::Hold, Some(_)) => return Err("a hold takes no `value`; stuck_at does"),
            (_, None) => return Err("this kind of fault needs a finite `value`"),
            (FaultKind::StuckAt, Some(value)) => Effect::StuckAt(value),
            (FaultKind::Offset, Some(value)) => Effect::Offset(value),
            (FaultKind::Gain, Some(value)) => Effect::Gain(value),
            (FaultKind::BitFlip, Some(bit @ 0.0..=52.0)) if bit.fract() == 0.0 => Effect::BitFlip(bit as u32),
            (FaultKind::BitFlip, _) => return Err("the bit must be a whole number from 0 to 52"),
            (_, Some(..=0.0)) => return Err("a delay, and the amplitude of noise, must be above 0"),
            (FaultKind::Delay, Some(seconds)) => Effect::Delay(seconds),
            (FaultKind::Noise, Some(amplitude)) => Effect::Noise { amplitude, seed: self.seed.unwrap_or(0), period },
        };
        Ok(Fault { effect, start: self.start, end: self.start + duration })
    }

    fn describe(&self) -> String {
        let kind = ["stuck_at", "hold", "offset", "gain", "delay", "noise", "bit_flip"][self.kind as usize];
        let (value, duration) =
            (self.value.map(|own| format!(" {own}")), self.duration.map(|own| format!(" for {own} s")));
        format!(
            "{kind}{} on `{}` from {} s{}",
            value.unwrap_or_default(),
            self.signal,
            self.start,
            duration.unwrap_or_default()
        )
    }
}

impl CasePlan<'_> {
    pub(super) fn fault_free_logs(&self) -> PathBuf {
        self.project.out(self.case).with_extension("fault-free")
    }

    /// The model that the case simulates: the copy, or another with the case's faults.
    pub fn model(&self, copy: &Path) -> Result<PathBuf> {
        if self.case.faults.is_empty() {
            return Ok(copy.into());
        }
        let (signals, mut document) =
            (manifest::read(&manifest::path_beside(copy))?.signals, Document::open(copy, Detail::Wiring)?);
        for (declared, number) in self.case.faults.iter().zip(1..) {
            let (tree, refuse) = (document.tree(), Diagnostic::error);
            let log = signals.iter().find(|signal| signal.name == declared.signal).map(|signal| signal.log.as_str());
            let dumper = tree.dumpers().find(|&block| tree[block].dumper().map(|own| own.file.as_str()) == log);
            let inject = || {
                let unmapped = || {
                    refuse(format!("the mapping has no signal `{}`", declared.signal))
                        .suggest(&declared.signal, signals.iter().map(|own| own.name.as_str()))
                };
                injecting(
                    tree,
                    document.dialect(),
                    dumper.ok_or_else(unmapped)?,
                    declared.to_fault().map_err(|cause| refuse(cause.into()))?,
                    number,
                )
            };
            let named = |problem: Diagnostic| {
                problem.help(format!("this is {} in the case `{}`", declared.describe(), self.case.name))
            };
            let edits = inject().map_err(|error| error.map(named).in_file(self.project.source.name()))?;
            document = Document::parse(document.file_name(), document.write(&edits)?, Detail::Wiring)?;
        }
        let path = self.project.out(self.case).with_extension("faults").join(copy.file_name().unwrap_or_default());
        write_if_changed(&path, document.bytes()).map(|()| path)
    }

    /// `is_whole` says that the run with the faults finished.
    pub(super) fn study(&self, fault_free: RunRecord, is_whole: bool) -> Result<FaultStudy> {
        let (baseline, has_run) =
            (Sources::folder(&self.fault_free_logs(), Trust::Current), fault_free.status == RunStatus::Finished);
        let request = compare::Request {
            baseline,
            run: self.sources(),
            tolerances: <_>::default(),
            signals: Vec::new(),
            plot_bytes: self.judging.plot_bytes / 2,
        };
        let effect = (has_run && is_whole).then(|| compare::run(&request)).transpose()?;
        let end = fault_free.end_time.or(fault_free.stop_time);
        let is_idle = |fault: &&DeclaredFault| {
            // Another fault may have moved the signal of one that never began.
            let mut signals = effect.iter().flat_map(|own| &own.signals);
            end.is_some_and(|end| fault.start > end)
                || signals.any(|own| own.name == fault.signal && own.status == Agreement::Same)
        };
        let mut judging = self.judging.clone();
        judging.plot_bytes = 0;
        judging.policy.waivers.clear();
        let judge = |spec| check::judge(spec, request.baseline.open()?, &judging, &()).map(|checked| checked.report);
        let checked = self.spec.as_ref().filter(|_| has_run).map(judge).transpose()?;
        Ok(FaultStudy {
            faults: self.case.faults.iter().map(DeclaredFault::describe).collect(),
            idle: self.case.faults.iter().filter(is_idle).map(DeclaredFault::describe).collect(),
            without: checked
                .into_iter()
                .flat_map(|report| report.requirements)
                .map(|own| (own.id, own.verdict))
                .collect(),
            simulation: fault_free,
            effect,
        })
    }
}
