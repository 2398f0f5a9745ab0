//! The villagers. Each is a node, from which hang a body, a shadow, a name, a health bar, a dot on the minimap
//! and perhaps a light.

use fastrand::Rng;
use glam::{IVec2, Vec2, vec2};
use multiplane_client::{
    Batch, BatchKind, BatchOptions, Cap, Clip, Colors, Error, Flip, Play, Rows, Scene, Server, Style,
};

use super::scenery::POOL;
use super::{art, layer};
use crate::demo::models::people::{LOOKS, STRIDES};

/// The node of the first villager, whom the minimap follows.
pub const HERO: u32 = 1;
pub const NAMES: [&str; 24] = [
    "Wren", "Tobias", "Maren", "Oskar", "Zoë", "Bram", "Ilse", "Kofi", "Søren", "Ada", "Emeric", "Noor",
    "Pia", "Rowan", "Hana", "Léon", "Edda", "Milo", "Freya", "Anselm", "Yara", "Dunstan", "Inès", "Jory",
];
/// The other two ways are these in a mirror.
const WAYS: [IVec2; 2] = [IVec2::X, IVec2::NEG_Y];
/// A quarter of the walkers' round: in along a road, past the fire, and out along the next road.
const ROUTE: [Vec2; 6] = [
    vec2(8.0, 0.33),
    vec2(1.75, 0.33),
    vec2(1.75, 1.75),
    vec2(0.33, 1.75),
    vec2(0.33, 8.0),
    vec2(-0.33, 8.0),
];
/// The length of that.
const QUARTER: f32 = 16.0;
/// In a tick.
const PACE: f32 = 0.0055;
/// Where some stand round the fire, and the way that each faces.
const SEATS: [(Vec2, IVec2); 4] = [
    (vec2(-1.15, -0.3), IVec2::X),
    (vec2(-0.3, -1.15), IVec2::Y),
    (vec2(-0.55, 0.9), IVec2::NEG_Y),
    (vec2(0.9, -0.55), IVec2::NEG_X),
];

/// The first look is left out, since it has a balloon.
fn look(row: usize) -> usize {
    1 + row % (LOOKS.len() - 1)
}

fn seat(row: usize) -> Option<(Vec2, IVec2)> {
    SEATS.get(row.checked_sub(1)?).copied()
}

/// Where a walker is, and its way, this far into the round.
fn en_route(walked: f32) -> (Vec2, IVec2) {
    let turn = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][(walked / QUARTER) as usize % 4];
    let (mut left, mut at, mut way) = (walked % QUARTER, ROUTE[0], Vec2::ZERO);
    for corner in &ROUTE[1..] {
        if left >= 0.0 {
            let length;
            (way, length) = (corner - at).normalize_and_length();
            (at, left) = (at + way * left.min(length), left - length);
        }
    }
    (turn.rotate(at), turn.rotate(way).round().as_ivec2())
}

/// Lights cast no shadows, so this is a line that points away from the fire, and is longest near it.
fn shadow(at: Vec2) -> Vec2 {
    let (away, distance) = at.normalize_and_length();
    away * (1.0 - 0.16 * distance).max(0.1)
}

pub struct Folk {
    nodes: Batch,
    bodies: [Batch; 2],
    shadows: Batch,
    /// How far into the round each begins.
    starts: Vec<f32>,
    /// Their clips began at different ticks, or they would march in step.
    ticks: Vec<i64>,
}

