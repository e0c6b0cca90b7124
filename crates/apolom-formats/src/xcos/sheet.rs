//! One level of a diagram as the file has it: blocks, ports and links side by side, joined by ids.

use std::borrow::Cow;

use apolom_diag::Result;
use apolom_model::PortKind;
use foldhash::HashMap;

use crate::syntax::Node;

pub type Id<'a> = Cow<'a, str>;

pub const PORT_TAGS: [(&str, PortKind); 6] = [
    ("ExplicitInputPort", PortKind::In),
    ("ExplicitOutputPort", PortKind::Out),
    ("ControlPort", PortKind::EventIn),
    ("CommandPort", PortKind::EventOut),
    ("ImplicitInputPort", PortKind::PhysicalLeft),
    ("ImplicitOutputPort", PortKind::PhysicalRight),
];

/// Old files leave out the type of a block that has an element of its own.
const IMPLIED_TYPES: [(&str, &str); 17] = [
    ("BasicBlock", "xcos_block"),
    ("SuperBlock", "SUPER_f"),
    ("SplitBlock", "SPLIT_f"),
    ("TextBlock", TEXT),
    ("Summation", "SUMMATION"),
    ("BigSom", "BIGSOM_f"),
    ("Product", "PRODUCT"),
    ("RoundBlock", "SUM_f"),
    ("AfficheBlock", "AFFICH_m"),
    ("GroundBlock", "Ground"),
    ("VoltageSensorBlock", "VoltageSensor"),
    ("ExplicitInBlock", "IN_f"),
    ("ExplicitOutBlock", "OUT_f"),
    ("ImplicitInBlock", "INIMPL_f"),
    ("ImplicitOutBlock", "OUTIMPL_f"),
    ("EventInBlock", "CLKINV_f"),
    ("EventOutBlock", "CLKOUTV_f"),
];
const TEXT: &str = "TEXT_f";

pub struct Cell<'a> {
    pub node: Node<'a>,
    pub id: Id<'a>,
    pub kind: Id<'a>,
    pub sockets: Vec<usize>,
}

impl Cell<'_> {
    pub fn is_split(&self) -> bool {
        self.node.is("SplitBlock") || matches!(&*self.kind, "SPLIT_f" | "CLKSPLIT_f" | "IMPSPLIT_f")
    }
}

pub struct Socket<'a> {
    pub node: Node<'a>,
    pub id: Id<'a>,
    pub cell: usize,
    pub kind: PortKind,
    /// Among the block's ports of its kind, from 1.
    pub index: u32,
    /// The file describes it only inside a link.
    pub is_in_link: bool,
}

pub struct Link<'a> {
    pub node: Node<'a>,
    /// Sockets. A link that was drawn from an input is turned round.
    pub ends: [Option<usize>; 2],
    pub is_reversed: bool,
}

pub struct Sheet<'a> {
    pub root: Node<'a>,
    pub cells: Vec<Cell<'a>>,
    pub sockets: Vec<Socket<'a>>,
    pub links: Vec<Link<'a>>,
    /// The cells that hold the label of a block or link, by its id.
    pub labels: HashMap<Id<'a>, Node<'a>>,
    pub notes: Vec<Node<'a>>,
    pub unknown: Vec<Node<'a>>,
}

/// The child that stands for a property.
pub fn property<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.sections().find(|child| child.attribute("as").as_deref() == Some(name))
}

/// The id in an attribute, or in the child that files before Scilab 5.5 have in its place.
pub fn reference<'a>(node: Node<'a>, name: &str) -> Option<Id<'a>> {
    node.attribute(name).or_else(|| property(node, name)?.attribute("id"))
}

fn port_kind(node: Node) -> Option<PortKind> {
    PORT_TAGS.iter().find(|(tag, _)| node.is(tag)).map(|&(_, kind)| kind)
}

impl<'a> Sheet<'a> {
    pub fn read(diagram: Node<'a>) -> Result<Self> {
        let root = diagram.first("mxGraphModel").and_then(|model| model.first("root"));
        let root = root.ok_or_else(|| diagram.damaged("a diagram has no graph"))?;
        let mut sheet = Self {
            root,
            cells: Vec::new(),
            sockets: Vec::new(),
            links: Vec::new(),
            labels: <_>::default(),
            notes: Vec::new(),
            unknown: Vec::new(),
        };
        let (mut ports, mut links) = (Vec::new(), Vec::new());
        for node in root.sections() {
            let implied = || IMPLIED_TYPES.iter().find(|(tag, _)| node.is(tag)).map(|&(_, kind)| kind.into());
            let id = node.attribute("id").unwrap_or_default();
            match node.attribute("interfaceFunctionName").filter(|kind| !kind.is_empty()).or_else(implied) {
                Some(kind) if kind == TEXT || node.is("TextBlock") => sheet.notes.push(node),
                Some(kind) => sheet.cells.push(Cell { node, id, kind, sockets: Vec::new() }),
                None if port_kind(node).is_some() => ports.push((node, false)),
                None if node.tag().ends_with("Link") => links.push(node),
                None if node.is("mxCell") => {
                    sheet.labels.extend(id.strip_suffix("#identifier").map(|owner| (owner.to_owned().into(), node)));
                }
                None => sheet.unknown.push(node),
            }
        }
        ports.extend(links.iter().flat_map(|link| link.sections()).map(|node| (node, true)));
        let by_id = sheet.add_sockets(ports);
        for node in links {
            let mut ends = ["source", "target"].map(|end| by_id.get(&reference(node, end)?).copied());
            let is = |end: Option<usize>, kinds: [PortKind; 2]| {
                end.is_some_and(|end| kinds.contains(&sheet.sockets[end].kind))
            };
            let is_reversed =
                is(ends[0], [PortKind::In, PortKind::EventIn]) || is(ends[1], [PortKind::Out, PortKind::EventOut]);
            if is_reversed {
                ends.reverse();
            }
            sheet.links.push(Link { node, ends, is_reversed });
        }
        Ok(sheet)
    }

    fn add_sockets(&mut self, ports: Vec<(Node<'a>, bool)>) -> HashMap<Id<'a>, usize> {
        let cells: HashMap<_, _> =
            self.cells.iter().enumerate().map(|(index, cell)| (cell.id.clone(), index)).collect();
        let mut by_id = HashMap::default();
        for (node, is_in_link) in ports {
            let owner = reference(node, "parent").and_then(|parent| cells.get(&parent));
            if let (Some(kind), Some(id), Some(&cell)) = (port_kind(node), node.attribute("id"), owner)
                && !by_id.contains_key(&id)
            {
                by_id.insert(id.clone(), self.sockets.len());
                self.cells[cell].sockets.push(self.sockets.len());
                self.sockets.push(Socket { node, id, cell, kind, index: 0, is_in_link });
            }
        }
        for cell in &mut self.cells {
            let ordering = |&socket: &usize| self.sockets[socket].node.attribute("ordering")?.parse::<u32>().ok();
            cell.sockets.sort_by_cached_key(ordering);
            let mut counts = [0; PortKind::COUNT];
            for &socket in &cell.sockets {
                let socket = &mut self.sockets[socket];
                counts[socket.kind as usize] += 1;
                socket.index = counts[socket.kind as usize];
            }
        }
        by_id
    }

    /// The id that the cells of this level name as their parent.
    pub fn layer(&self) -> Id<'a> {
        let of_block = self.cells.first().and_then(|cell| reference(cell.node, "parent"));
        of_block.or_else(|| self.root.all("mxCell").nth(1)?.attribute("id")).unwrap_or_default()
    }
}
