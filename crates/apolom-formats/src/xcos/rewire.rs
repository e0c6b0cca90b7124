//! Changing the links of one sheet. An output has one link, so every fork needs a split block.
//!
//! Sockets are known by their index in the sheet, and new ones are numbered on from those.

use apolom_model::Point;
use foldhash::HashMap;

use super::sheet::{LinkEnds, Sheet};

pub struct NewSplit {
    pub input: usize,
    pub outputs: [usize; 2],
    pub centre: Point,
}

#[derive(Default)]
pub struct Wiring {
    /// The sheet's links and then the new ones. `None` is one that was taken out.
    pub links: Vec<Option<LinkEnds>>,
    /// The sheet's cells that are splits and no longer needed.
    pub needless_splits: Vec<usize>,
    pub new_splits: Vec<NewSplit>,
    next_socket: usize,
    link_by_socket: HashMap<usize, usize>,
}

impl Wiring {
    pub fn of(sheet: &Sheet) -> Self {
        let mut wiring = Self { next_socket: sheet.sockets.len(), ..Self::default() };
        for link in &sheet.links {
            wiring.add_link(link.ends);
        }
        wiring
    }

    pub fn new_socket(&mut self) -> usize {
        self.next_socket += 1;
        self.next_socket - 1
    }

    fn add_link(&mut self, ends: LinkEnds) {
        for socket in ends.sockets() {
            self.link_by_socket.insert(socket, self.links.len());
        }
        self.links.push(Some(ends));
    }

    fn join(&mut self, source: usize, target: usize) {
        self.add_link(LinkEnds { source: Some(source), target: Some(target) });
    }

    fn take_link_at(&mut self, socket: usize) -> Option<LinkEnds> {
        let link = self.link_by_socket.remove(&socket)?;
        let ends = self.links[link].take()?;
        for end in ends.sockets() {
            self.link_by_socket.remove(&end);
        }
        Some(ends)
    }

    /// Makes the link at `from` start at `to`, or hang loose if that is `None`. It keeps its bends and its label.
    fn move_source(&mut self, from: usize, to: Option<usize>) {
        let Some(link) = self.link_by_socket.remove(&from) else { return };
        let Some(ends) = &mut self.links[link] else { return };
        ends.source = to;
        if let Some(to) = to {
            self.link_by_socket.insert(to, link);
        }
    }

    /// Links two sockets. If the source has a link already, a new split goes at `fork`.
    pub fn connect(&mut self, source: usize, target: usize, fork: Point) {
        // An input takes only one link, so any that is left at the target is removed.
        self.take_link_at(target);
        if !self.link_by_socket.contains_key(&source) {
            self.join(source, target);
            return;
        }
        let input = self.new_socket();
        let onward = self.new_socket();
        let branch = self.new_socket();
        self.new_splits.push(NewSplit { input, outputs: [onward, branch], centre: fork });
        self.move_source(source, Some(onward));
        self.join(source, input);
        self.join(branch, target);
    }

    /// Takes out the link at a socket, and each split that then no longer forks.
    pub fn cut(&mut self, sheet: &Sheet, mut socket: usize) {
        while let Some(LinkEnds { source: Some(source), .. }) = self.take_link_at(socket) {
            let cell = sheet.cell_of(source);
            if !cell.is_split() {
                return;
            }
            let output_kind = sheet.sockets[source].kind;
            let (mut outputs, inputs): (Vec<usize>, Vec<usize>) =
                cell.sockets.iter().partition(|&&socket| sheet.sockets[socket].kind == output_kind);
            let [input] = inputs[..] else { return };
            outputs.retain(|output| self.link_by_socket.contains_key(output));
            if outputs.len() > 1 {
                return;
            }
            self.needless_splits.push(sheet.sockets[source].cell);
            if let Some(&last_output) = outputs.first() {
                // The split's one remaining link is moved to start at whatever fed the split.
                let feed = self.take_link_at(input).and_then(|ends| ends.source);
                self.move_source(last_output, feed);
                return;
            }
            socket = input;
        }
    }
}
