//! Whether one signal stays within a tolerance of another, on any two time grids.
//!
//! A sample must lie within the values that the other signal takes around its time, widened by the tolerances. That
//! is asked both ways, so that neither a new spike nor a lost one goes unseen.

use std::collections::{HashMap, VecDeque};

use apolom_diag::Result;

use crate::{Block, Progress, Stream, drift, is_missing};

#[derive(Clone, Copy, Debug, Default)]
pub struct Tube {
    pub absolute: f64,
    /// Of the baseline's value.
    pub relative: f64,
    pub seconds: f64,
    /// Whether between samples a signal is a straight line, and not its last value. If unknown, either will do.
    pub is_linear: Option<bool>,
    /// The values are labels, and nothing lies between two of them.
    pub is_text: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Departure {
    pub time: f64,
    pub element: usize,
    pub baseline: f64,
    pub run: f64,
    /// Infinite for a NaN.
    pub excess: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub compared: u64,
    pub outside: u64,
    pub first: Option<Departure>,
    pub worst: Option<Departure>,
    pub has_new_nan: bool,
    /// The first and last stamps of the baseline, and of the run.
    pub extents: [Option<(f64, f64)>; 2],
}

/// Within a window: candidates for the least and greatest value, and the last NaN, each with its row.
#[derive(Clone, Default)]
struct Extremes {
    least: VecDeque<(u64, f64)>,
    greatest: VecDeque<(u64, f64)>,
    nan: Option<u64>,
    /// For text: the last row of each label so far.
    labels: HashMap<u64, u64>,
}

/// One signal, with the rows that are still needed. Rows are counted from the start of the log.
struct Side {
    stream: Box<dyn Stream>,
    block: Block,
    has_ended: bool,
    times: VecDeque<f64>,
    values: VecDeque<f64>,
    width: usize,
    dropped: u64,
    /// The next row to test.
    next: u64,
    /// The rows inside the window.
    window: std::ops::Range<u64>,
    extremes: Vec<Extremes>,
    extent: Option<(f64, f64)>,
    /// How many rows before `next` have its stamp.
    repeat: u64,
}

/// A NaN against a number is further than any.
fn distance([a, b]: &[f64; 2]) -> f64 {
    if a == b || a.is_nan() && b.is_nan() { 0.0 } else { (a - b).abs() }
}

fn rounding(time: f64) -> f64 {
    drift(time, 1e-12)
}

impl Side {
    fn new(stream: Box<dyn Stream>, width: usize) -> Self {
        let (block, times, values, extremes) =
            (Block::default(), VecDeque::new(), VecDeque::new(), vec![Extremes::default(); width]);
        Self {
            stream,
            block,
            has_ended: false,
            times,
            values,
            width,
            dropped: 0,
            next: 0,
            window: 0..0,
            extremes,
            extent: None,
            repeat: 0,
        }
    }

    fn time(&mut self, row: u64) -> Result<Option<f64>> {
        while row - self.dropped >= self.times.len() as u64 && !self.has_ended {
            self.has_ended = self.stream.read(&mut self.block)? != Progress::Rows;
            let block = &self.block;
            for row in (0..block.len())
                .filter(|&row| !self.has_ended && !block.columns.iter().all(|column| is_missing(column[row])))
            {
                self.times.push_back(block.time[row]);
                self.values.extend(block.columns.iter().map(|column| column[row]));
                self.extent = Some((self.extent.map_or(block.time[row], |extent| extent.0), block.time[row]));
            }
        }
        Ok(self.times.get((row - self.dropped) as usize).copied())
    }

    fn value(&self, row: u64, element: usize) -> f64 {
        self.values[(row - self.dropped) as usize * self.width + element]
    }

