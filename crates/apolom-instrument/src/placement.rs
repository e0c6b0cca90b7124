//! Finding room for a new block, near its signal and on top of nothing.

use apolom_model::{ApolomTree, BlockId, Port, Rect};
use foldhash::HashMap;

const WIDTH: i32 = 40;
const HEIGHT: i32 = 20;
/// Leaves room for the name under each block.
const CLEARANCE: i32 = 14;
const COLUMN_STEP: i32 = 60;
const ROW_STEP: i32 = 35;
const COLUMNS_TRIED: i32 = 8;
const ROWS_TRIED: i32 = 8;
const CELL: i32 = 128;
/// A block that spans more cells than this is not indexed, but checked every time.
const MOST_CELLS: i64 = 1024;
const OVERFLOW_COLUMNS: i32 = 40;

/// What is taken in one system, indexed by a grid so that each placement costs the same however full it is.
#[derive(Default)]
struct Floor {
    cells: HashMap<(i32, i32), Vec<Rect>>,
    huge: Vec<Rect>,
    original_extent: Rect,
    overflowed: i32,
}

fn cells(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    let range = |from: i32, to: i32| from.div_euclid(CELL)..=to.div_euclid(CELL);
    range(area.left, area.right).flat_map(move |x| range(area.top, area.bottom).map(move |y| (x, y)))
}

impl Floor {
    fn of(tree: &ApolomTree, system: BlockId) -> Self {
        let bounds = || tree.children(system).iter().map(|&block| tree[block].bounds);
        let mut floor = Self { original_extent: bounds().reduce(Rect::union).unwrap_or_default(), ..Self::default() };
        bounds().for_each(|area| floor.take(area));
        floor
    }

    fn take(&mut self, area: Rect) {
        if i64::from(area.width() / CELL + 1) * i64::from(area.height() / CELL + 1) > MOST_CELLS {
            self.huge.push(area);
        } else {
            cells(area).for_each(|cell| self.cells.entry(cell).or_default().push(area));
        }
    }

    fn is_free(&self, area: Rect) -> bool {
        let area = area.grown(CLEARANCE);
        !cells(area)
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .chain(&self.huge)
            .any(|taken| taken.overlaps(area))
    }

    fn claim(&mut self, mut found: Option<Rect>) -> Rect {
        let area = loop {
            match found {
                Some(area) => break area,
                None => found = Some(self.overflow()).filter(|&area| self.is_free(area)),
            }
        };
        self.take(area);
        area
    }

    /// The next place in rows below the diagram, for when the neighbourhood is full.
    fn overflow(&mut self) -> Rect {
        let (column, row) = (self.overflowed % OVERFLOW_COLUMNS, self.overflowed / OVERFLOW_COLUMNS);
        self.overflowed += 1;
        let Rect { left, bottom, .. } = self.original_extent;
        Rect::new(left + column * COLUMN_STEP, bottom + (row + 1) * ROW_STEP, WIDTH, HEIGHT)
    }
}

#[derive(Default)]
pub(crate) struct Placer(HashMap<BlockId, Floor>);

impl Placer {
    pub fn place_below(&mut self, tree: &ApolomTree, system: BlockId) -> Rect {
        self.0.entry(system).or_insert_with(|| Floor::of(tree, system)).claim(None)
    }

    pub fn place_near(&mut self, tree: &ApolomTree, output: Port) -> Rect {
        let system = tree.system_of(output.block);
        let floor = self.0.entry(system).or_insert_with(|| Floor::of(tree, system));
        let (port, _) = tree[output.block].port_position(output);
        // Old releases have no negative coordinates, so go above the top only where the diagram does.
        let highest = floor.original_extent.top.min(0);
        let rings =
            (1..=COLUMNS_TRIED + ROWS_TRIED).flat_map(|ring| (0..ring).map(move |column| (column, ring - column)));
        let mut nearby = rings
            .filter(|&(column, row)| column < COLUMNS_TRIED && row <= ROWS_TRIED)
            .flat_map(|(column, row)| {
                [row, -row].map(|row| (port.x + 25 + column * COLUMN_STEP, port.y + row * ROW_STEP))
            })
            .map(|(left, middle)| Rect::new(left, middle - HEIGHT / 2, WIDTH, HEIGHT));
        let found = nearby.find(|&area| area.top >= highest && floor.is_free(area));
        floor.claim(found)
    }
}
