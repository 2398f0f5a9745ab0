//! Sorting a batch's rows once, for as long as their order holds.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::BatchKind;

use super::keys::{Keys, Order, Sorting};
use super::members::{Member, What};
use super::plan::{Context, PlannedRun};
use super::stance::Stance;
use crate::draw::RUN;
use crate::state::pages::read;
use crate::state::{Rule, Settled};

/// With more members than this in a layer, merging them takes longer than sorting.
pub(super) const MOST_MERGED: usize = 8;

/// The member's batch in order, if that is kept. `sorted` gains the keys that were sorted for it.
pub(super) fn settled(
    context: Context,
    run: &PlannedRun,
    member: &Member,
    base: DVec2,
    sorted: &mut u64,
) -> Option<Arc<Settled>> {
    let (Context { scene, transforms, frame, .. }, &What::Rows { batch: id, hung, .. }) =
        (context, &member.what)
    else {
        return None;
    };
    // An emitter's particles depend on its place among its rows.
    let batch = scene
        .batches
        .get(id)
        .filter(|batch| batch.kind != BatchKind::Emitters && member.parallax.is_none())?;
    let (links, order) = (scene.links.get(id), run.sorting.order);
    let anchor = member.origin(context, run.world, run.ground) - base;
    let (number, anchor) = match order {
        _ if batch.place.was_at.gliding_from(&scene.settings.clock).is_some() => return None,
        Order::Declared | Order::Tree => return None,
        Order::Key => (0, DVec2::ZERO),
        Order::Y => (1, DVec2::ZERO),
        Order::Distance => (2, anchor),
        Order::Depth { by_z } => (3 + u8::from(by_z), anchor),
    };
    let (ground, generation) = (
        run.ground.unless(batch.place.plane),
        links.map_or(0, |links| transforms.generation_of(&links.tables)),
    );
    scene.settled(
        (id, member.layer),
        Rule { order: number, ground, anchor, origin: batch.place.origin, generation },
        frame,
        || {
            let sections: Vec<(Range<usize>, bool)> =
                match (links, batch.by_world().filter(|_| !batch.all_worlds)) {
                    (Some(links), _) => {
                        let here = links.sections.iter().filter(|(section, _)| section.layer == member.layer);
                        here.map(|(section, places)| (places.clone(), section.led)).collect()
                    }
                    (None, Some(by_world)) => {
                        by_world.groups.iter().map(|(_, places)| (places.clone(), false)).collect()
                    }
                    (None, None) => vec![(0..batch.rows(), false)],
                };
            let (mut keyed, mut keys, mut buffers) = (Vec::new(), Keys::default(), Default::default());
            let sorting = Sorting { order, ..Sorting::DECLARED };
            for (section, led) in sections.iter().cloned() {
                for places in super::pieces::split(section.clone(), RUN) {
                    let pages = read(
                        batch.kind,
                        &batch.columns,
                        scene.order_of(id, batch),
                        places.clone(),
                        None,
                        &mut buffers,
                    );
                    let slots = links.filter(|_| hung).map(|links| &links.nodes[places.clone()]);
                    let hanging = slots.map(|slots| context.hanging(batch, slots, run.world, led));
                    Stance { pages: &pages, ground, sorting, anchor, hanging }.keys_of_all(
                        places.len(),
                        None,
                        &mut keys,
                    );
                    keyed.extend(places.enumerate().map(|(at, place)| (keys.get(at), place as u32)));
                }
                let first = keyed.len() - section.len();
                keyed[first..].sort_unstable();
            }
            *sorted += keyed.len() as u64;
            (
                sections.into_iter().map(|(places, _)| places).collect(),
                keyed.into_iter().map(|(_, place)| place).collect(),
            )
        },
    )
}
