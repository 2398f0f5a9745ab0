//! A village at night. Each villager is a node, whose parts are drawn in different layers, so a frame sends
//! little more than where the nodes are.

mod art;
mod fire;
mod folk;
mod hud;
mod plan;
mod scenery;

use glam::{Vec2, vec2};
use multiplane_client::{
    Blend, Camera, Effect, Error, LayerCamera, LayerOptions, SceneOptions, Server, Sort, View, ViewOptions,
};

use self::folk::Folk;
use super::models::{TILE, Z_HEIGHT};
use super::{Show, VIEW};

/// How many times as large as the town's its cells are.
const SCALE: f32 = 2.75;
/// The ground in the middle of the view.
const CENTER: Vec2 = vec2(-1.0, -1.0);
const MOONLIGHT: [u8; 3] = [50, 64, 120];

/// The layers, from the bottom up.
mod layer {
    pub const GROUND: i32 = 0;
    pub const SHADOWS: i32 = 1;
    pub const THINGS: i32 = 2;
    /// Lights all that is below.
    pub const LIGHT: i32 = 3;
    /// What shines by itself, among black copies of all that can hide it. It is added to the picture.
    pub const GLOW: i32 = 4;
    /// Shows `GLOW` again, blurred.
    pub const BLOOM: i32 = 5;
    /// Haze and fireflies.
    pub const AIR: i32 = 6;
    pub const LABELS: i32 = 7;
    /// Only the minimap shows it.
    pub const MARKERS: i32 = 8;
    pub const MINIMAP: i32 = 9;
    pub const MINIMAP_MASK: i32 = 10;
    pub const HUD: i32 = 11;
}

pub fn open(server: &Server, people: usize) -> Result<(View, Show), Error> {
    let (tile, center) = ((TILE * SCALE).as_dvec2(), CENTER.as_dvec2());
    let axes = SceneOptions::new().isometric(tile.x, tile.y).z_height((Z_HEIGHT * SCALE).into());
    let scene = server.scene_with(axes).wait()?;

    scene.sort_layer(layer::GROUND, Sort::None).wait()?;
    scene.layer_effect(layer::SHADOWS, Effect::new().blur(2.5).opacity(0.55)).wait()?;
    scene.layer_effect(layer::LIGHT, Effect::new().ambient(MOONLIGHT)).wait()?;
    scene.layer_effect(layer::GLOW, Effect::new().blend(Blend::Screen)).wait()?;
    let whole = [0.0, 0.0, VIEW.x, VIEW.y].map(f64::from);
    let again = LayerCamera::new().shows([layer::GLOW]).viewport(whole).center(center.to_array());
    let bloom = Effect::new().blur(14.0).blend(Blend::Screen);
    scene
        .layer_with(layer::BLOOM, Some(LayerOptions::new().screen(true)), Some(bloom), Some(again))
        .wait()?;

    let puff = server.sheet(art::puff()).wait()?;
    scenery::build(server, &scene)?;
    let fire = fire::kindle(&scene, &puff)?;
    let folk = Folk::new(server, &scene, people)?;
    hud::hang(&scene, people)?;

    let options = ViewOptions::new().size(VIEW.x as u32, VIEW.y as u32).layers_except([layer::MARKERS]);
    let view = scene.view(options).wait()?;
    view.camera(Camera::new().center(center.x, center.y));
    let show = move |tick| {
        folk.walk(tick);
        fire::flicker(&fire, tick);
    };
    Ok((view, Box::new(show)))
}
