//! Picks. Each camera that is picked in gets a small pass of its own, whose quads are those of the whole picture cut
//! to what is asked for, so a pick cannot disagree with the id image. Their ids are their places in the order.

use glam::IVec2;
use multiplane_proto::{Error, Format, Pick, limits};

use super::order::Sorter;
use super::pane::Pane;
use super::plan::Plan;
use super::shots::SHOT;
use super::sink::Filled;
use super::target::{Target, Viewer};
use crate::draw::{DrawList, Pass, Probe, SCRATCH, middle};
use crate::state::Scene;

/// Adds their passes, and a target for each.
pub(super) fn lay_out(
    scene: &Scene,
    picks: &[Pick],
    targets: &mut Vec<Target>,
    list: &mut DrawList,
) -> Result<(), Error> {
    let (mut passes, mut pixels) = (foldhash::HashMap::default(), 0);
    for (at, pick) in picks.iter().enumerate() {
        let view = scene
            .views
            .get(pick.view)
            .ok_or_else(|| Error::unknown("picks.view", "view", pick.view).at_row(at))?;
        let camera = view.camera("picks.camera", pick.camera).map_err(|error| error.at_row(at))?;
        let axis = |axis: usize, from: i32, length: Option<u32>| {
            let end = |at: i64| at.clamp(0, view.size[axis].into()) as usize;
            end(from.into())..end(i64::from(from) + i64::from(length.unwrap_or(1)))
        };
        let wanted = [axis(0, pick.x, pick.width), axis(1, pick.y, pick.height)];
        if wanted.iter().any(|range| range.is_empty()) {
            list.probes.push(None);
            continue;
        }
        let sizes = [0, 1].map(|axis| [view.size[axis] as usize, view.drawn_size()[axis] as usize]);
        let drawn = |x, y| IVec2::new(middle(x, sizes[0]) as i32, middle(y, sizes[1]) as i32);
        let pane = Pane {
            low: drawn(wanted[0].start, wanted[1].start),
            high: drawn(wanted[0].end - 1, wanted[1].end - 1) + 1,
        };
        let pass = *passes.entry((pick.view, pick.camera)).or_insert_with(|| {
            let (_, lens) = scene.lens(view, pick.camera as usize);
            let viewer = Viewer { view: pick.view, camera: pick.camera, layer: None, picks: true };
            targets.push(Target { window: pane, ..Target::of_view(viewer, camera.world, lens, true) });
            targets.len() - 1
        });
        targets[pass].window = targets[pass].window.joined(pane);
        pixels += (wanted[0].len() * wanted[1].len()) as u64;
        list.probes.push(Some(Probe { pass, corner: [0; 2], wanted, sizes }));
    }
    for probe in list.probes.iter_mut().flatten() {
        probe.corner = targets[probe.pass].window.low.to_array().map(|side| side as usize);
    }
    for target in &targets[list.passes.len()..] {
        let [width, height] = target.window.size().to_array().map(|side| side as usize);
        let first_bin = list.passes.last().map_or(0, |last| last.first_bin + last.bin_count());
        let (ids, offset) = (Some(list.bytes), list.bytes + 4 * width * height);
        list.passes.push(Pass {
            width,
            height,
            background: [0; 4],
            format: Format::Gray,
            first_bin,
            channels_first: false,
            offset,
            ids,
            depth: None,
        });
        list.bytes = offset + width * height;
        pixels += (width * height) as u64;
    }
    Error::check_limit("picks", "cameras in a frame", targets.len() as u64, limits::OBJECTS)?;
    Error::check_limit("picks", "pixels in a frame", pixels, limits::FRAME_PIXELS)
}

/// Gives each quad that a pick may find its place in the order, from 1, in place of its id.
pub(super) fn number(plan: &Plan, sorter: &Sorter, filled: &[Filled], list: &mut DrawList) {
    list.ids_by_place.clear();
    if list.probes.is_empty() {
        return;
    }
    let mut numbered = vec![false; plan.targets.len()];
    let mut waiting: Vec<_> = (list.pictures.len()..list.passes.len())
        .map(|pass| sorter.whole(plan, filled, pass).into_iter())
        .collect();
    while let Some(entries) = waiting.last_mut() {
        let Some(entry) = entries.next() else {
            waiting.pop();
            continue;
        };
        let quad = &mut list.runs[entry.run()].quads[entry.quad()];
        if quad.texture != SCRATCH {
            list.ids_by_place.push(quad.id);
            quad.id = list.ids_by_place.len() as u32;
        } else if quad.id & SHOT != 0 {
            number_instances((quad.id & !SHOT) as usize, list);
        } else if quad.id != 0 && !std::mem::replace(&mut numbered[quad.id as usize], true) {
            waiting.push(sorter.whole(plan, filled, quad.id as usize).into_iter());
        }
    }
}

/// The same for the instances of a shot, from the furthest to the nearest.
fn number_instances(shot: usize, DrawList { shots, ids_by_place, .. }: &mut DrawList) {
    let draws = &shots.draws[shots.all[shot].draws.clone()];
    let mut order: Vec<_> =
        draws.iter().flat_map(|draw| draw.instances.clone()).map(|at| at as usize).collect();
    order.sort_by(|&a, &b| shots.instances[a].rows[2][3].total_cmp(&shots.instances[b].rows[2][3]));
    for at in order {
        ids_by_place.push(shots.instances[at].id);
        shots.instances[at].id = ids_by_place.len() as u32;
    }
}