impl Folk {
    pub fn new(server: &Server, scene: &Scene, count: usize) -> Result<Folk, Error> {
        let mut rng = Rng::with_seed(4);
        let ids: Vec<u32> = (HERO..).take(count).collect();
        let each = || Rows::new().count(count as u32).parent(&ids);
        let part = |kind, layer, style, rows| {
            let batch = scene.batch(kind, None, BatchOptions::new().layer(layer), style).wait()?;
            batch.set(rows);
            Ok::<_, Error>(batch)
        };
        let nodes = scene.nodes(BatchOptions::new()).wait()?;
        nodes.set(Rows::new().id(&ids));

        let bodies = bodies(server, scene)?;
        let ticks: Vec<_> = ids.iter().map(|_| rng.i64(-48..=0)).collect();
        bodies.iter().for_each(|batch| batch.set(each()));
        let shadows = each().stroke([8, 6, 24, 255]).width(0.2);
        let shadows = part(BatchKind::Lines, layer::SHADOWS, Style::new().cap(Cap::Round), shadows)?;

        let names: Vec<_> = NAMES.into_iter().cycle().take(count).collect();
        let names =
            each().text(&names).z(0.95).size(19.0).fill([255, 246, 228, 255]).stroke([16, 12, 28, 220]);
        part(BatchKind::Texts, layer::LABELS, Style::new(), names.width(2.0))?;
        let health: Vec<_> = ids
            .iter()
            .map(|&id| if id == HERO { 0.85 } else { 1.0 - 0.85 * rng.f32() * rng.f32() })
            .collect();
        let colors = Colors::gradient([[255, 60, 60, 255], [255, 200, 60, 255], [90, 230, 120, 255]]);
        let bars = each().value(&health).z(0.79).size_xy([44.0, 7.0]).radius(3.5).stroke([16, 12, 28, 220]);
        part(BatchKind::Bars, layer::LABELS, Style::new().colors(colors), bars.width(1.5))?;

        let dots = Style::new().pixel_size(true).pixel_stroke(true);
        let dots = part(
            BatchKind::Circles,
            layer::MARKERS,
            dots,
            each().radius(3.0).fill([255, 224, 130, 255]).width(1.0),
        )?;
        dots.append(
            Rows::new().parent(HERO).radius(6.0).fill([90, 220, 255, 255]).stroke([255; 4]).width(2.0),
        );
        let bearers: Vec<_> =
            (0..count).filter(|&row| art::has_lantern(look(row))).map(|row| ids[row]).collect();
        let lanterns =
            Rows::new().parent(&bearers).xy([0.12, 0.12]).scale_xy(POOL).radius(130.0).elevation(0.4);
        part(BatchKind::Lights, layer::LIGHT, Style::new(), lanterns.tint([255, 170, 70, 150]))?;

        let gap = 4.0 * QUARTER / count.saturating_sub(SEATS.len()).max(1) as f32;
        // The golden ratio makes the gaps uneven, but none of them small.
        let place = |row: usize| row.saturating_sub(SEATS.len()) as f32 + 0.4 * (0.618 * row as f32).fract();
        let starts = (0..count).map(|row| 5.1 + gap * place(row)).collect();
        Ok(Folk { nodes, bodies, shadows, starts, ticks })
    }

    pub fn walk(&self, tick: u32) {
        let columns = self.starts.iter().enumerate().map(|(row, start)| {
            let (at, way) = seat(row).unwrap_or_else(|| en_route(start + PACE * tick as f32));
            let walk = (look(row) - 1) * WAYS.len() + usize::from(way.element_sum() < 0);
            let clip = if seat(row).is_some() { -1 } else { walk as i32 };
            let at_rest = (walk * STRIDES.len() + STRIDES.len() / 2) as u32;
            let flip = if WAYS.contains(&way) { Flip::None } else { Flip::Horizontal };
            (at.to_array(), shadow(at).to_array(), clip, at_rest, flip)
        });
        let (xy, to, clip, frame, flip): (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) = columns.collect();
        self.nodes.set(Rows::new().xy(&xy));
        self.shadows.set(Rows::new().to(&to));
        let poses = Rows::new().clip(&clip).start(&self.ticks).frame(&frame).flip(&flip);
        self.bodies.iter().for_each(|batch| batch.set(poses.clone()));
    }
}

/// With a clip for each look and way.
fn bodies(server: &Server, scene: &Scene) -> Result<[Batch; 2], Error> {
    let walks = (1..LOOKS.len()).flat_map(|look| WAYS.map(|way| (look, way)));
    let poses: Vec<_> = walks.flat_map(|(look, way)| STRIDES.map(|stride| (look, way, stride))).collect();
    let clip = |first| Clip::new("", (first..).take(STRIDES.len())).ticks([6.0]).play(Play::PingPong);
    let clips: Vec<_> = (0..poses.len() as u32).step_by(STRIDES.len()).map(clip).collect();
    art::batches(
        (server, scene),
        &poses,
        |&(look, way, stride)| (art::villager(look, way, stride), false),
        &clips,
    )
}
