//! Where a map's cells and objects are on the plane, with Tiled's whole-number arithmetic.

use glam::{DMat2, DVec2};
use multiplane_proto::{Error, Layout, Orientation};

use super::element::Node;

/// The most cells along a side of a layer, and pixels along a side of a cell.
pub const SIDE: u32 = 1 << 20;

/// From its least corner to its greatest.
#[derive(Clone, Copy)]
pub struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    /// What holds a box that is turned about its middle.
    pub fn turned(middle: DVec2, size: DVec2, rotation: f64) -> Area {
        let ((sin, cos), size) = (libm::sincos(rotation), size.abs());
        let size = cos.abs() * size + sin.abs() * DVec2::new(size.y, size.x);
        Area::sized(middle - size / 2.0, size)
    }

    pub fn overlaps(self, other: Area) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }

    pub fn sized(min: DVec2, size: DVec2) -> Area {
        Area { min, max: min + size }
    }

    /// Grows `all` to hold this.
    pub fn add_to(self, all: &mut Option<Area>) {
        let Area { min, max } = all.unwrap_or(self);
        *all = Some(Area { min: min.min(self.min), max: max.max(self.max) });
    }

    pub fn moved(self, by: DVec2) -> Area {
        Area { min: self.min + by, max: self.max + by }
    }
}

pub struct Grid {
    pub layout: Layout,
    /// In cells.
    pub size: [u32; 2],
    pub infinite: bool,
    /// As the file gives it.
    pub tile: DVec2,
    /// The box round a cell.
    cell: DVec2,
    /// From one column to the next and one row to the next, before any stagger.
    axes: DMat2,
    /// How far the last of the staggered rows or columns reaches past its step.
    tail: f64,
}

impl Grid {
    pub fn read(map: Node) -> Result<Grid, Error> {
        use Orientation::{Hexagonal, Isometric, Orthogonal, Staggered};
        let orientations = [
            ("orthogonal", Orthogonal),
            ("oblique", Orthogonal),
            ("isometric", Isometric),
            ("staggered", Staggered),
            ("hexagonal", Hexagonal),
        ];
        let orientation =
            map.choice("orientation", &orientations)?.ok_or_else(|| map.bad("orientation is missing"))?;
        let least = if matches!(orientation, Staggered | Hexagonal) { 2 } else { 1 };
        let side = |key| map.required(key, least..=SIDE).map(f64::from);
        let tile = DVec2::new(side("tilewidth")?, side("tileheight")?);
        let mut layout = Layout { orientation: orientation.into(), ..Layout::default() };
        let (mut cell, mut tail) = (tile, 0.0);
        let axes = match orientation {
            Isometric => DMat2::from_cols(tile / 2.0, DVec2::new(-tile.x, tile.y) / 2.0),
            Staggered | Hexagonal => {
                cell = (tile / 2.0).floor() * 2.0;
                layout.stagger_columns =
                    map.choice("staggeraxis", &[("x", true), ("y", false)])? == Some(true);
                layout.stagger_even =
                    map.choice("staggerindex", &[("odd", false), ("even", true)])? == Some(true);
                let (axis, mut pitch) = (usize::from(!layout.stagger_columns), cell);
                let side = map.integer("hexsidelength", 0..=SIDE)?.filter(|_| orientation == Hexagonal);
                let side = f64::from(side.unwrap_or(0));
                tail = ((cell[axis] - side) / 2.0).trunc();
                pitch[axis] = tail + side;
                layout.hex_side = (orientation == Hexagonal).then_some(2.0 * pitch[axis] - cell[axis]);
                DMat2::from_diagonal(pitch)
            }
            _ => {
                let orders = [("right-down", 0), ("left-down", 1), ("right-up", 2), ("left-up", 3)];
                let order = map.choice("renderorder", &orders)?.unwrap_or(0);
                (layout.leftwards, layout.upwards) = (order & 1 != 0, order & 2 != 0);
                let mut skew = DVec2::ZERO;
                if map.get("orientation") == Some("oblique") {
                    skew = map.pair(["skewx", "skewy"], 0.0)?;
                    if skew.abs().max_element() > f64::from(SIDE) {
                        return Err(map.bad(format!("skewx or skewy is further from 0 than {SIDE}")));
                    }
                    layout.skew = Some(skew.to_array().into());
                }
                DMat2::from_cols(tile.with_y(skew.y), tile.with_x(skew.x))
            }
        };
        if axes.determinant().abs() < 1e-6 * cell.element_product() {
            return Err(map.bad("skewx and skewy flatten the grid to a line"));
        }
        layout.cell = Some(cell.to_array().into());
        let size = [map.required("width", 0..=SIDE)?, map.required("height", 0..=SIDE)?];
        Ok(Grid { layout, size, infinite: map.flag("infinite")?.unwrap_or(false), tile, cell, axes, tail })
    }

    pub fn is(&self, orientation: Orientation) -> bool {
        self.layout.orientation() == orientation
    }

    /// The axis along which every other row or column is moved, if they are.
    fn shift_axis(&self) -> Option<usize> {
        let staggered = self.is(Orientation::Staggered) || self.is(Orientation::Hexagonal);
        staggered.then_some(usize::from(self.layout.stagger_columns))
    }

    /// Where Tiled's own screen has its (0, 0), which image layers and the parallax origin count from.
    pub fn screen_origin(&self) -> DVec2 {
        let left =
            if self.is(Orientation::Isometric) { f64::from(self.size[1]) * self.tile.x / 2.0 } else { 0.0 };
        DVec2::new(-left.floor(), 0.0)
    }

