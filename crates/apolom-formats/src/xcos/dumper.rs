//! The block that logs a signal, and the clock that makes it take samples.

use apolom_model::{Block, BlockId, Dumper, Edits, LogFormat, PortCounts, PortKind, Rect, Role};

use super::new_block::new_block;

/// Defined in the context.
const FUNCTION: &str = "apolom_dump";
const CLOCK: &str = "apolom_clock";

/// With no event input, it runs whenever its signal is computed, and adds no event of its own.
pub fn add(edits: &mut Edits, parent: BlockId, name: &str, bounds: Rect, dumper: &Dumper) -> BlockId {
    let names = format!("ascii(\"{} {}\")", dumper.file, dumper.variable);
    let exprs = [
        FUNCTION, "5", "[-1,-2]", "-1", "[]", "[]", "[]", "[]", "[]", "0", "list()", "[]", &names, "list()", "0", "0",
        "[]", "y", "n",
    ];
    let sink = new_block("generic_block3", name, PortCounts::new(1, 0), bounds, &exprs);
    edits.add_block(parent, Block { role: Role::Dumper(dumper.clone()), ..sink })
}

pub fn add_sampling_clock(edits: &mut Edits, bounds: Rect, period: &str) -> BlockId {
    let mut delay = new_block("EVTDLY_c", CLOCK, PortCounts::default(), bounds, &[period, "0"]);
    delay.params.push("simulationFunctionName", "evtdly4");
    delay.params.push("simulationFunctionType", "C_OR_FORTRAN");
    delay.role = Role::SamplingClock(period.into());
    let clock = edits.add_block(BlockId::ROOT, delay);
    edits.connect(clock.port(PortKind::EventOut, 1), clock.port(PortKind::EventIn, 1));
    clock
}

/// The role of a dumper or a sampling clock. Whether it is still as we wrote it is for `verify` to say.
pub fn recognise(block: &Block) -> Option<Role> {
    if block.kind == "EVTDLY_c" && block.name == CLOCK {
        return Some(Role::SamplingClock(block.params.get("period")?.trim().into()));
    }
    if block.kind != "generic_block3" || block.params.get("exprs(1)") != Some(FUNCTION) {
        return None;
    }
    let names = block.params.get("exprs(13)")?.strip_prefix("ascii(\"")?.strip_suffix("\")")?;
    let (file, variable) = names.split_once(' ')?;
    Some(Role::Dumper(Dumper { variable: variable.into(), file: file.into(), format: LogFormat::Array }))
}
