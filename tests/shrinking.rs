//! Drawing small: the smaller copies of linear sheets, and supersampled views.

use multiplane_client::*;

use crate::support::art::{self, *};
use crate::support::studio::{Shot, on_both};

fn checkers(side: u32) -> image::RgbaImage {
    paint(side, side, |x, y| if (x + y) % 2 == 0 { WHITE } else { BLACK })
}

#[test]
fn fine_detail_becomes_an_even_grey() {
    on_both(|studio| {
        let sprite = studio.sprites(art::sheet(&checkers(512)).filter(Filter::Linear));
        let view = studio.view((16, 16));
        for (step, scale) in [[0.6, 0.6], [0.3, 0.3], [0.05, 0.05], [1.0, 0.1]].into_iter().enumerate() {
            sprite.set(Rows::new().xy(&[[8.3, 8.1]]).scale_xy(scale).rotation(step as f32 * 0.7));
            studio.shot(&view).assert_each(|_, _| [128, 128, 128, 255]);
        }
    });
}

#[test]
fn a_small_sprite_keeps_its_brightness_as_it_moves() {
    on_both(|studio| {
        let disc =
            paint(50, 50, |x, y| if (x as f32 - 24.5).hypot(y as f32 - 24.5) < 24.0 { WHITE } else { CLEAR });
        let area = disc.pixels().filter(|pixel| pixel.0 == WHITE).count() as f32;
        let (sprite, view) =
            (studio.sprites(art::sheet(&disc).filter(Filter::Linear)), studio.view((16, 16)));
        for scale in [0.2, 0.07, 0.03, 0.011] {
            for step in 0..8 {
                sprite
                    .set(Rows::new().xy(&[[8.0 + step as f32 / 8.0, 8.0 + step as f32 / 5.0]]).scale(scale));
                let light: f32 = studio.shot(&view).0.pixels().map(|pixel| f32::from(pixel[0]) / 255.0).sum();
                let part = light / (area * scale * scale);
                assert!((0.8..1.25).contains(&part), "{part} of its light at {scale}");
            }
        }
    });
}

#[test]
fn smaller_copies_never_bleed() {
    on_both(|studio| {
        let frames =
            paint(63, 63, |x, y| if (x / 21, y / 21) == (1, 1) { GREEN } else { [255, 0, 255, 255] });
        let sheet = studio.sheet(art::sheet(&frames).cell(21, 21).filter(Filter::Linear));
        let map = studio.scene.tilemap(&sheet, TilemapOptions::new()).wait().unwrap();
        map.set([-150, -150], [300, 300], Tiles::new().tile(4));
        let view = studio.view((40, 40));
        for zoom in [0.5, 0.19, 0.05, 0.011] {
            view.camera(Camera::new().zoom(zoom).rotation(10.0 * zoom));
            studio.shot(&view).assert_each(|_, _| GREEN);
        }
    });
}

/// Averages by area, with colours counting by their alpha.
fn shrunk(large: &Shot, size: [u32; 2], x: u32, y: u32) -> [f64; 4] {
    let (width, height) = large.0.dimensions();
    let mut sum = [0.0; 4];
    for (at_x, at_y) in (0..height).flat_map(|y_part| (0..width).map(move |x_part| (x_part, y_part))) {
        let [r, g, b, a] =
            large.at((x * width + at_x) / size[0], (y * height + at_y) / size[1]).map(f64::from);
        sum = [sum[0] + r * a, sum[1] + g * a, sum[2] + b * a, sum[3] + a];
    }
    [sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3], sum[3] / f64::from(width * height)]
}

#[test]
fn a_supersampled_view_is_a_larger_one_averaged_by_area() {
    on_both(|studio| {
        let sprite = studio.sprites(art::sheet(&checkers(9)));
        sprite.set(
            Rows::new()
                .xy(&[[5.0, 20.0], [7.0, 9.0]])
                .rotation(0.5)
                .tint(&[WHITE, [255, 90, 0, 128]])
                .id(&[3, 4]),
        );
        for (background, [width, height]) in [(BLUE, [24, 72]), (CLEAR, [17, 45])] {
            let (across, down) = (f64::from(width) / 12.0, f64::from(height) / 36.0);
            let options = ViewOptions::new().background(background).ids(true);
            let small = studio.view(options.clone().size(12, 36).supersample(across, down));
            let large = studio.view(options.size(width, height));
            large.camera(Camera::new().center(6.0, 18.0).zoom_xy(across, down));
            let (images, expected) = (studio.images(&[&large, &small, &large]), studio.shot(&large));
            assert!(images[0].data == images[2].data && images[0].data == expected.0.as_raw()[..]);
            for (x, y) in (0..36).flat_map(|y| (0..12).map(move |x| (x, y))) {
                let (pixel, mean) = (images[1].pixel(x, y), shrunk(&expected, [12, 36], x, y));
                let near = pixel.iter().zip(mean).all(|(&byte, mean)| (f64::from(byte) - mean).abs() < 0.51);
                assert!(near || mean[3] < 0.5 && pixel == CLEAR, "{pixel:?} and {mean:?}");
                assert_eq!(
                    images[1].id(x, y),
                    images[0].id((2 * x + 1) * width / 24, (2 * y + 1) * height / 72)
                );
            }
        }
    });
}

#[test]
fn supersampling_keeps_formats_planes_and_worlds() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(2));
        studio
            .sprites(solid(1, WHITE))
            .set(Rows::new().xy(&[[1.0, 33.5]; 2]).world(&[0, 1]).tint(&[[200, 100, 50, 255], BLUE]));
        let options = ViewOptions::new().size(2, 34).format(Format::Rgb).supersample(2.0, 1.0);
        let views = [options.clone().channels_first(true), options.encoding(Encoding::Png)]
            .map(|options| studio.view(options));
        let images = studio.images(&[&views[0], &views[1]]);
        let last_rows: Vec<_> = images[0].data.chunks(68).map(|plane| plane[66..].to_vec()).collect();
        assert_eq!(last_rows, [[100; 2], [50; 2], [25; 2], [0; 2], [0; 2], [128; 2]]);
        assert_eq!(image::load_from_memory(&images[1].data).unwrap().into_rgb8()[(1, 33)].0, [100, 50, 25]);
    });
}

#[test]
fn snap_is_to_the_pixels_that_the_client_gets() {
    on_both(|studio| {
        studio.sprites(solid(4, WHITE)).set(Rows::new().xy(&[[6.3, 5.6]]));
        let view = studio.view(ViewOptions::new().size(12, 12).supersample(2.0, 3.0));
        view.camera(Camera::new().center(6.4, 5.7).snap(true));
        studio
            .shot(&view)
            .assert_each(|x, y| if (4..8).contains(&x) && (4..8).contains(&y) { WHITE } else { BLACK });
    });
}

#[test]
fn a_repeating_layer_keeps_its_brightness_far_away() {
    on_both(|studio| {
        let cloud =
            paint(50, 50, |x, y| if (5..45).contains(&x) && (5..45).contains(&y) { WHITE } else { CLEAR });
        let sheet = studio.sheet(art::sheet(&cloud).filter(Filter::Linear));
        studio.scene.parallax(&sheet, ParallaxOptions::new().repeat(true, true)).wait().unwrap();
        let view = studio.view((100, 100));
        view.camera(Camera::new().zoom(0.043));
        let mean = studio.shot(&view).0.pixels().map(|pixel| f32::from(pixel[0])).sum::<f32>() / 1e4;
        assert!((mean / (0.64 * 255.0) - 1.0).abs() < 0.1, "{mean}");
    });
}
