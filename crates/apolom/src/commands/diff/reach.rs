//! Which mapped signals and requirements lie downstream of each change.

use std::path::{Path, PathBuf};

use apolom_diag::{Result, Source};
use apolom_instrument::{Mapping, Tap, plan};
use apolom_model::{BlockId, Change, Diff, Influence, Port, Weight};
use apolom_report::diff::ModelChange;
use apolom_spec::{Options, Spec};

use super::Side;
use super::describe::with_contents;
use crate::dotted::is_within;
use crate::engine::judge::compile_without_logs;

fn taps(side: &Side, mapping: &Mapping) -> Result<Vec<Tap>> {
    let Some(document) = &side.document else { return Ok(Vec::new()) };
    Ok(plan(side.design(), document.file_name(), document.dialect(), mapping, &|_| None)?.taps)
}

/// Code can do anything, and rates and types are also inherited against the flow.
fn acts_anywhere(param: &str, texts: [&Option<apolom_model::Text>; 2]) -> bool {
    let writes_workspace = texts
        .into_iter()
        .flatten()
        .any(|text| ["assignin", "evalin", "set_param"].iter().any(|call| text.contains(call)));
    writes_workspace || param.ends_with("Fcn") || param.contains("SampleTime") || param.contains("DataType")
}

/// The blocks that a change touches, in the old tree and in the new.
fn touched(change: &Change, sides: [&Side; 2], influences: &[Influence; 2]) -> [Vec<BlockId>; 2] {
    let whole = |side: usize, block| with_contents(sides[side].design(), block);
    match *change {
        _ if change.weight() != Weight::Design => <_>::default(),
        Change::Added(block) => [Vec::new(), whole(1, block)],
        Change::Removed(block) => [whole(0, block), Vec::new()],
        Change::Connected(wire) => [Vec::new(), influences[1].at(wire.to)],
        Change::Disconnected(wire) => [influences[0].at(wire.to), Vec::new()],
        Change::Param { ref name, ref before, ref after, .. } if acts_anywhere(name, [before, after]) => {
            [Vec::new(), vec![BlockId::ROOT]]
        }
        Change::Solver { .. } | Change::Opaque { .. } => [Vec::new(), vec![BlockId::ROOT]],
        Change::Renamed(was, is)
        | Change::Moved(was, is)
        | Change::Retyped(was, is)
        | Change::Repositioned(was, is)
        | Change::Param { blocks: (was, is), .. }
        | Change::SignalName { blocks: (was, is), .. } => [vec![was], vec![is]],
    }
}

pub fn annotate(
    described: &mut [ModelChange],
    changes: &[&Change],
    sides: [&Side; 2],
    diff: &Diff,
    mapping: &Path,
    specs: &[PathBuf],
) -> Result<()> {
    let mapping = Mapping::parse(Source::read(mapping)?)?;
    // The mapping is the new model's, so it need not fit the old one.
    let (earlier, now) = (taps(sides[0], &mapping).unwrap_or_default(), taps(sides[1], &mapping)?);
    let influences = sides.map(|side| Influence::new(side.design()));
    let mut touched: Vec<_> = changes.iter().map(|change| touched(change, sides, &influences)).collect();
    // Every event of an Xcos clock makes the solver stop, and so moves the samples of other signals.
    let has_clock =
        |(blocks, side): (&Vec<BlockId>, &Side)| blocks.iter().any(|&block| side.design()[block].traits.is_clock);
    touched.iter_mut().filter(|own| own.iter().zip(sides).any(has_clock)).for_each(|own| own[1].push(BlockId::ROOT));
    described.iter_mut().for_each(|change| change.signals = Some(Vec::new()));
    for tap in &now {
        let same_port = diff.predecessor(tap.source.block).map(|block| Port { block, ..tap.source });
        let mapped_before = earlier.iter().find(|old| old.name == tap.name).map(|old| old.source);
        let upstream = [
            influences[0].upstream_of(same_port.into_iter().chain(mapped_before)),
            influences[1].upstream_of([tap.source]),
        ];
        for ((change, blocks), described) in changes.iter().zip(&touched).zip(described.iter_mut()) {
            let moves_the_tap = mapped_before != same_port
                && match change {
                    Change::Connected(wire) => wire.from == tap.source,
                    Change::Disconnected(wire) => Some(wire.from) == mapped_before,
                    _ => false,
                };
            if moves_the_tap
                || blocks
                    .iter()
                    .zip(&upstream)
                    .any(|(blocks, upstream)| blocks.iter().any(|&block| upstream.contains(block)))
            {
                described.signals.get_or_insert_default().push(tap.name.clone());
            }
        }
    }
    if !specs.is_empty() {
        let read = signals_read(specs, &mapping)?;
        for change in described {
            let is_reached = |name: &String| change.signals.iter().flatten().any(|signal| is_within(name, signal));
            change.requirements =
                Some(read.iter().filter(|(_, names)| names.iter().any(is_reached)).map(|(id, _)| id.clone()).collect());
        }
    }
    Ok(())
}

/// Each requirement's id, and the signals that it reads.
fn signals_read(specs: &[PathBuf], mapping: &Mapping) -> Result<Vec<(String, Vec<String>)>> {
    let options = Options { allows_unset: true, ..Options::default() };
    let program = compile_without_logs(&Spec::read(specs)?, Some(mapping), &options)?;
    let mut read = Vec::new();
    for requirement in program.requirements.iter().filter(|requirement| !requirement.is_cover) {
        let signals = requirement.inputs.iter().map(|&input| program.inputs[input].0.signal.clone());
        read.push((requirement.id.clone(), signals.collect()));
    }
    Ok(read)
}
