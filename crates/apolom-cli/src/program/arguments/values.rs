//! How the values of flags are read.

use apolom_sim::VariableValue;

/// `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

pub fn variable(text: &str) -> Result<(String, VariableValue), String> {
    let (name, value) = assignment(text)?;
    Ok((name, value.parse()?))
}

/// `2.5` or `2.5s`.
pub fn seconds(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('s').trim().parse::<f64>() {
        Ok(seconds) if seconds.is_finite() => Ok(seconds),
        _ => Err("expected a number of seconds".into()),
    }
}

pub fn duration(text: &str) -> Result<f64, String> {
    let seconds = seconds(text)?;
    if seconds > 0.0 { Ok(seconds) } else { Err("it must be above 0".into()) }
}
