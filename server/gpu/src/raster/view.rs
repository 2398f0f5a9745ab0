//! What a step's shaders are told.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use multiplane_scene::DrawList;
use multiplane_scene::draw::{Cascade, Shot};

use super::grid::Grid;
use super::steps::{Pass, Rectangle, Step, TILE};

/// From one to the next in their buffer. It is a multiple of what any adapter needs.
pub(super) const VIEW_BYTES: usize = 512;

/// `bindings.wgsl` says what each field is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct View {
    projection: Mat4,
    up: Vec3,
    exposure: f32,
    ground: Vec3,
    no_id: u32,
    sky: Vec3,
    first_link: u32,
    to_sun: Vec3,
    last_cell: u32,
    sun_color: Vec3,
    tile_and_bits: [u8; 4],
    depth_shift: f32,
    first_key: i32,
    suns: [u32; 2],
    /// The three rows of each, and then its `far` and its `texel`.
    cascades: [[Vec4; 4]; 4],
    padding: [u32; 24],
}

const _: () = assert!(size_of::<View>() == VIEW_BYTES);

impl View {
    pub fn new(list: &DrawList, step: &Step, grid: &Grid) -> View {
        let shot = &list.shots.all[step.shot];
        let cascades = &list.shots.cascades[shot.cascades.clone()];
        let (sun, tile) = (list.shots.suns[shot.suns.clone()].first(), step.tile.corner / TILE);
        let half = shot.shadow_size as f32 / 2.0;
        let pack = |cascade: &Cascade| {
            let row = |number| cascade.projection.row(number);
            // Infinity cannot be interpolated.
            let rest = Vec4::new(cascade.far.min(1e30), cascade.texel, 0.0, 0.0);
            [(row(3) + row(0)) * half, (row(3) - row(1)) * half, row(2), rest]
        };
        View {
            projection: match step.pass {
                Pass::Cast(layer) => cascades[layer].projection,
                Pass::Colors => cropped(shot, step.tile, Vec2::ZERO),
                Pass::Ids => cropped(shot, step.tile, shot.id_shift),
            },
            up: shot.up,
            exposure: shot.exposure,
            ground: shot.ambient[1],
            no_id: list.jobs.no_id,
            sky: shot.ambient[0],
            first_link: grid.first_link,
            to_sun: sun.map_or(Vec3::Z, |sun| -sun.direction),
            last_cell: grid.last[0] | grid.last[1] << 12 | grid.last[2] << 24,
            sun_color: sun.map_or(Vec3::ZERO, |sun| sun.color),
            tile_and_bits: [tile.x, tile.y, grid.pixel_bits, grid.depth_bits].map(|byte| byte as u8),
            depth_shift: grid.depth_shift,
            first_key: grid.first_key,
            suns: grid.suns,
            cascades: std::array::from_fn(|layer| cascades.get(layer).map(pack).unwrap_or_default()),
            padding: [0; 24],
        }
    }
}

/// The projection that a tile of the picture fills, once that is moved by some pixels.
fn cropped(shot: &Shot, tile: Rectangle, moved: Vec2) -> Mat4 {
    let (whole, size) = (UVec2::from(shot.size).as_vec2(), tile.size.as_vec2());
    let shift = (whole - size - 2.0 * (tile.corner.as_vec2() - moved)) / size * Vec2::new(1.0, -1.0);
    Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale((whole / size).extend(1.0)) * shot.projection
}