    /// The origin of a tilemap. An oblique tile stands on its cell's bottom left corner, which is skewed.
    pub fn tilemap_origin(&self) -> DVec2 {
        if self.is(Orientation::Orthogonal) { self.axes.y_axis.with_y(0.0) } else { DVec2::ZERO }
    }

    /// Whether a layer that is moved up stands on the same ground, as an upper storey does.
    pub fn has_storeys(&self) -> bool {
        self.is(Orientation::Isometric) || self.is(Orientation::Staggered)
    }

    /// An object's position, on the plane.
    pub fn project(&self, position: DVec2) -> DVec2 {
        match self.layout.orientation() {
            Orientation::Isometric => self.axes * position / self.tile.y,
            Orientation::Orthogonal => position + self.skew() * DVec2::new(position.y, position.x),
            _ => position,
        }
    }

    fn skew(&self) -> DVec2 {
        DVec2::new(self.axes.y_axis.x / self.tile.y, self.axes.x_axis.y / self.tile.x)
    }

    /// An object's position, in cells.
    pub fn cell_of(&self, position: DVec2) -> DVec2 {
        let Some(axis) = self.shift_axis() else {
            let isometric = self.is(Orientation::Isometric);
            return position / if isometric { DVec2::splat(self.tile.y) } else { self.tile };
        };
        let within = |cell| (position - self.cell_area(cell).min) / self.cell;
        // It is a half on the cell's outline.
        let distance = |&cell: &DVec2| {
            let (offset, slope) = ((within(cell) - 0.5).abs(), 2.0 * self.tail / self.cell[1 - axis]);
            offset[axis].max(offset[1 - axis] + slope * offset[axis])
        };
        let near = (self.axes.inverse() * position).floor();
        let candidates = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|back| near - back);
        let cell = candidates.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(near);
        cell + within(cell).clamp(DVec2::ZERO, DVec2::splat(1.0 - 1e-6))
    }

    /// The box round a cell.
    pub fn cell_area(&self, cell: DVec2) -> Area {
        let Some(axis) = self.shift_axis() else { return self.project_area(Area::sized(cell, DVec2::ONE)) };
        let mut min = self.axes * cell;
        if (cell[1 - axis].rem_euclid(2.0) == 0.0) == self.layout.stagger_even {
            min[axis] += self.cell[axis] / 2.0;
        }
        Area::sized(min, self.cell)
    }

    fn project_area(&self, Area { min, max }: Area) -> Area {
        let corners = [min, max, min.with_x(max.x), min.with_y(max.y)].map(|corner| self.axes * corner);
        Area {
            min: corners.into_iter().fold(DVec2::MAX, DVec2::min),
            max: corners.into_iter().fold(DVec2::MIN, DVec2::max),
        }
    }

    /// What Tiled 1.8 exports, before layer offsets. `blocks` holds the cells of an infinite map.
    pub fn export_area(&self, blocks: Option<Area>) -> Area {
        let whole = Area::sized(DVec2::ZERO, glam::UVec2::from(self.size).as_dvec2());
        let cells =
            if self.infinite { blocks.unwrap_or(Area::sized(DVec2::ZERO, DVec2::ONE)) } else { whole };
        let count = cells.max - cells.min;
        if let Some(axis) = self.shift_axis() {
            let mut size = self.axes * count;
            size[1 - axis] += self.tail;
            if count[1 - axis] > 1.0 {
                size[axis] += self.cell[axis] / 2.0;
            }
            Area::sized(self.axes * cells.min, size)
        } else if self.is(Orientation::Isometric) {
            let [min, size] = [cells.min, count].map(|cells| (cells.element_sum() * self.tile / 2.0).trunc());
            Area::sized(min + self.screen_origin(), size)
        } else {
            let Area { min, max } = self.project_area(cells);
            Area { min: min.floor(), max: max.ceil() }
        }
    }

    /// How far Tiled draws a layer from its true place. An isometric cell with an odd side puts every other
    /// diagonal on half pixels, and which way they are rounded depends on the cell that Tiled starts from:
    /// the one at the top left of the box round `blocks`, moved by `margin`.
    pub fn rounding(&self, blocks: Area, margin: DVec2) -> DVec2 {
        let odd = self.tile % 2.0;
        if !self.is(Orientation::Isometric) || odd == DVec2::ZERO {
            return DVec2::ZERO;
        }
        let (origin, half) = (self.screen_origin(), (self.tile / 2.0).floor());
        let corner = self.project_area(blocks).min.trunc() - margin;
        let across = corner / self.tile;
        let top = self.axes * DVec2::new(across.y + across.x, across.y - across.x).floor();
        let upper = top.y + self.tile.y - corner.y > half.y;
        let left = corner.x - (top.x - half.x) < half.x;
        // Each step is half a pixel shorter than it should be.
        let step = |leftwards| if leftwards { -1.0 } else { 1.0 };
        let first = if upper { step(left) } else { 0.0 };
        let errors = [first, first + step(upper != left)].map(|steps| {
            let exact = top.x - origin.x + (steps - 1.0) * self.tile.x / 2.0;
            (top.x - origin.x + (steps - 1.0) * half.x).trunc() - exact
        });
        odd * DVec2::new((errors[0] + errors[1]) / 2.0, if upper { 0.75 } else { 0.25 })
    }
}

/// Tiled draws what is exactly between two pixels on the later one, and we on the earlier, so this tips it
/// over by a step of the compositors' fixed point.
pub fn tip(position: DVec2) -> DVec2 {
    position.map(|at| if at.rem_euclid(1.0) == 0.5 { at + 1.0 / 256.0 } else { at })
}
