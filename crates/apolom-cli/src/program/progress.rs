//! Progress on standard error: bars on a terminal, and elsewhere a line for each task that ends.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use apolom::context::Progress;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

const STEPS: u64 = 1000;
/// Quick work shows no bar at all.
const DELAY_BEFORE_BAR: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Bars {
    display: MultiProgress,
    tasks: Mutex<HashMap<String, ProgressBar>>,
}

impl Progress for Bars {
    fn working(&self, task: &str, share: Option<f64>) {
        let mut tasks = self.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = tasks.entry(task.into()).or_insert_with(|| self.display.add(ProgressBar::new(STEPS)));
        if bar.elapsed() > DELAY_BEFORE_BAR {
            let template =
                if share.is_some() { "{msg} {bar:30} {percent}% {elapsed}" } else { "{msg} {spinner} {elapsed}" };
            if let Ok(style) = ProgressStyle::with_template(template) {
                bar.set_style(style);
            }
            bar.set_position((share.unwrap_or(0.0) * STEPS as f64) as u64);
            bar.set_message(task.to_owned());
        }
    }

    fn done(&self, task: &str, outcome: Option<&str>) {
        let bar = self.tasks.lock().unwrap_or_else(PoisonError::into_inner).remove(task);
        if let Some(bar) = &bar {
            bar.finish_and_clear();
        }
        if let Some(outcome) = outcome {
            _ = self.display.suspend(|| writeln!(std::io::stderr(), "{task} {outcome}"));
        }
    }
}
