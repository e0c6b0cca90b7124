//! Compiling a spec once for many runs.
//!
//! A program depends on the logs only through what the compiler asks about them. So its questions are kept with their
//! answers, and the program serves any logs that give the same answers.

use std::sync::{Arc, Mutex, PoisonError};

use apolom_diag::{Diagnostic, Result};
use apolom_spec::{Options, Program, SignalInfo, Signals, Spec, compile};
use apolom_trace::Labels;

use super::signals::LoggedSignals;
use crate::run_logs::RunLogs;

/// The last program that was compiled. A cache must serve only one spec with one set of options.
#[derive(Default)]
pub struct ProgramCache(Mutex<Option<Arc<Compiled>>>);

struct Compiled {
    program: Arc<Program>,
    questions: Vec<Question>,
}

/// One call of [`Signals`], with its answer.
enum Question {
    Signal { name: String, answer: SignalKind },
    Has { name: String, answer: bool },
    Enumeral { name: String, answer: Option<f64> },
    Label { text: String, same_as: Option<f64>, answer: f64 },
}

#[derive(PartialEq)]
enum SignalKind {
    Refused,
    Unsampled,
    Sampled { shape: Vec<usize>, is_text: bool },
}

impl ProgramCache {
    /// Returns the program, and the codes that it gives to text, which reading the logs adds to.
    pub fn program_for(&self, spec: &Spec, options: &Options, logs: &RunLogs) -> Result<(Arc<Program>, Labels)> {
        let last = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().clone();
        if let Some(compiled) = known {
            // Repeating the questions also fills the fresh `Labels` with the codes that the program was compiled with.
            let signals = LoggedSignals { logs, labels: Labels::default() };
            if compiled.questions.iter().all(|question| question.has_same_answer(&signals)) {
                return Ok((compiled.program.clone(), signals.labels));
            }
        }
        let signals = LoggedSignals { logs, labels: Labels::default() };
        let recorder = Recorder { signals: &signals, questions: Mutex::default() };
        let program = Arc::new(compile(spec, &recorder, options)?);
        let questions = recorder.questions.into_inner().unwrap_or_else(PoisonError::into_inner);
        *last() = Some(Arc::new(Compiled { program: program.clone(), questions }));
        Ok((program, signals.labels))
    }
}

impl Question {
    fn has_same_answer(&self, signals: &dyn Signals) -> bool {
        match self {
            Self::Signal { name, answer } => SignalKind::of(&signals.signal(name)) == *answer,
            Self::Has { name, answer } => signals.has(name) == *answer,
            Self::Enumeral { name, answer } => signals.enumeral(name) == *answer,
            Self::Label { text, same_as, answer } => signals.label(text, *same_as) == *answer,
        }
    }
}

type SignalAnswer = std::result::Result<Option<SignalInfo>, Diagnostic>;

impl SignalKind {
    fn of(answer: &SignalAnswer) -> Self {
        match answer {
            Err(_) => Self::Refused,
            Ok(None) => Self::Unsampled,
            Ok(Some(SignalInfo { shape, is_text })) => Self::Sampled { shape: shape.clone(), is_text: *is_text },
        }
    }
}

struct Recorder<'a> {
    signals: &'a dyn Signals,
    questions: Mutex<Vec<Question>>,
}

impl Recorder<'_> {
    fn keep(&self, question: Question) {
        self.questions.lock().unwrap_or_else(PoisonError::into_inner).push(question);
    }
}

impl Signals for Recorder<'_> {
    fn signal(&self, name: &str) -> SignalAnswer {
        let answer = self.signals.signal(name);
        self.keep(Question::Signal { name: name.into(), answer: SignalKind::of(&answer) });
        answer
    }

    fn has(&self, name: &str) -> bool {
        let answer = self.signals.has(name);
        self.keep(Question::Has { name: name.into(), answer });
        answer
    }

    fn enumeral(&self, name: &str) -> Option<f64> {
        let answer = self.signals.enumeral(name);
        self.keep(Question::Enumeral { name: name.into(), answer });
        answer
    }

    fn label(&self, text: &str, same_as: Option<f64>) -> f64 {
        let answer = self.signals.label(text, same_as);
        self.keep(Question::Label { text: text.into(), same_as, answer });
        answer
    }
}

#[cfg(test)]
mod tests {
    use apolom_diag::Source;

    use super::*;
    use crate::context::Cancellation;
    use crate::run_logs::{Column, MemoryLog, MemoryTime, Sources};

    fn logs_with(columns: &[&str]) -> RunLogs {
        let column = |name: &&str| (name.to_string(), Column::Numbers(Arc::new([1.0])));
        let log = MemoryLog {
            name: "log".into(),
            time: MemoryTime::AmongColumns,
            columns: columns.iter().map(column).collect(),
        };
        Sources { in_memory: vec![log], ..Sources::default() }.open(&Cancellation::default()).unwrap()
    }

    #[test]
    fn a_program_is_reused_only_while_its_signals_keep_their_shapes() {
        let spec = Spec::parse(Source::new("s.trio", "requirement r: v < 2"));
        let cache = ProgramCache::default();
        let program_for = |columns| cache.program_for(&spec, &Options::default(), &logs_with(columns)).unwrap().0;
        let first = program_for(&["v_1", "v_2"]);
        assert!(Arc::ptr_eq(&first, &program_for(&["other", "v_2", "v_1"])));
        assert_eq!(first.inputs.len(), 2);
        assert_eq!(program_for(&["v_1", "v_2", "v_3"]).inputs.len(), 3);
    }
}
