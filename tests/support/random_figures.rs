//! Adds shapes and heat maps to a random scene.

use fastrand::Rng;
use multiplane_client::Rows;
use multiplane_proto::BatchKind::{self, *};
use multiplane_proto::command::Kind;
use multiplane_proto::{SetBatch, SetStyle};

use super::random::{between, pick};
use super::staged::set_rows;

const ROWS: usize = 6;
const FIRST_BATCH: u32 = 70;

/// With `wild`, some numbers are the most and the least that there are.
pub fn with_figures(seed: u64, wild: bool, mut commands: Vec<Kind>) -> Vec<Kind> {
    let rng = &mut Rng::with_seed(seed ^ 0x5a5a);
    let kinds = [Heatmaps, Polygons, Rectangles, Circles, Bars, Lines, Arrows, Polylines];
    for (batch, kind) in (FIRST_BATCH..).zip(kinds) {
        let blend = pick(rng, &[1, 1, 1, 2, 3, 4]);
        commands.push(Kind::SetBatch(SetBatch {
            id: batch,
            kind: kind.into(),
            blend,
            ..SetBatch::default()
        }));
        let style = SetStyle {
            batch,
            pixel_size: Some(rng.u8(..4) == 0),
            pixel_stroke: Some(rng.bool()),
            cap: if matches!(kind, Bars | Heatmaps) { 0 } else { rng.i32(1..=3) },
            tiling: if kind == Heatmaps { rng.i32(1..=4) } else { 0 },
            ..SetStyle::default()
        };
        commands.extend([Kind::SetStyle(style.into()), set_rows(batch, rows(kind, &mut Dice { rng, wild }))]);
    }
    commands
}

struct Dice<'a> {
    rng: &'a mut Rng,
    wild: bool,
}

impl Dice<'_> {
    fn length(&mut self, most: f32) -> f32 {
        let plain = between(self.rng, 0.0, most);
        match self.rng.u8(..12) {
            0 | 1 if self.wild => pick(self.rng, &[1e-45, 1e-20, 1e-4, 3e3, 7e4, 1e9, 1e20, f32::MAX]),
            2 => 0.0,
            3 => plain / 30.0,
            4..8 => plain.round(),
            _ => plain,
        }
    }

    fn point(&mut self, most: f32) -> [f32; 2] {
        [(); 2].map(|()| self.length(most) * pick(self.rng, &[1.0, 1.0, 1.0, -1.0]))
    }

    fn each<T>(&mut self, mut value: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..ROWS).map(|_| value(self)).collect()
    }

    fn colors(&mut self) -> Vec<[u8; 4]> {
        self.each(|dice| (dice.rng.u32(..) | pick(dice.rng, &[0, 0xff00_0000])).to_le_bytes())
    }
}

fn rows(kind: BatchKind, dice: &mut Dice) -> Rows {
    let mut rows = Rows::new()
        .xy(&dice.each(|dice| dice.point(200.0)))
        .rotation(&dice.each(|dice| pick(dice.rng, &[0.0, 0.0, 0.7, -2.0])))
        .scale_xy(&dice.each(|dice| if dice.rng.bool() { [1.0; 2] } else { dice.point(3.0) }))
        .tint(&dice.each(|dice| [255, 255, 255, pick(dice.rng, &[255, 255, 90])]))
        .id(&dice.each(|dice| dice.rng.u32(..9)));
    if kind == Heatmaps {
        let cells = dice.each(|dice| [(); 2].map(|()| dice.rng.u32(..40)));
        let mut value = || pick(dice.rng, &[f32::NAN, f32::INFINITY, 0.0, 0.0, 0.0]) + dice.length(9.0);
        let values: Vec<Vec<f32>> =
            cells.iter().map(|[x, y]| (0..x * y).map(|_| value()).collect()).collect();
        return rows.cells(&cells).values(&values).size(&dice.each(|dice| dice.length(9.0)));
    }
    rows = rows.stroke(&dice.colors()).width(&dice.each(|dice| dice.length(9.0)));
    if kind != Bars {
        rows = rows
            .dash_gap(&dice.each(|dice| [dice.length(12.0), dice.length(12.0) * f32::from(dice.rng.bool())]));
    }
    let sizes = dice.each(|dice| dice.point(150.0).map(f32::abs));
    let (radii, ends) = (dice.each(|dice| dice.length(40.0)), dice.each(|dice| dice.point(300.0)));
    let points = dice.each(|dice| (0..dice.rng.usize(..12)).map(|_| dice.point(80.0)).collect::<Vec<_>>());
    match kind {
        Circles => rows.radius(&radii).fill(&dice.colors()),
        Rectangles => rows.size_xy(&sizes).radius(&radii).fill(&dice.colors()),
        Bars => rows
            .size_xy(&sizes)
            .radius(&radii)
            .fill(&dice.colors())
            .value(&dice.each(|dice| dice.length(1.0))),
        Lines => rows.to(&ends),
        Arrows => rows.to(&ends).size(&radii),
        Polylines => rows.points(&points),
        _ => rows.points(&points).fill(&dice.colors()),
    }
}
