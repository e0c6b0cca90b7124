//! How many samples a signal has, and from when to when.

use crate::Block;

/// A signal with fewer samples may be logged only when it changes.
const STEADY_SAMPLES: u64 = 20;
/// A steady signal has stopped once it misses more than this many of its usual steps.
const SILENT_STEPS: f64 = 20.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    pub samples: u64,
    /// The stamps of the first sample and the last.
    pub times: Option<(f64, f64)>,
}

impl Extent {
    /// The extent of those rows of a block that have a sample.
    pub(crate) fn of(block: &Block, has_sample: impl Fn(&usize) -> bool + Copy) -> Self {
        let rows = || (0..block.len()).filter(has_sample);
        let times = match (rows().next(), rows().next_back()) {
            (Some(first), Some(last)) => Some((block.time[first], block.time[last])),
            _ => None,
        };
        let samples = if block.has_gaps { rows().count() } else { block.len() };
        Self { samples: samples as u64, times }
    }

    pub(crate) fn of_stamps(stamps: &[f64]) -> Self {
        let times = match (stamps.first(), stamps.last()) {
            (Some(&first), Some(&last)) => Some((first, last)),
            _ => None,
        };
        Self { samples: stamps.len() as u64, times }
    }

    #[inline]
    pub(crate) fn append(&mut self, next: Self) {
        self.samples += next.samples;
        if let Some((next_first, last)) = next.times {
            let first = self.times.map_or(next_first, |(first, _)| first);
            self.times = Some((first, last));
        }
    }

    /// The last stamp, if many of the usual steps lie between it and `end`.
    pub(crate) fn stop_before(&self, end: f64) -> Option<f64> {
        if self.samples < STEADY_SAMPLES {
            return None;
        }
        let (first, last) = self.times?;
        let longest_silence = SILENT_STEPS * (last - first) / (self.samples - 1) as f64;
        (end - last > longest_silence).then_some(last)
    }
}
