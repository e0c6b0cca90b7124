//! How far two runs may differ.

use apolom::project::{Interpolation, Tolerances};
use clap::Args;

#[derive(Clone)]
struct Amount {
    /// The signal that the amount is for. `None` means all signals.
    signal: Option<String>,
    value: f64,
}

/// `0.1`, `0.1s` or `10%`, with or without `SIGNAL=` before it.
fn amount(text: &str) -> Result<Amount, String> {
    let (signal, quantity) = match text.rsplit_once('=') {
        Some((signal, quantity)) => (Some(signal.trim().into()), quantity),
        None => (None, text),
    };
    let value = match quantity.strip_suffix('%') {
        Some(percent) => 0.01 * non_negative(percent)?,
        None => non_negative(quantity.trim_end_matches('s'))?,
    };
    Ok(Amount { signal, value })
}

fn non_negative(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(number),
        _ => Err("expected a number that is not negative, or SIGNAL=NUMBER".into()),
    }
}

#[derive(Args)]
pub struct ToleranceArguments {
    /// Absolute tolerance, for all signals or for one; may be repeated
    #[arg(long = "abs", aliases = ["absolute", "abs-tol", "atol"], value_name = "[SIGNAL=]X", value_parser = amount)]
    absolute: Vec<Amount>,
    /// Relative tolerance, as a share of the baseline or with %; the larger of the two applies
    #[arg(long = "rel", aliases = ["relative", "rel-tol", "rtol"], value_name = "[SIGNAL=]X", value_parser = amount)]
    relative: Vec<Amount>,
    /// How much earlier or later a value may come
    #[arg(long = "time-tol", alias = "time-tolerance", value_name = "[SIGNAL=]SECONDS", value_parser = amount)]
    lag: Vec<Amount>,
    /// What a signal is between its samples [default: either will do]
    #[arg(long, value_name = "HOW", value_parser = ["hold", "linear"])]
    interpolation: Option<String>,
}

impl From<ToleranceArguments> for Tolerances {
    fn from(arguments: ToleranceArguments) -> Self {
        let interpolation =
            arguments.interpolation.map(|how| if how == "hold" { Interpolation::Hold } else { Interpolation::Linear });
        let mut tolerances = Self { interpolation, ..Self::default() };
        for Amount { signal, value } in arguments.absolute {
            match signal {
                Some(signal) => tolerances.signals.entry(signal).or_default().absolute = Some(value),
                None => tolerances.absolute = Some(value),
            }
        }
        for Amount { signal, value } in arguments.relative {
            match signal {
                Some(signal) => tolerances.signals.entry(signal).or_default().relative = Some(value),
                None => tolerances.relative = Some(value),
            }
        }
        for Amount { signal, value } in arguments.lag {
            match signal {
                Some(signal) => tolerances.signals.entry(signal).or_default().time = Some(value),
                None => tolerances.time = Some(value),
            }
        }
        tolerances
    }
}
