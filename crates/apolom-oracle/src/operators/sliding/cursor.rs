//! The window of each instant in turn.

use apolom_spec::{Bound, Side, Window};

use crate::buffer::Numbers;
use crate::context::{Context, MOST_PER_TURN};
use crate::instant::Instant;

#[derive(Debug, Clone, Copy)]
pub struct WindowCursor {
    pub window: Window,
    /// The first instant of the latest window.
    from: Instant,
    /// The last instant of the latest window.
    pub to: Instant,
}

impl WindowCursor {
    pub fn new(window: Window) -> Self {
        Self { window, from: -1, to: -1 }
    }

    /// Appends `value_of(now, from, to)` for every window `from..=to` that `known` instants of the operands settle.
    #[inline(always)]
    pub fn fill(
        &mut self,
        context: Context,
        known: Instant,
        out: &mut Numbers,
        mut value_of: impl FnMut(Instant, Instant, Instant) -> f64,
    ) {
        let timeline = context.timeline;
        let is_complete = context.is_complete(known);
        let is_empty = self.window.is_always_empty();
        let mut start = out.end();
        let end = known.min(start + MOST_PER_TURN);
        // A window in steps that lies inside the run needs no search.
        if let Window { from: Bound::Steps(first), to: Bound::Steps(last) } = self.window
            && !is_empty
            && start + first >= 0
            && start < end.min(known - last)
        {
            let inside_end = end.min(known - last);
            out.values.extend((start..inside_end).map(|now| value_of(now, now + first, now + last)));
            self.from = inside_end - 1 + first;
            self.to = inside_end - 1 + last;
            start = inside_end;
        }
        for now in start..end {
            let from = timeline.locate(now, self.window.from, Side::First, self.from + 1);
            let to = timeline.locate(now, self.window.to, Side::Last, self.to + 1);
            if is_empty {
                self.from = now + 1;
                self.to = now;
            } else if let (Some(from), Some(to)) = (from, to)
                && (is_complete || from.max(to) < known)
            {
                self.from = from;
                self.to = to;
            } else {
                break;
            }
            out.values.push(value_of(now, self.from, self.to));
        }
    }

    /// The earliest instant that is read again, once the operands are combined up to `combined_to`.
    pub fn needed_from(&self, combined_to: Instant, next: Instant) -> Instant {
        // A window from the start of the run never drops anything, so it need not keep what it has combined.
        let oldest = if self.window.from == Bound::RunStart { combined_to.min(self.to) } else { self.from };
        oldest.min(next) - 1
    }
}
