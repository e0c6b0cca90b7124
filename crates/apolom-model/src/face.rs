//! What a block looks like, in terms that every dialect shares.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Icon {
    Scope,
    Step,
    Ramp,
    Sine,
    Pulse,
    Noise,
    Clock,
    Saturation,
    DeadZone,
    Curve,
    Switch,
    Terminator,
    Ground,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Face {
    Text(String),
    Triangle(String),
    /// A sign for each input. In a round block, `|` leaves a place free.
    Signs {
        signs: String,
        is_round: bool,
    },
    Fraction(String, String),
    /// A solid bar that joins or splits lines.
    Bar,
    Icon(Icon),
}
