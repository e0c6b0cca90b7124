//! The subsystem that injects a fault: it passes its input on, except during the fault. It is untested in Simulink.

use apolom_model::{BlockId, Edits, Effect, PortCounts, Rect, Saboteur};

use super::new_block::new_block;
use super::release::Release;

pub fn add(release: Release, edits: &mut Edits, parent: BlockId, saboteur: Saboteur) -> Result<BlockId, &'static str> {
    let Saboteur { name, bounds, fault, signal_name, .. } = saboteur;
    if release < Release::R2013B {
        return Err("no real file from before R2013b shows all the blocks that a fault needs");
    }
    if let Effect::BitFlip(_) = fault.effect {
        return Err("a bit flip depends on the signal's type, which a Simulink file does not show");
    }
    let mut subsystem = new_block("SubSystem", name, PortCounts::new(1, 1), bounds, &[]);
    if let Some(signal_name) = signal_name {
        subsystem.signal_names.push((1, signal_name.into()));
    }
    let subsystem = edits.add_block(parent, subsystem);

    let mut contents = Contents { edits, subsystem };
    let input = contents.add("Inport", "In1", grid_cell(0, 4), &[], &[]);
    let start = contents.add_step("Start", grid_cell(0, 2), fault.start);
    let end = contents.add_step("End", grid_cell(0, 3), fault.end);
    let is_active = contents.add("Sum", "Active", grid_cell(1, 2), &[start, end], &[("Inputs", "+-")]);
    let faulty = contents.add_effect(fault.effect, input);
    // The Switch needs equal input types, so this converts to the signal's own, and the type downstream is unchanged.
    let params = [("OutDataTypeStr", "Inherit: Inherit via back propagation")];
    let converted = contents.add("DataTypeConversion", "Same type", grid_cell(2, 0), &[faulty], &params);
    let params = [("Criteria", "u2 >= Threshold"), ("Threshold", "0.5"), ("InputSameDT", "on")];
    let switch = contents.add("Switch", "Switch", grid_cell(3, 2), &[converted, is_active, input], &params);
    if fault.effect == Effect::Hold {
        contents.edits.connect(switch.output(1), faulty.input(1));
    }
    contents.add("Outport", "Out1", grid_cell(4, 2), &[switch], &[]);
    Ok(subsystem)
}

fn grid_cell(column: i32, row: i32) -> Rect {
    Rect::new(30 + 90 * column, 30 + 70 * row, 40, 34)
}

/// Adds blocks inside the saboteur.
struct Contents<'a> {
    edits: &'a mut Edits,
    subsystem: BlockId,
}

impl Contents<'_> {
    /// Adds a block with an input from each of the `sources`.
    fn add(&mut self, kind: &str, name: &str, bounds: Rect, sources: &[BlockId], params: &[(&str, &str)]) -> BlockId {
        let outputs = if kind == "Outport" { 0 } else { 1 };
        let ports = PortCounts::new(sources.len() as u32, outputs);
        let block = self.edits.add_block(self.subsystem, new_block(kind, name, ports, bounds, params));
        for (source, input) in sources.iter().zip(1..) {
            self.edits.connect(source.output(1), block.input(input));
        }
        block
    }

    fn add_step(&mut self, name: &str, bounds: Rect, time: f64) -> BlockId {
        let time = if time.is_finite() { time.to_string() } else { "inf".into() };
        self.add("Step", name, bounds, &[], &[("Time", &time), ("Before", "0"), ("After", "1"), ("SampleTime", "-1")])
    }

    /// Adds the blocks that make the faulty signal, and returns the one that puts it out.
    fn add_effect(&mut self, effect: Effect, input: BlockId) -> BlockId {
        let bounds = grid_cell(1, 0);
        match effect {
            Effect::StuckAt(value) => self.add("Constant", "Fault", bounds, &[], &[("Value", &value.to_string())]),
            Effect::Offset(value) => self.add("Bias", "Fault", bounds, &[input], &[("Bias", &value.to_string())]),
            Effect::Gain(value) => self.add("Gain", "Fault", bounds, &[input], &[("Gain", &value.to_string())]),
            Effect::Delay(seconds) => {
                self.add("TransportDelay", "Fault", bounds, &[input], &[("DelayTime", &seconds.to_string())])
            }
            Effect::Noise { amplitude, seed, period } => {
                let params: [(&str, &str); 4] = [
                    ("Minimum", &(-amplitude).to_string()),
                    ("Maximum", &amplitude.to_string()),
                    ("Seed", &seed.to_string()),
                    ("SampleTime", &period.to_string()),
                ];
                let noise = self.add("UniformRandomNumber", "Noise", grid_cell(0, 0), &[], &params);
                self.add("Sum", "Fault", bounds, &[noise, input], &[("Inputs", "++"), ("InputSameDT", "off")])
            }
            // The caller wires the Switch to this delay's input. It has refused a bit flip already.
            Effect::Hold | Effect::BitFlip(_) => self.add("UnitDelay", "Fault", bounds, &[], &[("SampleTime", "-1")]),
        }
    }
}
