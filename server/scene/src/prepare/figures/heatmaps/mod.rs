//! Grids of numbers through a colour map. A grid is one quad, and its colours are the texels.

mod colors;
mod lattice;

use glam::{DVec2, I64Vec2, UVec2};
use multiplane_proto::Tiling;
use multiplane_proto::columns::Attribute::{Anchor, Cells, Range, Size};

use self::colors::{Grid, Part};
use self::lattice::{Lattice, ROW_PITCH};
use super::shapes::{Brush, Rule, colored};
use super::{Figures, Posed};
use crate::draw::{Blend, Form, Paint, Quad, Shape};
use crate::prepare::pane::Pane;
use crate::prepare::sink::Sink;

/// The most texels to a pixel. Past it, cells are averaged in blocks.
const DENSEST: f64 = 4.0 / 3.0;
/// In pixels. Hexagons that are smaller are drawn as squares, and those that are larger one by one.
const HEXAGONS: [f64; 2] = [1.5, 1024.0];

pub(super) fn draw(figures: &Figures, sink: &mut Sink) {
    let mut brush = Brush::new(sink, figures.projection.size);
    for row in 0..figures.count {
        if let Some(posed) = figures.begin(row, brush.sink) {
            draw_row(figures, row, &posed, &mut brush);
        }
    }
}

fn draw_row(figures: &Figures, row: usize, posed: &Posed, brush: &mut Brush) -> Option<()> {
    let (tiling, list) = (figures.style.set.tiling(), figures.list(row));
    let cells = UVec2::from(figures.page(Cells).pair(row).map(f32::to_bits));
    if list.values().is_empty() || cells.as_u64vec2().element_product() != list.values().len() as u64 {
        return None;
    }
    let (range, map) = (figures.page(Range).pair(row), figures.style.colors.as_ref());
    let steps = figures.style.set.colors.as_ref().filter(|map| map.steps && !map.colors.is_empty());
    let levels = steps.map_or(256, |map| map.colors.len());
    // Categories keep their colours whichever of them are present.
    let range = if steps.is_some() && range[0] == range[1] { [-0.5, levels as f32 - 0.5] } else { range };
    let grid = Grid {
        list,
        columns: cells.x as usize,
        transposed: tiling == Tiling::HexColumns,
        range,
        map,
        levels,
    };
    let mut axes = figures.sized(posed).scaled(figures.pair(Size, row));
    let (mut cells, mut anchor) = (cells, figures.pair(Anchor, row));
    if grid.transposed {
        (axes.x, axes.y, cells, anchor) =
            (axes.y, axes.x, UVec2::new(cells.y, cells.x), DVec2::new(anchor.y, anchor.x));
    }
    let hexagons = matches!(tiling, Tiling::HexRows | Tiling::HexColumns);
    let (mut corner, mut extent) = (DVec2::ZERO, cells.as_dvec2());
    if hexagons {
        // Their corners reach a sixth of a row past the squares that stand for them.
        axes.y *= ROW_PITCH;
        (corner.y, extent) = (1.0 / 6.0, extent + DVec2::new(if cells.y > 1 { 0.5 } else { 0.0 }, 1.0 / 3.0));
    }
    let origin = posed.at + axes.of(corner - anchor * extent);
    let lattice = Lattice::new(origin, axes, cells)?;
    let density = lattice.density();
    match tiling {
        Tiling::Smooth => add(posed.blank, &grid, lattice, Form::Smooth, brush),
        _ if !hexagons && lattice.is_blocky() => add_blocky(posed.blank, &grid, &lattice, brush),
        _ if !hexagons => add(posed.blank, &grid, lattice, Form::Squares, brush),
        _ if density.max_element() * HEXAGONS[0] > 1.0 => {
            let middle = if cells.y > 1 { origin + axes.x / 4.0 } else { origin };
            add(posed.blank, &grid, Lattice::new(middle, axes, cells)?, Form::Squares, brush)
        }
        _ if density.min_element() * HEXAGONS[1] < 1.0 => trace_hexagons(posed.blank, &grid, &lattice, brush),
        _ => add(posed.blank, &grid, lattice, Form::Hexagons, brush),
    }
}

fn add(blank: Quad, grid: &Grid, cells: Lattice, form: Form, brush: &mut Brush) -> Option<()> {
    // Powers of two, so that a camera can zoom a long way before the texels must be made again.
    let block =
        cells.density().map(|density| libm::scalbn(1.0, libm::frexp(density / DENSEST).1.clamp(0, 62)));
    let lattice = cells.in_blocks(block);
    let pane = lattice.pane(brush.size).filter(|pane| !pane.within(brush.sink.window()).is_empty())?;
    let seen = lattice.seen(pane)?;
    let part = Part::around(seen, lattice.size, block);
    let texture = grid.texture(part, brush.sink)?;
    let (maps, ramps, shift) = lattice.coordinates(pane, seen[0], form)?;
    let quad =
        Quad { bounds: pane.bounds(), paint: Paint::Figure as u8, ..texture.on(blank, seen[0], brush.sink) };
    let cells = [Shape::of_figure(form, maps, last(seen), shift), bytemuck::cast(ramps)];
    brush.sink.add(1, |run| run.add(quad, cells));
    Some(())
}

/// With every side of every cell between two pixels, as a sprite's texels have.
fn add_blocky(blank: Quad, grid: &Grid, lattice: &Lattice, brush: &mut Brush) -> Option<()> {
    let pane = lattice.outline().pane().within(Pane::of_size(brush.size.as_ivec2()));
    let [low, high] = lattice.seen(pane).filter(|_| !pane.within(brush.sink.window()).is_empty())?;
    let seen = [low.max(I64Vec2::ZERO), high.min(lattice.size)];
    let texture = grid.texture(Part::around(seen, lattice.size, DVec2::ONE), brush.sink)?;
    let (maps, _, shift) = lattice.coordinates(pane, seen[0], Form::Squares)?;
    // They count from a texel's corner, and lean so that a centre on a side goes the same way every time.
    let [u, v] = maps.map(|[a, b, c]| [a, b, c + (1 << (shift - 1)) + (a + b) / 128]);
    let is_solid = texture.opaque && blank.blend() == Blend::Normal && blank.tint == [u16::MAX; 4];
    let quad = Quad {
        bounds: pane.bounds(),
        paint: Paint::Nearest as u8,
        blend: if is_solid { Quad::SOLID } else { blank.blend },
        ..texture.on(blank, seen[0], brush.sink)
    };
    brush.sink.add(1, |run| run.add(quad, [Shape { u, v, last: last(seen), shift_and_outline: shift }]));
    Some(())
}

fn last([low, high]: [I64Vec2; 2]) -> [u16; 2] {
    (high - low - 1).to_array().map(|last| last as u16)
}

/// For hexagons so large that fixed point could not place their sides.
fn trace_hexagons(blank: Quad, grid: &Grid, lattice: &Lattice, brush: &mut Brush) -> Option<()> {
    let [low, high] = lattice.seen(lattice.pane(brush.size)?)?;
    let (low, high) = (low.max(I64Vec2::ZERO), high.min(lattice.size));
    let color = grid.coloring(brush.sink);
    for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
        brush.sink.charge(4).then_some(())?;
        let corners = lattice.hexagon(x, y);
        let [least, most] = [DVec2::min, DVec2::max].map(|end| corners.into_iter().fold(corners[0], end));
        if let Some(blank) = colored(blank, color(x as usize, y as usize))
            && brush.start(least, most, Rule::sealed(blank, 1.0))
        {
            brush.ring_of(corners.into_iter());
            brush.finish(blank);
        }
    }
    Some(())
}
