//! When something has samples.

use crate::Block;

/// A signal with fewer samples may be logged only when it changes.
const STEADY_SAMPLES: u64 = 20;
const SILENT_STEPS: f64 = 20.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    pub samples: u64,
    /// Of the first and the last.
    pub times: Option<(f64, f64)>,
}

impl Extent {
    pub(crate) fn of(block: &Block, is_there: impl Fn(&usize) -> bool + Copy) -> Self {
        let rows = || (0..block.len()).filter(is_there);
        let times = rows().next().zip(rows().next_back()).map(|(first, last)| (block.time[first], block.time[last]));
        Self { samples: if block.has_gaps { rows().count() } else { block.len() } as u64, times }
    }

    #[inline]
    pub(crate) fn append(&mut self, next: Self) {
        self.samples += next.samples;
        self.times = next.times.map(|(first, last)| (self.times.map_or(first, |own| own.0), last)).or(self.times);
    }

    pub(crate) fn of_stamps(stamps: &[f64]) -> Self {
        Self { samples: stamps.len() as u64, times: stamps.first().copied().zip(stamps.last().copied()) }
    }

    /// The last stamp, if many of the usual steps lie between it and `end`.
    pub(crate) fn stop_before(&self, end: f64) -> Option<f64> {
        let (first, last) = self.times.filter(|_| self.samples >= STEADY_SAMPLES)?;
        (end - last > SILENT_STEPS * (last - first) / (self.samples - 1) as f64).then_some(last)
    }
}
