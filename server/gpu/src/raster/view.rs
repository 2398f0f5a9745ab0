//! What a step's shaders are told.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use multiplane_scene::DrawList;
use multiplane_scene::draw::{Rows, Shot};

use super::clusters::Grid;
use super::steps::{Pass, Rectangle, Step};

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
    perspective: f32,
    sky: Vec3,
    no_id: u32,
    to_sun: Vec3,
    shadow_size: f32,
    sun_color: Vec3,
    shadow_far: f32,
    grid: Grid,
    corner: UVec2,
    gap: [u32; 2],
    fars: Vec4,
    texels: Vec4,
    cascades: [Rows; 4],
    padding: [u32; 20],
}

const _: () = assert!(size_of::<View>() == VIEW_BYTES);

impl View {
    pub fn new(list: &DrawList, step: &Step, grid: &Grid) -> View {
        let shot = &list.shots.all[step.shot];
        let cascades = &list.shots.cascades[shot.cascades.clone()];
        let sun = list.shots.suns[shot.suns.clone()].first();
        let mut view = View {
            projection: match step.pass {
                Pass::Cast(layer) => cascades[layer].projection,
                Pass::Colors | Pass::Ids => cropped(shot, step.tile),
            },
            up: shot.up,
            exposure: shot.exposure,
            ground: shot.ambient[1],
            perspective: f32::from(!shot.orthographic),
            sky: shot.ambient[0],
            no_id: list.jobs.no_id,
            to_sun: sun.map_or(Vec3::Z, |sun| -sun.direction),
            shadow_size: shot.shadow_size as f32,
            sun_color: sun.map_or(Vec3::ZERO, |sun| sun.color),
            shadow_far: cascades.last().map_or(0.0, |last| last.far),
            grid: *grid,
            corner: step.tile.corner,
            fars: Vec4::MAX,
            ..View::zeroed()
        };
        let half = view.shadow_size / 2.0;
        for (layer, cascade) in cascades.iter().enumerate() {
            let row = |number| cascade.projection.row(number);
            view.cascades[layer] =
                [(row(3) + row(0)) * half, (row(3) - row(1)) * half, row(2)].map(Vec4::into);
            view.texels[layer] = cascade.texel;
            if layer + 1 < cascades.len() {
                view.fars[layer] = cascade.far;
            }
        }
        view
    }
}

/// The projection that a tile of the picture fills.
fn cropped(shot: &Shot, tile: Rectangle) -> Mat4 {
    let (whole, size) = (UVec2::from(shot.size).as_vec2(), tile.size.as_vec2());
    let shift = (whole - size - 2.0 * tile.corner.as_vec2()) / size * Vec2::new(1.0, -1.0);
    Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale((whole / size).extend(1.0)) * shot.projection
}
