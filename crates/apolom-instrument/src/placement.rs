//! Finding room for a new block, near its signal and on top of nothing.

use apolom_model::{ApolomTree, BlockId, Point, Port, Rect};
use foldhash::HashMap;

const WIDTH: i32 = 40;
const HEIGHT: i32 = 20;
/// The gap kept around a new block, which leaves room for the name under each.
const CLEARANCE: i32 = 14;
/// The distance from a port to the first column of places.
const PORT_GAP: i32 = 25;
const COLUMN_STEP: i32 = 60;
const ROW_STEP: i32 = 35;
const COLUMNS_TRIED: i32 = 8;
const ROWS_TRIED: i32 = 8;
/// The side of a cell in the grid of [`Occupancy`].
const CELL: i32 = 128;
/// A block that spans more cells than this is not indexed, but checked every time.
const MOST_CELLS: i64 = 1024;
const OVERFLOW_COLUMNS: i32 = 40;

/// What is taken in one system, indexed by a grid so that each placement costs the same however full it is.
#[derive(Default)]
struct Occupancy {
    cells: HashMap<(i32, i32), Vec<Rect>>,
    huge: Vec<Rect>,
    original_extent: Rect,
    /// How many places below the diagram have been tried.
    overflowed: i32,
}

fn cells(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    let range = |from: i32, to: i32| from.div_euclid(CELL)..=to.div_euclid(CELL);
    range(area.left, area.right).flat_map(move |x| range(area.top, area.bottom).map(move |y| (x, y)))
}

impl Occupancy {
    fn of(tree: &ApolomTree, system: BlockId) -> Self {
        let areas = tree.children(system).iter().map(|&block| tree[block].bounds);
        let original_extent = areas.clone().reduce(Rect::union).unwrap_or_default();
        let mut occupancy = Self { original_extent, ..Self::default() };
        for area in areas {
            occupancy.take(area);
        }
        occupancy
    }

    fn take(&mut self, area: Rect) {
        let cell_count = i64::from(area.width() / CELL + 1) * i64::from(area.height() / CELL + 1);
        if cell_count > MOST_CELLS {
            self.huge.push(area);
            return;
        }
        for cell in cells(area) {
            self.cells.entry(cell).or_default().push(area);
        }
    }

    fn is_free(&self, area: Rect) -> bool {
        let area = area.grown(CLEARANCE);
        let neighbours = cells(area).filter_map(|cell| self.cells.get(&cell)).flatten();
        !neighbours.chain(&self.huge).any(|taken| taken.overlaps(area))
    }

    /// The next free place in rows below the diagram.
    fn next_free_below(&mut self) -> Rect {
        let Rect { left, bottom, .. } = self.original_extent;
        loop {
            let column = self.overflowed % OVERFLOW_COLUMNS;
            let row = self.overflowed / OVERFLOW_COLUMNS;
            self.overflowed += 1;
            let area = Rect::new(left + column * COLUMN_STEP, bottom + (row + 1) * ROW_STEP, WIDTH, HEIGHT);
            if self.is_free(area) {
                return area;
            }
        }
    }

    /// The nearest free place to the right of a port. At the same distance, below comes before above.
    fn free_near(&self, port: Point) -> Option<Rect> {
        // Old releases have no negative coordinates, so go above the top only where the diagram does.
        let highest = self.original_extent.top.min(0);
        for distance in 1..=COLUMNS_TRIED + ROWS_TRIED {
            for column in 0..distance.min(COLUMNS_TRIED) {
                let rows_away = distance - column;
                if rows_away > ROWS_TRIED {
                    continue;
                }
                for row in [rows_away, -rows_away] {
                    let left = port.x + PORT_GAP + column * COLUMN_STEP;
                    let middle = port.y + row * ROW_STEP;
                    let area = Rect::new(left, middle - HEIGHT / 2, WIDTH, HEIGHT);
                    if area.top >= highest && self.is_free(area) {
                        return Some(area);
                    }
                }
            }
        }
        None
    }
}

#[derive(Default)]
pub(crate) struct Placer {
    by_system: HashMap<BlockId, Occupancy>,
}

impl Placer {
    fn occupancy(&mut self, tree: &ApolomTree, system: BlockId) -> &mut Occupancy {
        self.by_system.entry(system).or_insert_with(|| Occupancy::of(tree, system))
    }

    pub fn place_below(&mut self, tree: &ApolomTree, system: BlockId) -> Rect {
        let occupancy = self.occupancy(tree, system);
        let area = occupancy.next_free_below();
        occupancy.take(area);
        area
    }

    /// Takes a free place near `output`, or below the diagram if there is no room near it.
    pub fn place_near(&mut self, tree: &ApolomTree, output: Port) -> Rect {
        let occupancy = self.occupancy(tree, tree.system_of(output.block));
        let (port, _) = tree[output.block].port_position(output);
        let area = occupancy.free_near(port).unwrap_or_else(|| occupancy.next_free_below());
        occupancy.take(area);
        area
    }
}
