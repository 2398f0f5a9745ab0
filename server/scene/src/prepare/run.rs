//! Turning each piece of a run into quads.

use fearless_simd::{Level, dispatch};

use super::bins::Bins;
use super::place::{Placer, Workbench};
use super::plan::{Context, Part, Plan, PlannedRun};
use super::spans::Sight;
use super::sprites::Sprites;
use super::tiles::Tiles;
use super::upright::Axis;
use super::walls::Lookout;
use super::{backdrop, rows};
use crate::draw::{RUN, Run};

pub(super) fn fill(
    context: Context,
    plan: &Plan,
    planned: &PlannedRun,
    axes: &mut [Axis; 2],
    run: &mut Run,
    Bins { keys, gathered, .. }: &mut Bins,
) {
    let Context { stage, scene, shortcuts } = context;
    run.quads.clear();
    run.shapes.clear();
    if run.quads.capacity() < planned.rows {
        // The cells in view change a little with every move of the camera.
        run.quads.reserve_exact((planned.rows * 3 / 2).next_power_of_two().min(RUN));
    }
    keys.clear(planned.order, run.quads.capacity());
    let (level, mut bench) = (Level::new(), Workbench { axes, run, keys });
    let mut lookout = None;
    if !planned.walls.is_empty() {
        lookout = Some(Lookout::new(context, &plan.walls[planned.walls.clone()], planned.has_floor));
    }
    for piece in &plan.pieces[planned.pieces.clone()] {
        let Some(sheet) = stage.sheets.get(piece.style.sheet) else { continue };
        let placer = Placer {
            sheet,
            style: piece.style,
            projection: &planned.projection,
            origin: piece.origin,
            shortcuts,
        };
        match &piece.part {
            Part::Rows(id, places) => {
                let Some(batch) = scene.batches.get(*id) else { continue };
                let was = scene.gliding_from(&batch.place.was_at, planned.world);
                let gliding = was.map(|(_, slot)| (slot, scene.settings.clock.fraction));
                let pages = rows::read(batch, places.clone(), gliding, gathered);
                let ground = planned.ground.unless(batch.place.plane);
                let world_start = scene.was_reset(planned.world).then(|| scene.world_start(planned.world));
                let (clock, order, anchor) = (&scene.settings.clock, planned.order, piece.anchor);
                let mut sprites = Sprites {
                    pages: &pages,
                    rows: 0..places.len(),
                    first: 0,
                    sheet,
                    ground,
                    clock,
                    world_start,
                    order,
                    anchor,
                    lookout: lookout.as_mut(),
                };
                dispatch!(level, _simd => placer.place(&mut sprites, &mut bench));
            }
            Part::Tiles(id, spans) => {
                let Some(sight) = Sight::new(context, *id, planned) else { continue };
                let mut tiles =
                    Tiles::new(&sight, &plan.spans, spans.clone(), scene, planned, piece.anchor.y);
                let placer = Placer { projection: &sight.projection, ..placer };
                dispatch!(level, _simd => placer.place(&mut tiles, &mut bench));
            }
            Part::Image(id) => {
                let Some(parallax) = scene.parallaxes.get(*id) else { continue };
                let y_up = planned.ground.unless(parallax.set.plane).is_y_up();
                if backdrop::add(&placer, parallax, scene.uv(parallax, planned.world), y_up, bench.run)
                    .is_some()
                {
                    bench.keys.push_backdrop(planned.order);
                }
            }
        }
    }
}