    fn slide(&mut self, time: f64, tube: &Tube) -> Result<()> {
        let (from, to) = (time - tube.seconds, time + tube.seconds);
        while self.time(self.window.end)?.is_some_and(|time| time <= to + rounding(to)) {
            let row = self.window.end;
            for element in 0..self.width {
                let (value, extremes) = (self.value(row, element), &mut self.extremes[element]);
                if value.is_nan() {
                    extremes.nan = Some(row);
                    continue;
                }
                if tube.is_text {
                    extremes.labels.insert(value.to_bits(), row);
                }
                while extremes.least.pop_back_if(|own| own.1 >= value).is_some() {}
                while extremes.greatest.pop_back_if(|own| own.1 <= value).is_some() {}
                extremes.least.push_back((row, value));
                extremes.greatest.push_back((row, value));
            }
            self.window.end += 1;
        }
        while !self.window.is_empty() && self.time(self.window.start)?.is_some_and(|time| time < from - rounding(from))
        {
            self.window.start += 1;
        }
        for queue in self.extremes.iter_mut().flat_map(|extremes| [&mut extremes.least, &mut extremes.greatest]) {
            while queue.pop_front_if(|own| own.0 < self.window.start).is_some() {}
        }
        let spent = (self.window.start.saturating_sub(1).min(self.next).saturating_sub(self.dropped)) as usize;
        self.times.drain(..spent);
        self.values.drain(..spent * self.width);
        self.dropped += spent as u64;
        Ok(())
    }

    /// The value at a time that lies before `row` and after the row before it.
    fn between(&self, row: u64, time: f64, element: usize, is_linear: bool) -> Option<f64> {
        let (before, stamp) = (row.checked_sub(1)?, |row: u64| self.times.get((row - self.dropped) as usize).copied());
        let (start, held) = (stamp(before)?, self.value(before, element));
        match stamp(row) {
            Some(end) if end <= time + rounding(time) => None,
            Some(end) if is_linear && self.value(row, element) != held => {
                Some(held + (self.value(row, element) - held) * ((time - start) / (end - start)).clamp(0.0, 1.0))
            }
            _ => Some(held),
        }
    }

    /// Of the values in the window, the one nearest to `value`. The window must have been slid to `time`.
    fn nearest(&self, value: f64, time: f64, element: usize, tube: &Tube) -> Option<f64> {
        let readings = [false, true].into_iter().filter(|&own| tube.is_linear.is_none_or(|known| known == own));
        let nearest = readings.filter_map(|is_linear| self.nearest_if(is_linear, value, time, element, tube));
        nearest.min_by(|a, b| distance(&[*a, value]).total_cmp(&distance(&[*b, value])))
    }

    fn nearest_if(&self, is_linear: bool, value: f64, time: f64, element: usize, tube: &Tube) -> Option<f64> {
        let extremes = &self.extremes[element];
        let edges = [(self.window.start, time - tube.seconds), (self.window.end, time + tube.seconds)];
        let edges = edges.map(|(row, time)| self.between(row, time, element, is_linear));
        let inside = [&extremes.least, &extremes.greatest].map(|queue| queue.front().map(|own| own.1));
        let nan = extremes.nan.filter(|&row| row >= self.window.start).map(|_| f64::NAN);
        let all = edges.into_iter().chain(inside).chain([nan]).flatten();
        let (least, greatest) = (all.clone().reduce(f64::min)?, all.clone().reduce(f64::max)?);
        Some(match value.is_nan() {
            true => all.clone().find(|own| own.is_nan()).unwrap_or(least),
            false if least.is_nan() => least,
            false if tube.is_text => {
                let is_inside = extremes.labels.get(&value.to_bits()).is_some_and(|&row| row >= self.window.start);
                if is_inside || edges.contains(&Some(value)) { value } else { least }
            }
            false => value.clamp(least, greatest),
        })
    }
}

impl Findings {
    fn note(&mut self, time: f64, element: usize, [baseline, run]: [f64; 2], tube: &Tube) {
        self.compared += 1;
        let allowed = if baseline.is_finite() { tube.absolute.max(tube.relative * baseline.abs()) } else { 0.0 };
        // As decimals, 1.01 is within 0.01 of 1. As doubles it is a little further.
        let rounding = if allowed > 0.0 { f64::EPSILON * (baseline.abs() + 2.0 * allowed) } else { 0.0 };
        if baseline == run || baseline.is_nan() && run.is_nan() || (run - baseline).abs() <= allowed + rounding {
            return;
        }
        let excess = Some((run - baseline).abs() - allowed).filter(|excess| !excess.is_nan()).unwrap_or(f64::INFINITY);
        let departure = Departure { time, element, baseline, run, excess };
        (self.outside, self.has_new_nan) = (self.outside + 1, self.has_new_nan || run.is_nan());
        self.first.get_or_insert(departure);
        self.worst = self.worst.filter(|worst| worst.excess >= excess).or(Some(departure));
    }
}

impl Tube {
    /// Whether a run that covers the times `run` leaves out some of those of the baseline.
    pub fn falls_short(&self, baseline: (f64, f64), run: (f64, f64)) -> bool {
        (run.0 - baseline.0).max(baseline.1 - run.1) > self.seconds + rounding(baseline.1)
    }

