//! Emitters. Nothing is stored or simulated: each frame works out the particles that are alive at its time.

mod flight;
mod swarm;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use glam::DVec2;
use multiplane_proto::columns::Attribute::*;

use self::flight::{Block, Flight, Nozzle, mix};
use self::swarm::Swarm;
use super::{Figures, Posed, shapes};
use crate::draw::{Quad, Run};
use crate::prepare::keys::Keys;
use crate::prepare::members::{Look, premultiplied};
use crate::prepare::place::{Placer, Source, Workbench};
use crate::prepare::sink::Sink;
use crate::prepare::upright::Axis;
use crate::state::{Sheet, Turn, cover};

/// The default diameter of a disc.
const DISC: f64 = 4.0;
/// Particles that go into the sink at a time. With more, runs would be left emptier.
const CHUNK: usize = 512;

pub(super) fn draw(figures: &Figures, sink: &mut Sink) {
    let Some(emitter) = &figures.style.set.emitter else { return };
    let (projection, shortcuts) = (figures.projection, figures.context.shortcuts);
    let sheet: Option<&Sheet> = figures.context.stage.sheets.of(&figures.batch.place).map(|sheet| &**sheet);
    let flight =
        Flight::new(emitter, if sheet.is_some() { 1.0 } else { DISC }, figures.stance.ground.is_y_up());
    let (mut block, mut axes, mut keys) = (Block::zeroed(), [Axis::ZERO; 2], Keys::default());
    for row in 0..figures.count {
        let (ticks, duration) = timing(figures, row);
        let trains = flight.trains(ticks, duration);
        let Some(posed) = figures.begin(row, sink) else { continue };
        let nozzle = nozzle(figures, row, &posed);
        // Pictures stay upright, and are stretched along whichever axis the row's stretch is turned to.
        let (turn, scale) = match figures.style.set.pixel_size() {
            true => (
                projection.turn.transposed(),
                posed.own.transposed().lengths() * projection.pixel / projection.zoom,
            ),
            false => (Turn::NONE, nozzle.turn.transposed().lengths()),
        };
        let frame = figures.page(Frame).word(row) as usize;
        let radius = sheet.map_or(0.5, |sheet| radius(sheet, frame, flight.frames))
            * flight.size.y
            * flight.growth.max(1.0);
        let most = scale.max_element() * projection.zoom.max_element();
        // A frame's smaller copies reach a few pixels past it, and further along an axis that is less shrunk.
        let margin =
            (radius + 4.0 / (scale.min_element() * projection.zoom.min_element())) * most + projection.pixel;
        let [low, high] = cover(flight.bounds(&nozzle), |corner| posed.at + projection.pixels(corner));
        if shortcuts && (high.cmplt(-margin) | low.cmpgt(projection.size + margin)).any() {
            continue;
        }
        let look =
            Look { tint: Some(posed.blank.tint).filter(|&tint| tint != [u16::MAX; 4]), ..figures.look };
        let frames = [frame, sheet.map_or(0, |sheet| sheet.frames.len() - 1)];
        for train in &trains {
            if !sink.charge(train.count) {
                return;
            }
            for first in (0..train.count).step_by(CHUNK) {
                let (places, colors) =
                    (first..train.count.min(first + CHUNK), figures.style.colors.as_deref());
                let (flight, nozzle, block, id) = (&flight, &nozzle, &mut block, posed.blank.id);
                let mut swarm =
                    Swarm { flight, nozzle, train, places, block, colors, frames, turn, scale, id };
                sink.add(swarm.places.len(), |run| match sheet {
                    Some(sheet) => {
                        let placer = Placer { sheet, look, projection, origin: posed.at, shortcuts };
                        let mut bench = Workbench { axes: &mut axes, run, keys: &mut keys };
                        dispatch!(Level::new(), _simd => placer.place(&mut swarm, &mut bench));
                    }
                    None => {
                        dispatch!(Level::new(), _simd => add_discs(figures, &posed, look, &mut swarm, run))
                    }
                });
            }
        }
    }
}

/// How far from its pivot any of some frames reaches. That is not worth working out for very many.
fn radius(sheet: &Sheet, first: usize, count: u32) -> f64 {
    let reach = |frame: usize| {
        let [from, to] = sheet.frames[frame].corners;
        from.abs().max(to.abs()).element_sum()
    };
    if count > 64 {
        f64::INFINITY
    } else {
        (first..sheet.frames.len()).take(count as usize).map(reach).fold(0.0, f64::max)
    }
}

/// The ticks since a row started, or its world did if that was later, and from then until it stops.
fn timing(figures: &Figures, row: usize) -> (f64, f64) {
    let (scene, world) = (figures.context.scene, figures.world);
    let [start, stop] = [Start, Stop].map(|attribute| figures.page(attribute).wide(row) as i64);
    let start = if scene.was_reset(world) { start.max(scene.world_start(world) as i64) } else { start };
    (scene.settings.clock.since(start as u64), stop.saturating_sub(start) as f64)
}

fn nozzle(figures: &Figures, row: usize, posed: &Posed) -> Nozzle {
    let parent = figures.stance.hanging.as_ref().map_or(Turn::NONE, |hanging| hanging.parent(row).turn);
    let seed = match u64::from(figures.page(Id).word(row)) << 32 | u64::from(figures.page(Seed).word(row)) {
        0 => !((figures.first + row) as u64),
        given => given,
    };
    let velocity = parent.of(figures.stance.ground.plane(figures.pair(Velocity, row)));
    Nozzle { seed: mix(seed), turn: parent.after(posed.own), velocity }
}

#[inline(always)]
fn add_discs(figures: &Figures, posed: &Posed, look: Look, swarm: &mut Swarm, run: &mut Run) {
    let projection = figures.projection;
    let axes = projection.axes(swarm.turn.scaled(swarm.scale));
    while !swarm.places.is_empty() {
        for at in 0..swarm.advance() {
            let (place, tint) = (DVec2::new(swarm.block.x[at], swarm.block.y[at]), swarm.tint(at));
            if !place.x.is_nan() && tint >> 24 != 0 {
                let blank = Quad { tint: look.tinted(premultiplied(tint.to_le_bytes())), ..posed.blank };
                shapes::disc(
                    blank,
                    posed.at + projection.pixels(place),
                    axes,
                    swarm.block.size[at] / 2.0,
                    projection.size,
                    run,
                );
            }
        }
    }
}
