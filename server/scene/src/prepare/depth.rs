//! How a layer is ordered, given what it holds.

use glam::DVec2;
use multiplane_proto::Sort;

use super::keys::{Order, Sorting};
use super::members::{Member, What};
use super::plan::{Context, PlannedRun};
use crate::state::Layer;

pub(super) fn sorting(
    context @ Context { scene, .. }: Context,
    layer: Layer,
    members: &[Member],
    run: &PlannedRun,
) -> Sorting {
    let height = |member: &Member| member.origin(context, run.world, run.ground).y;
    let first = members.iter().find(|member| matches!(member.what, What::Rows { .. }));
    let is_level = |member: &Member| {
        first.is_some_and(|first| std::ptr::eq(first, member) || height(first) == height(member))
    };
    let plain = |member: &Member| match member.what {
        What::Rows { hung, .. } => !hung && member.parallax.is_none() && is_level(member),
        What::Tiles(_) | What::Scope => false,
        What::Image => !member.led,
    };
    let on_ground = |member: &Member| {
        member.placement(scene).map_or(matches!(member.what, What::Scope), |place| !place.plane)
    };
    let ranked = members.array_windows().any(|[a, b]| a.ranks[1] > b.ranks[0]);
    let order = match scene.sort(layer, members.iter().any(on_ground)) {
        Sort::Unspecified | Sort::None if ranked => {
            return Sorting { order: Order::Tree, ranked: false, merged: true };
        }
        Sort::Unspecified | Sort::None | Sort::Any => return Sorting::DECLARED,
        Sort::Key => Order::Key,
        Sort::Distance => Order::Distance,
        Sort::Y if members.iter().all(plain) => Order::Y,
        sort => Order::Depth { by_z: sort == Sort::Depth },
    };
    Sorting { order, ranked, merged: false }
}

/// The point that distances or depths count from. For depths it is near the camera, so that f32 tells apart what
/// is in view, but on a grid of some 65,536 pixels, so that it seldom moves.
pub(super) fn base(layer: &Layer, order: Order, PlannedRun { projection, ground, .. }: &PlannedRun) -> DVec2 {
    const EXPONENT: u64 = 0x7ff << 52;
    if order == Order::Distance {
        return layer.focus.map_or(projection.center, |focus| ground.plane(focus));
    }
    let grid = f64::from_bits((65_536.0 / projection.zoom.min_element()).to_bits() & EXPONENT);
    (projection.center / grid).round() * grid
}

/// Whether tiles that reach no higher than the ground can go under everything. They cannot if any tile hangs
/// below its cell, since those in front must cover that part.
pub(super) fn has_floor(Context { stage, .. }: Context, members: &[Member]) -> bool {
    let maps = members.iter().filter(|member| matches!(member.what, What::Tiles(_)));
    maps.filter_map(|member| stage.sheets.get(member.look.sheet?))
        .all(|sheet| sheet.tile_reach[0][1].y <= 0.0)
}
