//! The compositors against a plain floating-point painter.

use fastrand::Rng;
use image::RgbaImage;
use multiplane_client::*;

use crate::support::art::{self, CLEAR};
use crate::support::painter::{Rounding, Sprite, paint};
use crate::support::studio::{Studio, on_both};

const SIZE: [u32; 2] = [40, 36];

/// A soft blob. It fades to nothing at its border, so no pixel hangs on which side of an edge it is.
fn blob() -> RgbaImage {
    art::paint(32, 32, |x, y| {
        let radius = (x as f32 - 15.5).hypot(y as f32 - 15.5);
        [120 + 4 * x as u8, 250 - 5 * y as u8, 180, ((15.0 - radius) * 40.0).clamp(0.0, 255.0) as u8]
    })
}

fn pile(seed: u64, count: usize, alphas: [u8; 2], blends: &[Blend]) -> Vec<Sprite> {
    let mut rng = Rng::with_seed(seed);
    let sprite = |_| Sprite {
        xy: [10.0 + 20.0 * rng.f32(), 8.0 + 20.0 * rng.f32()],
        rotation: 7.0 * rng.f32(),
        scale: [1.0 + rng.f32(), 1.0 + rng.f32()],
        tint: [rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(alphas[0]..=alphas[1])],
        blend: blends[rng.usize(..blends.len())],
    };
    (0..count).map(sprite).collect()
}

/// Returns premultiplied levels. The blends interleave through a layer that is sorted by key.
fn draw(studio: &Studio, background: [u8; 4], sprites: &[Sprite]) -> Vec<f64> {
    let sheet = studio.sheet(art::sheet(&blob()).filter(Filter::Linear));
    let batches = [Blend::Normal, Blend::Additive, Blend::Multiply, Blend::Screen].map(|blend| {
        let batch = studio.batch(&sheet, BatchOptions::new().blend(blend).sort(Sort::Key));
        for (order, sprite) in sprites.iter().enumerate().filter(|(_, sprite)| sprite.blend == blend) {
            let rows = Rows::new().xy(sprite.xy).rotation(sprite.rotation).scale_xy(sprite.scale);
            batch.append(rows.tint(sprite.tint).key(order as f32));
        }
        batch
    });
    let shot = studio.shot(&studio.view_on(SIZE[0], SIZE[1], background));
    batches.iter().for_each(|batch| batch.free().wait().unwrap());
    let premultiplied = |[r, g, b, a]: [f64; 4]| [r * a / 255.0, g * a / 255.0, b * a / 255.0, a];
    shot.0.pixels().flat_map(|pixel| premultiplied(pixel.0.map(f64::from))).collect()
}

fn worst(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn deep_translucent_piles_are_within_one_level() {
    use Blend::*;
    let piles: [(usize, [u8; 2], &[Blend]); 9] = [
        (500, [1, 2], &[Multiply]),
        (500, [1, 2], &[Screen]),
        (500, [26, 128], &[Normal, Additive]),
        (500, [5, 5], &[Normal]),
        (500, [1, 2], &[Normal]),
        (300, [1, 4], &[Additive]),
        (500, [2, 12], &[Normal, Normal, Normal, Additive]),
        (500, [3, 60], &[Normal, Additive, Multiply, Screen]),
        (200, [200, 255], &[Normal, Multiply, Screen]),
    ];
    for ((count, alphas, blends), seed) in piles.into_iter().zip(0..) {
        let (sprites, background) = (pile(seed, count, alphas, blends), [30, 60, 90, 255]);
        let [exact, stored, stepwise] = [Rounding::Never, Rounding::Texels, Rounding::EveryDraw]
            .map(|rounding| paint(SIZE, background, &blob(), &sprites, rounding));
        on_both(|studio| {
            let ours = draw(studio, background, &sprites);
            assert!(worst(&ours, &exact) <= worst(&stepwise, &exact), "pile {seed} is worse than 8 bits");
            assert!(worst(&ours, &stored) < 1.0, "pile {seed} is off by {}", worst(&ours, &stored));
        });
    }
}

#[test]
fn every_blend_is_right_on_a_transparent_background() {
    for (blend, seed) in [Blend::Normal, Blend::Additive, Blend::Multiply, Blend::Screen].into_iter().zip(0..)
    {
        let sprites = pile(seed, 6, [40, 160], &[blend]);
        let expected = paint(SIZE, CLEAR, &blob(), &sprites, Rounding::Texels);
        // Straight alpha rounds twice, the colour and the alpha, by up to half a level each.
        on_both(|studio| assert!(worst(&draw(studio, CLEAR, &sprites), &expected) < 1.25, "{blend:?}"));
    }
}
