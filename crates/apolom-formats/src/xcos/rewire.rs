//! Changing the links of one sheet. An output has one link, so every fork needs a split block.

use apolom_model::Point;
use foldhash::HashMap;

use super::sheet::Sheet;

/// A socket of the sheet or, numbered on from those, a new one.
pub type End = usize;

#[derive(Default)]
pub struct Wiring {
    /// The sheet's links and then the new ones. `None` is one that was taken out.
    pub links: Vec<Option<[Option<End>; 2]>>,
    /// The sheet's cells that are splits and no longer needed.
    pub spent_splits: Vec<usize>,
    /// The first of the three sockets of each new split, and its place.
    pub new_splits: Vec<(End, Point)>,
    next_socket: End,
    link_at: HashMap<End, usize>,
}

impl Wiring {
    pub fn of(sheet: &Sheet) -> Self {
        let mut wiring = Self { next_socket: sheet.sockets.len(), ..Self::default() };
        sheet.links.iter().for_each(|link| wiring.add(link.ends));
        wiring
    }

    pub fn new_socket(&mut self) -> End {
        self.next_socket += 1;
        self.next_socket - 1
    }

    fn add(&mut self, ends: [Option<End>; 2]) {
        self.link_at.extend(ends.into_iter().flatten().map(|end| (end, self.links.len())));
        self.links.push(Some(ends));
    }

    fn take(&mut self, end: End) -> Option<[Option<End>; 2]> {
        let ends = self.links[self.link_at.remove(&end)?].take()?;
        ends.iter().flatten().for_each(|end| _ = self.link_at.remove(end));
        Some(ends)
    }

    /// The link keeps its bends and its label.
    fn move_source(&mut self, from: End, to: Option<End>) {
        if let Some(link) = self.link_at.remove(&from)
            && let Some(ends) = &mut self.links[link]
        {
            ends[0] = to;
            self.link_at.extend(to.map(|to| (to, link)));
        }
    }

    pub fn connect(&mut self, source: End, target: End, fork: Point) {
        // A link that hangs loose at the input would be a second one there.
        self.take(target);
        if !self.link_at.contains_key(&source) {
            return self.add([Some(source), Some(target)]);
        }
        let [input, onward, branch] = [(); 3].map(|()| self.new_socket());
        self.new_splits.push((input, fork));
        self.move_source(source, Some(onward));
        self.add([Some(source), Some(input)]);
        self.add([Some(branch), Some(target)]);
    }

    /// Takes out the link at a socket, and each split that then no longer forks.
    pub fn cut(&mut self, sheet: &Sheet, mut end: End) {
        while let Some([Some(source), _]) = self.take(end) {
            let cell = sheet.sockets[source].cell;
            let (inputs, outputs): (Vec<End>, Vec<End>) = sheet.cells[cell]
                .sockets
                .iter()
                .partition(|&&socket| sheet.sockets[socket].kind != sheet.sockets[source].kind);
            let used: Vec<_> = outputs.into_iter().filter(|output| self.link_at.contains_key(output)).collect();
            let (true, &[input], ..=1) = (sheet.cells[cell].is_split(), &inputs[..], used.len()) else { return };
            self.spent_splits.push(cell);
            if let Some(&only) = used.first() {
                let feed = self.take(input).and_then(|[feed, _]| feed);
                return self.move_source(only, feed);
            }
            end = input;
        }
    }
}
