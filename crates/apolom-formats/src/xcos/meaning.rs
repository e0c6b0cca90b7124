//! What Xcos blocks mean, in the terms that the tree shares between dialects, and what to call them.

use apolom_model::{Block, PortKind, Role, Shape, TagScope};
use foldhash::HashMap;

use super::recipes;
use super::sheet::{Cell, Sheet};
use crate::digest;
use crate::syntax::Node;

const CLOCKS: [&str; 10] = [
    "CLOCK_c",
    "CLOCK_f",
    "SampleCLK",
    "MCLOCK_f",
    "MFCLCK_f",
    "M_freq",
    "EVTDLY_c",
    "EVTDLY_f",
    "EVTVARDLY",
    "PULSE_SC",
];
/// They act through tags, ports that carry no data, files, shared variables, or the clock of the whole run.
const FAR_REACHING: [&str; 20] = [
    "CLKGOTO",
    "CLKGotoTagVisibility",
    "CLKOUT_f",
    "CLKOUTV_f",
    "GOTOMO",
    "FROMMO",
    "GotoTagVisibilityMO",
    "INIMPL_f",
    "OUTIMPL_f",
    "ENDBLK",
    "END_c",
    "HALT_f",
    "VirtualCLK0",
    "scifunc_block",
    "scifunc_block_m",
    "generic_block",
    "generic_block2",
    "generic_block3",
    "c_block",
    "CBLOCK",
];
const LONGEST_LABEL: usize = 80;

pub fn of_block(block: &mut Block, sheet: &Sheet, cell: &Cell, has_contents: bool) {
    let (kind, param) = (block.kind.as_str(), |name| block.params.get(name).unwrap_or_default().trim());
    let port = param("port").parse().unwrap_or(1);
    let role = match kind {
        _ if cell.is_split() => Role::Junction,
        _ if has_contents => Role::Subsystem,
        "IN_f" => Role::Input { port, element: None },
        "OUT_f" => Role::Output { port, element: None },
        "GOTO" => match param("visibility") {
            "3" => Role::Goto(param("tag").into(), TagScope::Global),
            "2" => Role::Goto(param("tag").into(), TagScope::Scoped),
            _ => Role::Goto(param("tag").into(), TagScope::Local),
        },
        "FROM" => Role::From(param("tag").into()),
        "GotoTagVisibility" => Role::TagVisibility(param("tag").into()),
        _ => recipes::recognise(block).unwrap_or_default(),
    };
    let is_physical = cell.sockets.iter().any(|&socket| sheet.sockets[socket].kind.is_physical());
    let depends_on_time = |node: Node| node.attribute("dependsOnT").as_deref() == Some("1");
    let traits = &mut block.traits;
    traits.is_constant = matches!(kind, "CONST" | "CONST_f" | "CONST_m");
    traits.is_clock = CLOCKS.contains(&kind);
    traits.reaches_far = FAR_REACHING.contains(&kind) && role == Role::Other;
    traits.is_continuous = !has_contents
        && (is_physical || kind == "PID" || depends_on_time(cell.node) || cell.node.descendants().any(depends_on_time));
    for socket in cell.sockets.iter().map(|&socket| &sheet.sockets[socket]).filter(|_| role != Role::Junction) {
        block.ports.raise(socket.kind, socket.index);
        let size = |name| socket.node.attribute(name)?.parse::<usize>().ok().filter(|&size| size > 0);
        let is_complex = socket.node.attribute("dataType").as_deref() == Some("COMPLEX_MATRIX");
        let matrix = size("dataLines").zip(size("dataColumns")).filter(|&(rows, columns)| rows > 1 && columns > 1);
        if socket.kind == PortKind::Out && (is_complex || matrix.is_some()) {
            traits.shapes.push((socket.index, Shape { matrix, is_complex }));
        }
    }
    block.role = role;
}

/// Xcos numbers signal and implicit ports together, while the tree counts each kind alone.
pub fn renumber_ports(blocks: &mut [Block]) {
    for is_input in [true, false] {
        let ports = blocks.iter_mut().filter_map(|block| match &mut block.role {
            Role::Input { port, .. } if is_input => Some(port),
            Role::Output { port, .. } if !is_input => Some(port),
            _ => None,
        });
        let mut ports: Vec<_> = ports.collect();
        ports.sort();
        ports.into_iter().zip(1..).for_each(|(port, rank)| *port = rank);
    }
}

/// The text that a user put on a block or link. The editor wraps it in HTML, and some blocks keep their face there.
pub fn label(sheet: &Sheet, node: Node) -> Option<String> {
    let in_cell = sheet.labels.get(&node.attribute("id")?).and_then(|label| label.attribute("value"));
    let own = node.attribute("value").filter(|_| !node.is("AfficheBlock") && !node.is("RoundBlock"));
    let without_markup = |text: &str| match text.trim_start().starts_with("<html") {
        true => text.split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect::<Vec<_>>().join(" "),
        false => text.to_owned(),
    };
    let tidy = |text: std::borrow::Cow<str>| without_markup(&text).split_whitespace().collect::<Vec<_>>().join(" ");
    in_cell
        .into_iter()
        .chain(own)
        .map(tidy)
        .find(|text| text.contains(char::is_alphabetic) && text.len() <= LONGEST_LABEL)
}

/// Blocks that would share a name get a mark made from their id, so that adding or removing one renames no other
/// to a name that was in use.
pub fn name_all(blocks: &mut [Block]) {
    for block in blocks.iter_mut().filter(|block| block.name.is_empty()) {
        block.traits.is_unnamed = true;
        block.name = match &block.role {
            Role::Input { port, .. } => format!("In{port}").into(),
            Role::Output { port, .. } => format!("Out{port}").into(),
            Role::Goto(tag, _) | Role::From(tag) => format!("{} {tag}", block.kind).into(),
            _ => block.kind.clone(),
        };
    }
    for round in 0..3 {
        let mut uses = HashMap::<_, usize>::default();
        blocks.iter().for_each(|block| *uses.entry(block.name.clone()).or_default() += 1);
        for (place, block) in blocks.iter_mut().enumerate().filter(|(_, block)| uses[&block.name] > 1) {
            let mark = digest(block.id.as_deref().unwrap_or_default().as_bytes());
            let mark = &[format!("#{}", &mark[..4]), mark[4..12].to_owned(), format!("-{place}")][round];
            block.name += mark;
            block.traits.mark_length += mark.len();
        }
    }
}
