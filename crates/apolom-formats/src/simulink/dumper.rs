//! The subsystem that logs a signal, as each release writes it.

use apolom_model::{ApolomTree, Block, BlockId, Dumper, Edits, LogFormat, PortCounts, Rect, Role};

use super::new_block::new_block;
use super::release::Release;

/// The name of the To File block inside a dumper. It marks the dumper as ours, whatever the subsystem is called.
const LOG_BLOCK: &str = "apolom_log";

pub fn add(release: Release, edits: &mut Edits, parent: BlockId, name: &str, bounds: Rect, dumper: &Dumper) -> BlockId {
    let subsystem = new_block("SubSystem", name, PortCounts::new(1, 0), bounds, &[]);
    let subsystem = edits.add_block(parent, Block { role: Role::Dumper(dumper.clone()), ..subsystem });
    let inport = new_block("Inport", "In1", PortCounts::new(0, 1), Rect::new(30, 43, 30, 14), &[]);
    let mut signal = edits.add_block(subsystem, inport).output(1);
    if dumper.format == LogFormat::Array {
        let conversion = edits.add_block(subsystem, conversion_to_double(release));
        edits.connect(signal, conversion.input(1));
        signal = conversion.output(1);
    }
    let log = edits.add_block(subsystem, to_file(release, dumper));
    edits.connect(signal, log.input(1));
    subsystem
}

/// The block that converts the signal to double. Its parameters are all written out, because the defaults that a file
/// lists differ from those of the library browser.
fn conversion_to_double(release: Release) -> Block {
    let type_key = if release >= Release::R2008A { "OutDataTypeStr" } else { "OutDataTypeMode" };
    let mut params = vec![(type_key, "double")];
    if release >= Release::R14 {
        params.extend([("RndMeth", "Floor"), ("SaturateOnIntegerOverflow", "off")]);
    }
    new_block("DataTypeConversion", "To double", PortCounts::new(1, 1), Rect::new(105, 33, 75, 34), &params)
}

fn to_file(release: Release, dumper: &Dumper) -> Block {
    let mut params = vec![("Filename", dumper.file.as_str()), ("MatrixName", &dumper.variable)];
    if release >= Release::R2010A {
        let format = match dumper.format {
            LogFormat::Array => "Array",
            LogFormat::Timeseries => "Timeseries",
        };
        params.push(("SaveFormat", format));
    }
    params.extend([("Decimation", "1"), ("SampleTime", "-1")]);
    new_block("ToFile", LOG_BLOCK, PortCounts::new(1, 0), Rect::new(225, 35, 120, 30), &params)
}

/// Gives the dumper role to each subsystem that holds our To File block. `verify` checks whether it is unaltered.
pub fn recognise_all(tree: &mut ApolomTree) {
    let logs: Vec<_> =
        tree.blocks().filter(|&block| tree[block].name == LOG_BLOCK && tree[block].kind == "ToFile").collect();
    for log in logs {
        let param = |name| tree.param(log, name).unwrap_or_default();
        let format = if param("SaveFormat") == "Timeseries" { LogFormat::Timeseries } else { LogFormat::Array };
        let dumper = Dumper { variable: param("MatrixName").into(), file: param("Filename").into(), format };
        if let Some(subsystem) = tree.parent(log).filter(|&subsystem| subsystem != BlockId::ROOT) {
            tree[subsystem].role = Role::Dumper(dumper);
        }
    }
}
