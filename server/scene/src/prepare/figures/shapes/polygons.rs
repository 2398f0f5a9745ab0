//! Polylines and polygons.

use std::sync::{Arc, OnceLock};

use multiplane_proto::columns::Attribute::Fill;

use super::Row;
use super::brush::Brush;
use super::chains::{Chains, Placing, rings};
use super::pen::Pen;
use super::raster::Rule;
use super::region::Region;
use crate::draw::Quad;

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
            Chains::new(points, std::iter::once(0..points.len()), rest.last() == Some(first))
        }
    };
    let traced = list.made(|_| true, || Traced { chains: trace(), region: OnceLock::new() });
    (points, traced, Placing { at: row.posed.at, axes: row.figures.lying(&row.posed) })
}

fn stroke(row: &Row, points: &[[f32; 2]], chains: &Chains, placing: Placing, brush: &mut Brush) {
    let Some(pen) = Pen::of(row, || placing.axes) else { return };
    let [low, high] = placing.around(chains.bounds);
    if brush.start(low - pen.reach(), high + pen.reach(), Rule::EXACT) {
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
    let thickness = region.area * placing.axes.determinant().abs() / (high - low).max_element();
    if brush.start(
        low,
        high,
        if row.figures.adds_up() { Rule::EVEN_ODD } else { Rule::sealed(blank, thickness) },
    ) {
        match &region.outline {
            Some((points, chains)) => chains.trace(points, placing, None, brush),
            None => traced.chains.trace(points, placing, None, brush),
        }
        brush.finish(blank);
    }
}
