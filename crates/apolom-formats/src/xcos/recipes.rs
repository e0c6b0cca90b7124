//! The blocks that Apolom adds to an Xcos diagram, and the Scilab function that they call.

use std::ops::Range;

use apolom_model::{
    ApolomTree, Block, BlockId, Dialect, Dumper, Edits, Habits, LogFormat, PortCounts, PortKind, Rect, Role,
};

use super::{Xcos, params};

/// Goes at the start of the context, since a context stops silently at its first bad line. Copies in users' hands
/// hold this very text, so a later version must come under a new name, beside it.
pub const PROLOGUE: &str = include_str!("dump.sci");
const FUNCTION: &str = "apolom_dump";
const CLOCK: &str = "apolom_clock";

pub fn find_prologue(context: &[String]) -> Option<Range<usize>> {
    let count = PROLOGUE.lines().count();
    let start = context
        .windows(count)
        .position(|lines| lines.iter().map(|line| line.trim()).eq(PROLOGUE.lines().map(str::trim)))?;
    Some(start..start + count)
}

pub fn block(
    kind: &str,
    name: &str,
    ports: PortCounts,
    bounds: Rect,
    exprs: &[&str],
    attributes: &[(&str, &str)],
) -> Block {
    let exprs =
        exprs.iter().enumerate().map(|(index, &text)| (params::expression_name(kind, index, exprs.len()), text));
    let params = exprs.chain(attributes.iter().map(|&(name, value)| (name.to_owned(), value))).collect();
    Block { kind: kind.into(), name: name.into(), ports, bounds, params, ..Block::default() }
}

/// Whether it is still as we wrote it is for `verify` to say.
pub fn recognise(block: &Block) -> Option<Role> {
    if block.kind == "EVTDLY_c" && block.name == CLOCK {
        return Some(Role::SamplingClock(block.params.get("period")?.trim().into()));
    }
    block.params.get("exprs(1)").filter(|&function| block.kind == "generic_block3" && function == FUNCTION)?;
    let (file, variable) =
        block.params.get("exprs(13)")?.strip_prefix("ascii(\"")?.strip_suffix("\")")?.split_once(' ')?;
    Some(Role::Dumper(Dumper { variable: variable.into(), file: file.into(), format: LogFormat::Array }))
}

impl Dialect for Xcos {
    fn habits(&self) -> Habits {
        Habits { drops_unfed_blocks: true, drops_unused_blocks: false, logs_only_at_events: true }
    }

    fn face(&self, tree: &ApolomTree, block: BlockId) -> apolom_model::Face {
        super::faces::face(tree, block)
    }

    fn mutations(&self, tree: &ApolomTree, block: BlockId) -> Vec<apolom_model::Mutation> {
        super::variations::mutations(tree, block)
    }

    fn claims(&self, tree: &ApolomTree, block: BlockId) -> Vec<apolom_model::Claim> {
        super::variations::claims(tree, block)
    }

    fn add_saboteur(
        &self,
        edits: &mut Edits,
        parent: BlockId,
        saboteur: apolom_model::Saboteur,
    ) -> Result<BlockId, &'static str> {
        Ok(super::saboteur::add(edits, parent, saboteur))
    }

    fn structured_format(&self) -> Option<LogFormat> {
        None
    }

    /// With no event input, it runs whenever its signal is computed, and adds no event of its own.
    fn add_dumper(&self, edits: &mut Edits, parent: BlockId, name: &str, bounds: Rect, dumper: &Dumper) -> BlockId {
        let names = format!("ascii(\"{} {}\")", dumper.file, dumper.variable);
        let exprs = [
            FUNCTION, "5", "[-1,-2]", "-1", "[]", "[]", "[]", "[]", "[]", "0", "list()", "[]", &names, "list()", "0",
            "0", "[]", "y", "n",
        ];
        let sink = block("generic_block3", name, PortCounts::new(1, 0), bounds, &exprs, &[]);
        edits.add_block(parent, Block { role: Role::Dumper(dumper.clone()), ..sink })
    }

    fn add_sampling_clock(&self, edits: &mut Edits, bounds: Rect, period: &str) -> Option<BlockId> {
        let function = [("simulationFunctionName", "evtdly4"), ("simulationFunctionType", "C_OR_FORTRAN")];
        let delay = block("EVTDLY_c", CLOCK, PortCounts::default(), bounds, &[period, "0"], &function);
        let clock = edits.add_block(BlockId::ROOT, Block { role: Role::SamplingClock(period.into()), ..delay });
        edits.connect(clock.port(PortKind::EventOut, 1), clock.port(PortKind::EventIn, 1));
        Some(clock)
    }

    fn cautions(&self, tree: &ApolomTree) -> Vec<String> {
        tree.warnings.clone()
    }
}
