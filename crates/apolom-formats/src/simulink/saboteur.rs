//! A subsystem that passes a signal on, and a faulty one for a while. Simulink has not run it.

use apolom_model::{BlockId, Edits, Effect, Rect, Saboteur};

use super::Release;
use super::recipes::block;

pub fn add(release: Release, edits: &mut Edits, parent: BlockId, saboteur: Saboteur) -> Result<BlockId, &'static str> {
    let Saboteur { name, bounds, fault, signal_name, .. } = saboteur;
    if release < Release::R2013B {
        return Err("no real file from before R2013b shows all the blocks that a fault needs");
    } else if let Effect::BitFlip(_) = fault.effect {
        return Err("a bit flip depends on the signal's type, which a Simulink file does not show");
    }
    let mut shell = block("SubSystem", name, (1, 1), bounds, &[]);
    shell.signal_names.extend(signal_name.map(|name| (1, name.into())));
    let shell = edits.add_block(parent, shell);
    let add = |edits: &mut Edits,
               kind: &str,
               name: &str,
               (column, row): (i32, i32),
               inputs: &[BlockId],
               params: &[(&str, &str)]| {
        let (ports, bounds) =
            ((inputs.len() as u32, u32::from(kind != "Outport")), Rect::new(30 + 90 * column, 30 + 70 * row, 40, 34));
        let new = edits.add_block(shell, block(kind, name, ports, bounds, params));
        inputs.iter().zip(1..).for_each(|(source, input)| edits.connect(source.output(1), new.input(input)));
        new
    };
    let step = |edits: &mut Edits, name: &str, row: i32, time: f64| {
        let time = if time.is_finite() { time.to_string() } else { "inf".into() };
        add(
            edits,
            "Step",
            name,
            (0, row),
            &[],
            &[("Time", &time), ("Before", "0"), ("After", "1"), ("SampleTime", "-1")],
        )
    };
    let (input, steps) = (
        add(edits, "Inport", "In1", (0, 4), &[], &[]),
        [step(edits, "Start", 2, fault.start), step(edits, "End", 3, fault.end)],
    );
    let is_active = add(edits, "Sum", "Active", (1, 2), &steps, &[("Inputs", "+-")]);
    let faulty = match fault.effect {
        Effect::StuckAt(value) => add(edits, "Constant", "Fault", (1, 0), &[], &[("Value", &value.to_string())]),
        Effect::Offset(value) => add(edits, "Bias", "Fault", (1, 0), &[input], &[("Bias", &value.to_string())]),
        Effect::Gain(value) => add(edits, "Gain", "Fault", (1, 0), &[input], &[("Gain", &value.to_string())]),
        Effect::Delay(seconds) => {
            add(edits, "TransportDelay", "Fault", (1, 0), &[input], &[("DelayTime", &seconds.to_string())])
        }
        Effect::Noise { amplitude, seed, period } => {
            let [least, most, seed, period] =
                [-amplitude, amplitude, seed.into(), period].map(|number| number.to_string());
            let params = [("Minimum", &*least), ("Maximum", &most), ("Seed", &seed), ("SampleTime", &period)];
            let noise = add(edits, "UniformRandomNumber", "Noise", (0, 0), &[], &params);
            add(edits, "Sum", "Fault", (1, 0), &[noise, input], &[("Inputs", "++"), ("InputSameDT", "off")])
        }
        Effect::Hold | Effect::BitFlip(_) => add(edits, "UnitDelay", "Fault", (1, 0), &[], &[("SampleTime", "-1")]),
    };
    // The Switch asks for the signal's own type, so nothing downstream sees another.
    let typed = add(
        edits,
        "DataTypeConversion",
        "Same type",
        (2, 0),
        &[faulty],
        &[("OutDataTypeStr", "Inherit: Inherit via back propagation")],
    );
    let params = [("Criteria", "u2 >= Threshold"), ("Threshold", "0.5"), ("InputSameDT", "on")];
    let switch = add(edits, "Switch", "Switch", (3, 2), &[typed, is_active, input], &params);
    if fault.effect == Effect::Hold {
        edits.connect(switch.output(1), faulty.input(1));
    }
    add(edits, "Outport", "Out1", (4, 2), &[switch], &[]);
    Ok(shell)
}
