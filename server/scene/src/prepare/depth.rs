//! How a layer is ordered, given what it holds.

use glam::DVec2;
use multiplane_proto::Sort;

use super::camera::Projection;
use super::keys::Order;
use super::members::{Member, What};
use super::plan::Context;
use crate::state::{Ground, Layer, Scene};

pub(super) fn order(scene: &Scene, layer: Layer, members: &[Member], world: u32, ground: Ground) -> Order {
    let height = |member: &Member| member.origin(scene, world, ground).map(|origin| origin.y);
    let first_height = members.iter().find_map(height);
    let plain = |member: &Member| match member.what {
        What::Rows(..) => member.parallax.is_none() && height(member) == first_height,
        What::Tiles(_) => false,
        What::Image => true,
    };
    let on_ground = |member: &Member| member.placement(scene).is_some_and(|place| !place.plane);
    match scene.sort(layer, members.iter().any(on_ground)) {
        Sort::Unspecified | Sort::None => Order::Declared,
        Sort::Key => Order::Key,
        Sort::Y if members.iter().all(plain) => Order::Y,
        sort => Order::Depth { by_z: sort == Sort::Depth },
    }
}

/// The point that depths count from. It is near the camera, so that f32 tells apart what is in view, but on a
/// grid of some 65,536 pixels, so that it seldom moves.
pub(super) fn base(projection: &Projection) -> DVec2 {
    const EXPONENT: u64 = 0x7ff << 52;
    let grid = f64::from_bits((65_536.0 / projection.zoom.min_element()).to_bits() & EXPONENT);
    (projection.center / grid).round() * grid
}

/// Whether tiles that reach no higher than the ground can go under everything. They cannot if any tile hangs
/// below its cell, since those in front must cover that part.
pub(super) fn has_floor(Context { stage, .. }: Context, members: &[Member]) -> bool {
    let maps = members.iter().filter(|member| matches!(member.what, What::Tiles(_)));
    maps.filter_map(|member| stage.sheets.get(member.style.sheet))
        .all(|sheet| sheet.tile_reach[0][1].y <= 0.0)
}
