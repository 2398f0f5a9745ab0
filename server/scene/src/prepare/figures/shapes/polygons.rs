//! Polylines and polygons.

use std::sync::{Arc, OnceLock};

use multiplane_proto::columns::Attribute::Fill;

use super::Row;
use super::brush::Brush;
use super::chains::{Chains, Placing, returns, rings};
use super::pen::Pen;
use super::raster::Rule;
use super::region::Region;
use crate::draw::Quad;

/// In pixels. A fill's seal grows from nothing to whole between these thicknesses, and between these areas. Below
/// them it would be much of the polygon's weight.
const THIN: [f64; 2] = [0.5, 1.0];
const SMALL: [f64; 2] = [6.0, 12.0];

/// What is remembered of a row's points.
struct Traced {
    chains: Chains,
    /// It is worked out when the polygon is first filled in view.
    region: OnceLock<Region>,
}

pub(super) fn polyline(row: &Row, brush: &mut Brush) {
    let (points, traced, placing) = read(row, false);
    stroke(row, points, &traced.chains, placing, brush);
}

pub(super) fn polygon(row: &Row, brush: &mut Brush) {
    let (points, traced, placing) = read(row, true);
    if let Some(blank) = row.colored(Fill) {
        fill(row, blank, points, &traced, placing, brush);
    }
    stroke(row, points, &traced.chains, placing, brush);
}

fn read<'a>(row: &Row<'a>, is_polygon: bool) -> (&'a [[f32; 2]], Arc<Traced>, Placing) {
    let list = row.figures.list(row.row);
    let points = list.points();
    let trace = || match points {
        _ if is_polygon => Chains::new(points, rings(points), true),
        [] => Chains::new(points, std::iter::empty(), false),
        // One that comes back to its start has a corner there, and no ends.
        [first, rest @ ..] => {
            let closed = returns(*first, rest).last() == Some(true);
            Chains::new(points, std::iter::once(0..points.len() - usize::from(closed)), closed)
        }
    };
    let traced = list.made(|_| true, || Traced { chains: trace(), region: OnceLock::new() });
    (points, traced, Placing { at: row.posed.at, axes: row.figures.sized(&row.posed) })
}

fn stroke(row: &Row, points: &[[f32; 2]], chains: &Chains, placing: Placing, brush: &mut Brush) {
    let Some(pen) = Pen::of(row, || row.figures.lying(&row.posed)) else { return };
    let [low, high] = placing.around(chains.bounds);
    if brush.start(low - pen.reach(), high + pen.reach(), Rule::UNION) {
        chains.trace(points, placing, Some(&pen), brush);
        brush.finish(pen.blank);
    }
}

fn fill(row: &Row, blank: Quad, points: &[[f32; 2]], traced: &Traced, placing: Placing, brush: &mut Brush) {
    let [low, high] = placing.around(traced.chains.bounds);
    if points.len() < 3 || !brush.sees(low, high) {
        return;
    }
    let region = traced.region.get_or_init(|| Region::of(points, brush.sink));
    let area = region.area * placing.axes.determinant().abs();
    let between = |value: f64, [least, most]: [f64; 2]| (value - least) / (most - least);
    let strength = between(area / (high - low).max_element(), THIN).min(between(area, SMALL));
    if brush.start(
        low,
        high,
        if row.figures.adds_up() { Rule::EVEN_ODD } else { Rule::sealed(blank, strength) },
    ) {
        match &region.outline {
            Some((points, chains)) => chains.trace(points, placing, None, brush),
            None => traced.chains.trace(points, placing, None, brush),
        }
        brush.finish(blank);
    }
}
