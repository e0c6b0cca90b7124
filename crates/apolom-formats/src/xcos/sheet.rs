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

/// A block.
pub struct Cell<'a> {
    pub node: Node<'a>,
    pub id: Id<'a>,
    pub kind: Cow<'a, str>,
    pub sockets: Vec<usize>,
}

impl Cell<'_> {
    pub fn is_split(&self) -> bool {
        self.node.is("SplitBlock") || matches!(&*self.kind, "SPLIT_f" | "CLKSPLIT_f" | "IMPSPLIT_f")
    }

    /// Whether it is a super block whose contents can be looked into.
    pub fn is_subsystem(&self) -> bool {
        self.kind == "SUPER_f" && property(self.node, "child").is_some()
    }
}

/// A port. Sockets, like cells, are referred to by their index in the sheet.
pub struct Socket<'a> {
    pub node: Node<'a>,
    pub id: Id<'a>,
    pub cell: usize,
    pub kind: PortKind,
    /// The port's number among the block's ports of its kind, from 1.
    pub index: u32,
    /// Whether the file describes the port only inside a link's element.
    pub is_in_link: bool,
}

impl Socket<'_> {
    pub fn is_input(&self) -> bool {
        matches!(self.kind, PortKind::In | PortKind::EventIn)
    }

    fn is_output(&self) -> bool {
        matches!(self.kind, PortKind::Out | PortKind::EventOut)
    }
}

/// The sockets that a link joins. An end may hang loose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LinkEnds {
    pub source: Option<usize>,
    pub target: Option<usize>,
}

impl LinkEnds {
    pub fn sockets(self) -> impl Iterator<Item = usize> {
        self.source.into_iter().chain(self.target)
    }
}

pub struct Link<'a> {
    pub node: Node<'a>,
    pub ends: LinkEnds,
    /// Whether the link was drawn from an input. If so, `ends` has the file's source and target swapped.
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

/// The child element whose `as` attribute is `name`.
pub fn property<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.sections().find(|child| child.attribute("as").as_deref() == Some(name))
}

/// The id in an attribute, or in the child that files before Scilab 5.5 have in its place.
pub fn reference<'a>(node: Node<'a>, name: &str) -> Option<Id<'a>> {
    node.attribute(name).or_else(|| property(node, name)?.attribute("id"))
}

/// The number in an attribute, or 0 if that is missing or no number.
pub fn coordinate(node: Node, name: &str) -> f64 {
    node.attribute(name).and_then(|value| value.parse().ok()).unwrap_or(0.0)
}

fn port_kind(node: Node) -> Option<PortKind> {
    PORT_TAGS.iter().find(|(tag, _)| node.is(tag)).map(|&(_, kind)| kind)
}

fn block_kind(node: Node<'_>) -> Option<Cow<'_, str>> {
    let stated = node.attribute("interfaceFunctionName").filter(|kind| !kind.is_empty());
    stated.or_else(|| IMPLIED_TYPES.iter().find(|(tag, _)| node.is(tag)).map(|&(_, kind)| kind.into()))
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
        let mut ports = Vec::new();
        let mut links = Vec::new();
        for node in root.sections() {
            let id = node.attribute("id").unwrap_or_default();
            match block_kind(node) {
                Some(kind) if kind == TEXT || node.is("TextBlock") => sheet.notes.push(node),
                Some(kind) => sheet.cells.push(Cell { node, id, kind, sockets: Vec::new() }),
                None if port_kind(node).is_some() => ports.push(node),
                None if node.tag().ends_with("Link") => links.push(node),
                None if node.is("mxCell") => {
                    if let Some(owner) = id.strip_suffix("#identifier") {
                        sheet.labels.insert(owner.to_owned().into(), node);
                    }
                }
                None => sheet.unknown.push(node),
            }
        }
        let socket_by_id = sheet.add_sockets(ports, &links);
        sheet.number_sockets();
        for node in links {
            sheet.add_link(node, &socket_by_id);
        }
        Ok(sheet)
    }

    /// Adds the ports that stand alone, and then those that only links describe. Returns their indices by id.
    fn add_sockets(&mut self, mut ports: Vec<Node<'a>>, links: &[Node<'a>]) -> HashMap<Id<'a>, usize> {
        let cell_by_id: HashMap<_, _> =
            self.cells.iter().enumerate().map(|(index, cell)| (cell.id.clone(), index)).collect();
        let standing_alone = ports.len();
        ports.extend(links.iter().flat_map(|link| link.sections()));
        let mut socket_by_id = HashMap::default();
        for (position, node) in ports.into_iter().enumerate() {
            if let Some(kind) = port_kind(node)
                && let Some(id) = node.attribute("id")
                && let Some(&cell) = reference(node, "parent").and_then(|parent| cell_by_id.get(&parent))
                && !socket_by_id.contains_key(&id)
            {
                socket_by_id.insert(id.clone(), self.sockets.len());
                self.cells[cell].sockets.push(self.sockets.len());
                self.sockets.push(Socket { node, id, cell, kind, index: 0, is_in_link: position >= standing_alone });
            }
        }
        socket_by_id
    }

    fn number_sockets(&mut self) {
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
    }

    fn add_link(&mut self, node: Node<'a>, socket_by_id: &HashMap<Id<'a>, usize>) {
        let socket_at = |end: &str| socket_by_id.get(&reference(node, end)?).copied();
        let source = socket_at("source");
        let target = socket_at("target");
        let is_reversed = source.is_some_and(|socket| self.sockets[socket].is_input())
            || target.is_some_and(|socket| self.sockets[socket].is_output());
        let ends = if is_reversed { LinkEnds { source: target, target: source } } else { LinkEnds { source, target } };
        self.links.push(Link { node, ends, is_reversed });
    }

    pub fn sockets_of(&self, cell: &Cell) -> impl Iterator<Item = &Socket<'a>> {
        cell.sockets.iter().map(|&socket| &self.sockets[socket])
    }

    pub fn cell_of(&self, socket: usize) -> &Cell<'a> {
        &self.cells[self.sockets[socket].cell]
    }

    /// The id that the cells of this level name as their parent.
    pub fn layer(&self) -> Id<'a> {
        let of_block = self.cells.first().and_then(|cell| reference(cell.node, "parent"));
        of_block.or_else(|| self.root.all("mxCell").nth(1)?.attribute("id")).unwrap_or_default()
    }
}
