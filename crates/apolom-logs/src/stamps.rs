//! The unit of time stamps, whatever the file.

use std::ops::Range;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::Timing;

/// Converts a value to seconds. For small units it divides, since `300 / 1000` rounds as the text `0.3` does, which
/// multiplying by `0.001` need not.
#[inline]
pub fn in_seconds(value: f64, seconds_per_unit: f64) -> f64 {
    if seconds_per_unit < 1.0 { value / (1.0 / seconds_per_unit).round() } else { value * seconds_per_unit }
}

/// The years 2000 to 2049, as spreadsheets and MATLAB's `datenum` count days.
const DAY_NUMBERS: [Range<f64>; 2] = [36_526.0..54_789.0, 730_486.0..748_749.0];
/// Stamps with a longer usual step than this, a little over an hour, are not suspected of counting days.
const LONGEST_STEP_IN_DAYS: f64 = 0.045;

/// What the first stamps of a table show, where nothing gives their unit.
pub fn timing_without_unit(stamps: &[f64]) -> Timing {
    let mut steps: Vec<_> =
        stamps.array_windows().map(|[earlier, later]| later - earlier).filter(|&step| step > 0.0).collect();
    steps.sort_by(f64::total_cmp);
    let usual_step = steps.get(steps.len() / 2).copied();
    if stamps.iter().all(|stamp| stamp.fract() == 0.0) {
        return Timing::Ticks { usual_step };
    }
    let starts_on_a_day_number = DAY_NUMBERS.iter().any(|days| days.contains(&stamps[0]));
    match usual_step {
        Some(step @ ..LONGEST_STEP_IN_DAYS) if starts_on_a_day_number => Timing::MaybeDays { usual_step: step },
        _ => Timing::Seconds,
    }
}

/// Like `timing_without_unit` for a column of this name, but refuses stamps that are too large for seconds.
pub fn plausible_timing(name: &str, stamps: &[f64]) -> Result<Timing> {
    /// As seconds this would be over 3,000 years, while as milliseconds since 1970 it is any date after 1973.
    const IMPLAUSIBLE_START: f64 = 1e11;
    if let Some(&start) = stamps.first()
        && start > IMPLAUSIBLE_START
    {
        return Diagnostic::error(format!("the time starts at {start}, which can hardly be seconds"))
            .help(format!("pass --time-unit ms, us or ns, or put the unit in the heading, as `{name} [ms]`"))
            .into();
    }
    Ok(timing_without_unit(stamps))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_may_be_ticks() {
        assert_eq!(timing_without_unit(&[0.0, 1000.0, 2000.5]), Timing::Seconds);
        assert_eq!(timing_without_unit(&[5e6]), Timing::Ticks { usual_step: None });
        assert_eq!(timing_without_unit(&[0.0, 0.0, 3.0, 4003.0, 8004.0]), Timing::Ticks { usual_step: Some(4000.0) });
    }
}
