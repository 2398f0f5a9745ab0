//! Where a tilemap's cells are. Every orientation is a lattice, with every other row or column perhaps
//! moved.

use glam::{DVec2, IVec2};
use multiplane_proto::{Error, ErrorCode, Layout, Orientation};

use super::cover;
use crate::decode::{between, known, pair_or, positive};

/// In the units of the cell size, with y down, from the tilemap's origin.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// With every field set.
    pub layout: Layout,
    pub cell: DVec2,
    /// The top left of the box round cell (0, 0), and what one more x and one more y add to it.
    corner: DVec2,
    across: DVec2,
    down: DVec2,
    /// Added in the rows or columns that are moved.
    stagger: DVec2,
    pub lines: Lines,
    /// The lines draw in falling order.
    pub lines_back: bool,
}

/// The cells that draw one after another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lines {
    Rows,
    RowsLeftwards,
    /// Every other cell of a row: first those that are higher on screen.
    HalfRows,
    /// Those with one sum of x and y, left to right.
    Diagonals,
}

impl Grid {
    /// `layout` has its orientation set, and `cell` is the default size.
    pub fn new(mut layout: Layout, cell: DVec2) -> Result<Grid, Error> {
        let orientation = known("orientation", layout.orientation)?.unwrap_or(Orientation::Orthogonal);
        let cell = pair_or("cell", layout.cell, cell, positive)?;
        let skew =
            pair_or("skew", layout.skew, DVec2::ZERO, |axis, value| between(axis, value, -1e12, 1e12))?;
        let along = if layout.stagger_columns { cell.x } else { cell.y };
        let hex_side = between("hex_side", layout.hex_side.unwrap_or(along / 2.0), 0.0, 1e12)?;
        (layout.cell, layout.skew, layout.hex_side) =
            (Some(cell.to_array().into()), Some(skew.to_array().into()), Some(hex_side));

        let (across, down, half) = (cell * DVec2::X, cell * DVec2::Y, cell / 2.0);
        let (corner, stagger, lines) = (DVec2::ZERO, DVec2::ZERO, Lines::Rows);
        let plain = Grid { layout, cell, corner, across, down, stagger, lines, lines_back: false };
        let pitch = (along + if orientation == Orientation::Hexagonal { hex_side } else { 0.0 }) / 2.0;
        let grid = match orientation {
            Orientation::Unspecified | Orientation::Orthogonal => Grid {
                across: across.with_y(skew.y),
                down: down.with_x(skew.x),
                lines: if layout.leftwards { Lines::RowsLeftwards } else { Lines::Rows },
                lines_back: layout.upwards,
                ..plain
            },
            Orientation::Isometric => Grid {
                corner: half * DVec2::NEG_X,
                across: half,
                down: half.with_x(-half.x),
                lines: Lines::Diagonals,
                ..plain
            },
            _ if layout.stagger_columns => {
                Grid { across: pitch * DVec2::X, stagger: half * DVec2::Y, lines: Lines::HalfRows, ..plain }
            }
            _ => Grid { down: pitch * DVec2::Y, stagger: half * DVec2::X, ..plain },
        };
        if grid.across.perp_dot(grid.down).abs() < 1e-6 * cell.x * cell.y {
            return Err(Error::new(ErrorCode::OutOfRange, "skew", "puts all cells on one line"));
        }
        Ok(grid)
    }

    /// With its rows going up. What is lower on screen still draws later.
    pub fn mirrored(self) -> Grid {
        let mirror = DVec2::new(1.0, -1.0);
        Grid {
            corner: self.corner * mirror - self.cell * DVec2::Y,
            across: self.across * mirror,
            down: self.down * mirror,
            stagger: self.stagger * mirror,
            lines_back: !self.lines_back,
            ..self
        }
    }

    /// Whether cells whose tops are level are at least a cell's width apart.
    pub fn is_unskewed(&self) -> bool {
        self.lines == Lines::Diagonals || self.across.y == 0.0 && self.down.x == 0.0
    }

    pub fn is_hexagonal(&self) -> bool {
        self.layout.orientation() == Orientation::Hexagonal
    }

    #[inline(always)]
    pub fn is_moved(&self, cell: IVec2) -> bool {
        ((if self.layout.stagger_columns { cell.x } else { cell.y }) & 1 == 1) != self.layout.stagger_even
    }

    /// What a step from one cell to another, both moved or both not, is.
    #[inline(always)]
    pub fn step(&self, cells: IVec2) -> DVec2 {
        self.across * f64::from(cells.x) + self.down * f64::from(cells.y)
    }

    /// The top left of the box round a cell.
    #[inline(always)]
    pub fn top_left(&self, cell: IVec2) -> DVec2 {
        self.corner + self.step(cell) + if self.is_moved(cell) { self.stagger } else { DVec2::ZERO }
    }

    /// A rectangle that holds the top left of each cell from a first to a last.
    pub fn corners(&self, cells: [IVec2; 2]) -> [DVec2; 2] {
        let [low, high] = cover(cells.map(|cell| cell.as_dvec2()), |cell| {
            self.corner + self.across * cell.x + self.down * cell.y
        });
        [low - self.stagger.abs(), high + self.stagger.abs()]
    }

    /// A range of cells that holds all whose top left is in a rectangle.
    pub fn cells_in(&self, [low, high]: [DVec2; 2]) -> [IVec2; 2] {
        let area = self.across.perp_dot(self.down);
        let wider = [low - self.corner - self.stagger.abs(), high - self.corner + self.stagger.abs()];
        let [low, high] =
            cover(wider, |at| DVec2::new(at.perp_dot(self.down), self.across.perp_dot(at)) / area);
        [(low - 1.0).as_ivec2(), (high + 1.0).as_ivec2()]
    }
}
