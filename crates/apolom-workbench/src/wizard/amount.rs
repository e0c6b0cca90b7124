//! Numbers and times as users type them. An error tells the user what is wrong.

/// Each spelling of a unit, with the one that a spec has.
const UNITS: [(&str, &str); 15] = [
    ("s", "s"),
    ("sec", "s"),
    ("second", "s"),
    ("seconds", "s"),
    ("ms", "ms"),
    ("us", "us"),
    ("µs", "us"),
    ("ns", "ns"),
    ("min", "min"),
    ("minutes", "min"),
    ("h", "h"),
    ("instant", ""),
    ("instants", ""),
    ("sample", ""),
    ("samples", ""),
];

/// A length of time as a spec writes it. `usual_unit` is for a bare number, and empty for instants.
pub fn duration(text: &str, usual_unit: &str) -> Result<String, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let typed_unit = text[number.len()..].to_lowercase();
    let known_unit = UNITS.iter().find(|(spelling, _)| *spelling == typed_unit).map(|(_, unit)| *unit);
    let unit = if typed_unit.is_empty() { Some(usual_unit) } else { known_unit };
    let value = number.trim().parse::<f64>().ok().filter(|value| value.is_finite() && *value >= 0.0);
    match value.zip(unit) {
        Some((value, "")) if value.fract() != 0.0 => Err(format!("`{text}` is no whole number of instants.")),
        Some((value, unit)) => Ok(format!("{}{unit}", value.abs())),
        None => Err(format!("`{text}` is no length of time. Write it like 2, 0.5s or 200ms.")),
    }
}

pub fn count(text: &str) -> Result<String, String> {
    text.parse::<u64>().map(|count| count.to_string()).map_err(|_| format!("`{text}` is no whole number."))
}

/// A number, a name or a formula, in brackets unless it can stand anywhere without them.
pub fn operand(text: &str) -> Result<String, String> {
    if text.contains(',') && text.replace(',', ".").parse::<f64>().is_ok() {
        return Err(format!("Write `{text}` with a decimal point, and no other separator."));
    }
    let is_name = text.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter));
    let is_number = text.parse::<f64>().is_ok();
    Ok(if is_name || is_number { text.into() } else { format!("({text})") })
}
