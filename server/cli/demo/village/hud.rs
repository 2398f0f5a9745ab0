//! What is fixed to the screen: a round minimap, and a panel.

use multiplane_client::{BatchOptions, Effect, Error, LayerCamera, LayerOptions, Mask, Rows, Scene};

use super::folk::{HERO, NAMES};
use super::layer;
use crate::demo::VIEW;

const RADIUS: f32 = 150.0;
const MAP: [f32; 2] = [VIEW.x - RADIUS - 44.0, RADIUS + 44.0];
const INK: [u8; 4] = [12, 14, 32, 248];
const GOLD: [u8; 4] = [232, 192, 120, 255];
const PALE: [u8; 4] = [190, 200, 228, 255];

pub fn hang(scene: &Scene, people: usize) -> Result<(), Error> {
    for layer in [layer::MINIMAP, layer::MINIMAP_MASK, layer::HUD] {
        scene.layer(layer, LayerOptions::new().screen(true)).wait()?;
    }
    minimap(scene)?;
    panel(scene, people)
}

/// It does not show the light layer, so it is as bright as day.
fn minimap(scene: &Scene) -> Result<(), Error> {
    let mask = scene.circles(BatchOptions::new().layer(layer::MINIMAP_MASK)).wait()?;
    mask.set(Rows::new().xy(MAP).radius(RADIUS));
    let viewport = [MAP[0] - RADIUS, MAP[1] - RADIUS, 2.0 * RADIUS, 2.0 * RADIUS].map(f64::from);
    let camera = LayerCamera::new().shows([layer::GROUND, layer::THINGS, layer::MARKERS]).viewport(viewport);
    let camera = camera.parent(HERO).zoom(0.125).background([40, 80, 50, 255]);
    let effect = Effect::new().mask(Mask::layer(layer::MINIMAP_MASK));
    scene.layer_with(layer::MINIMAP, None, Some(effect), Some(camera)).wait()?;

    let (hud, north) = (BatchOptions::new().layer(layer::HUD), [MAP[0], MAP[1] - RADIUS]);
    let rings = scene.circles(hud).wait()?;
    rings.append(Rows::new().xy(MAP).radius(RADIUS + 3.0).fill([0; 4]).stroke(INK).width(14.0));
    rings.append(Rows::new().xy(MAP).radius(RADIUS + 2.0).fill([0; 4]).stroke(GOLD).width(3.0));
    rings.append(Rows::new().xy(north).radius(16.0).fill([12, 14, 32, 255]).stroke(GOLD).width(2.0));
    scene.texts(hud).wait()?.set(Rows::new().xy(north).text("N").size(18.0).fill(GOLD));
    Ok(())
}

fn panel(scene: &Scene, people: usize) -> Result<(), Error> {
    let hud = BatchOptions::new().layer(layer::HUD).origin(36.0, 36.0);
    let from_left = |x, y| Rows::new().xy([x, y]).anchor([0.0, 0.5]);
    let back = from_left(0.0, 92.0).size_xy([380.0, 184.0]).radius(16.0).fill(INK);
    scene.rectangles(hud).wait()?.set(back.stroke([232, 192, 120, 150]).width(2.0));

    let (texts, bars) = (scene.texts(hud).wait()?, scene.bars(hud).wait()?);
    texts.append(from_left(26.0, 42.0).text("Emberwick").size(36.0).fill(GOLD));
    texts.append(from_left(26.0, 80.0).text(format!("☾ 3 a.m. · {people} awake")).size(19.0).fill(PALE));
    let gauges = [
        (format!("♥ {}", NAMES[0]), 0.85, [110, 220, 130, 255]),
        ("✦ Oil".into(), 0.55, [255, 180, 70, 255]),
    ];
    for ((label, value, color), y) in gauges.into_iter().zip([122.0, 152.0]) {
        texts.append(from_left(26.0, y).text(label).size(19.0).fill(PALE));
        let bar = from_left(124.0, y).size_xy([230.0, 14.0]).radius(7.0).back([255, 255, 255, 36]);
        bars.append(bar.value(value).fill(color));
    }
    Ok(())
}
