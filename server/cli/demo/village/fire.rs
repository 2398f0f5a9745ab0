//! The campfire, the fireflies and the moon's glitter. The daemon runs their particles, so a frame sends only the flicker.

use std::f32::consts::FRAC_PI_2;

use glam::vec2;
use multiplane_client::{Batch, BatchOptions, Blend, Colors, Emitter, Error, Rows, Scene, Sheet, Style};

use super::layer;
use super::plan::POND;
use super::scenery::POOL;
use crate::demo::paint::noise;

/// Returns the fire's light.
pub fn kindle(scene: &Scene, puff: &Sheet) -> Result<Batch, Error> {
    let emit = |sheet, emitter, options: BatchOptions, colors: &[u32], rows: Rows| {
        let batch = scene.emitters(sheet, emitter, options).wait()?;
        // They began long ago, so the first frame is like any other.
        batch.set(rows.start(-1000));
        batch.style(Style::new().colors(Colors::gradient(colors.iter().map(|rgba| rgba.to_be_bytes()))))
    };
    let [glow, air] =
        [layer::GLOW, layer::AIR].map(|layer| BatchOptions::new().layer(layer).blend(Blend::Additive));
    // Just in front of the hearth, so that its logs do not hide them.
    let fire = || Rows::new().xy([0.02, 0.02]).z(0.12);

    let upwards = || fire().rotation(-FRAC_PI_2).scale(1.3);

    let flames = Emitter::new().rate(2.6).life(24.0, 56.0).speed(0.7, 2.0).spread(0.5).area(12.0, 32.0);
    let flames = flames.gravity(0.008, -0.075).size(0.45, 0.8).growth(0.2);
    emit(Some(puff), flames, glow, &[0xff701000, 0xff601870, 0xff400c88, 0xe0280880, 0x80100000], upwards())?;
    let sparks = Emitter::new().rate(0.5).life(50.0, 130.0).speed(1.6, 3.8).spread(1.0).area(10.0, 30.0);
    let sparks = sparks.gravity(0.008, -0.008).drag(0.012).size(2.5, 5.5).growth(0.4);
    emit(None, sparks, glow, &[0xfff0b0ff, 0xffa040ff, 0xff501000], upwards())?;

    let fireflies =
        Emitter::new().rate(0.07).life(120.0, 240.0).speed(0.05, 0.3).area(520.0, 260.0).size(0.1, 0.22);
    let meadows = Rows::new().xy(&[[3.0, 7.0], [7.0, 3.0], [-5.5, 4.5], [4.5, -5.5], [-7.5, -5.5]]).z(0.4);
    emit(Some(puff), fireflies, air, &[0xb0ff4000, 0xe0ff80ff, 0xe0ff80ff, 0xb0ff4000], meadows)?;

    let glitter = Emitter::new().rate(1.2).life(40.0, 90.0).area(56.0, 220.0).size(0.06, 0.16);
    let pond = Rows::new().xy((POND - 0.2).to_array()).scale_xy([5.0, 0.6]);
    emit(Some(puff), glitter, air, &[0xc0d8ff00, 0xc0d8ff90, 0xc0d8ff00], pond)?;

    let haze = scene.lights(air).wait()?;
    haze.set(fire().z(0.35).radius(210.0).tint([255, 110, 30, 255]).intensity(0.3));
    let light = scene.lights(BatchOptions::new().layer(layer::LIGHT)).wait()?;
    light.set(fire().radius(520.0).scale_xy(POOL).tint([255, 138, 40, 255]).elevation(0.22));
    Ok(light)
}

pub fn flicker(light: &Batch, tick: u32) {
    light.set(Rows::new().intensity(1.1 + 0.25 * noise(vec2(tick as f32 / 5.0, 0.0), 1e3)));
}