    /// Compares two streams of `width` columns, over the time that both cover. A signal lasts until its last sample,
    /// or until its entry in `ends`.
    pub fn compare(&self, streams: [Box<dyn Stream>; 2], width: usize, ends: [Option<f64>; 2]) -> Result<Findings> {
        let (mut sides, mut findings) = (streams.map(|stream| Side::new(stream, width)), Findings::default());
        loop {
            let [baseline, run] = &mut sides;
            let heads = [baseline.time(baseline.next)?, run.time(run.next)?];
            let Some(time) = heads.into_iter().flatten().reduce(f64::min) else { break };
            let is_due = heads.map(|head| head.is_some_and(|head| head <= time + rounding(time)));
            sides.iter_mut().try_for_each(|side| side.slide(time, self))?;
            let lasts_to = |side: usize, time: f64| {
                let end = ends[side].or(sides[side].extent.map(|(_, last)| last));
                heads[side].is_some() || end.is_some_and(|end| end >= time - rounding(time))
            };
            // A run may end early by the tolerance in time, but must still show the baseline's last values.
            let is_covered = lasts_to(0, time) && lasts_to(1, time - self.seconds);
            for element in (0..width).filter(|_| is_covered) {
                // Of two samples at one stamp, the one that is further out speaks for both.
                let pair = |side: usize| {
                    let own = is_due[side].then(|| sides[side].value(sides[side].next, element))?;
                    let other = sides[1 - side].nearest(own, time, element, self)?;
                    Some(if side == 0 { [own, other] } else { [other, own] })
                };

                let pairs = [pair(0), pair(1)].into_iter().flatten().max_by(|a, b| distance(a).total_cmp(&distance(b)));
                pairs.into_iter().for_each(|pair| findings.note(time, element, pair, self));
            }
            let mut is_last_at_stamp = [false; 2];
            for (side, is_last) in sides
                .iter_mut()
                .zip(&mut is_last_at_stamp)
                .zip(is_due)
                .filter(|(_, is_due)| *is_due)
                .map(|(own, _)| own)
            {
                side.next += 1;
                *is_last = side.time(side.next)?.is_none_or(|next| next > time + rounding(time));
                side.repeat += 1;
            }
            if sides.iter().zip(is_last_at_stamp).zip(is_due).all(|((_, is_last), is_due)| is_last || !is_due) {
                // Where both change at one stamp, they must also settle on the same value.
                let both_repeat = sides.iter().all(|side| side.repeat > 1) && self.seconds == 0.0;
                for element in (0..width).filter(|_| both_repeat) {
                    findings.note(
                        time,
                        element,
                        [0, 1].map(|side| sides[side].value(sides[side].next - 1, element)),
                        self,
                    );
                }
                sides.iter_mut().for_each(|side| side.repeat = 0);
            }
        }
        Ok(Findings { extents: sides.map(|side| side.extent), ..findings })
    }
}
