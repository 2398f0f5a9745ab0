//! Uploading, cutting, replacing and freeing sheets.

use image::{DynamicImage, ImageFormat, RgbaImage};
use multiplane_client::*;

use crate::support::art::{self, BLUE, CLEAR, GREEN, RED, WHITE};
use crate::support::studio::{Studio, on_both};

/// The picture of a one-frame sheet, texel for pixel.
fn redraw(studio: &Studio, options: SheetOptions, width: u32, height: u32) -> RgbaImage {
    let sprites = studio.sprites(options.pivot(0.0, 0.0));
    sprites.set(Rows::new().count(1));
    let shot = studio.shot(&studio.view_on(width, height, CLEAR));
    sprites.free().wait().unwrap();
    shot.0
}

#[test]
fn files_give_the_pixels_that_they_hold() {
    on_both(|studio| {
        let image = DynamicImage::from(art::paint(24, 16, |x, y| {
            [10 * x as u8, 15 * y as u8, 77, if x < 20 { 255 } else { 0 }]
        }));
        let cases: [(DynamicImage, _); 7] = [
            (image.clone(), ImageFormat::Png),
            (image.to_rgba16().into(), ImageFormat::Png),
            (image.to_rgb8().into(), ImageFormat::Png),
            (image.to_luma_alpha8().into(), ImageFormat::Png),
            (image.clone(), ImageFormat::WebP),
            (image.to_rgb8().into(), ImageFormat::Jpeg),
            (image.to_luma8().into(), ImageFormat::Jpeg),
        ];
        for (image, format) in cases {
            let drawn = redraw(studio, SheetOptions::encoded(art::encode(image.clone(), format)), 24, 16);
            let slack = if format == ImageFormat::Jpeg { 12 } else { 0 };
            for (ours, source) in drawn.pixels().zip(image.to_rgba8().pixels()) {
                let source = if source[3] == 0 { CLEAR } else { source.0 };
                assert!(
                    ours.0.iter().zip(source).all(|(a, b)| a.abs_diff(b) <= slack),
                    "{format:?}: {ours:?}, {source:?}"
                );
            }
        }
    });
}

#[test]
fn a_photo_is_turned_upright_and_may_have_data_after_its_end() {
    on_both(|studio| {
        let image = DynamicImage::from(art::paint(32, 16, |x, _| if x < 16 { RED } else { BLUE })).to_rgb8();
        let jpeg = art::encode(image, ImageFormat::Jpeg);
        // An Exif segment with one tag: orientation 6, a quarter turn clockwise.
        let exif =
            b"\xff\xe1\x00\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let drawn = redraw(
            studio,
            SheetOptions::encoded([&jpeg[..2], exif, &jpeg[2..], b"\xff\xdatrailer"].concat()),
            16,
            32,
        );
        assert!(drawn[(8, 4)][0] > 240 && drawn[(8, 28)][2] > 240);
    });
}

#[test]
fn a_grid_skips_its_margin_and_spacing() {
    on_both(|studio| {
        let (view, image) = (studio.view((4, 3)), art::numbered(20, 12));
        let sprites = studio.sprites(art::sheet(&image).cell(4, 3).margin(2).spacing(1).pivot(0.0, 0.0));
        assert_eq!(studio.scene.list().wait().unwrap().sheets[0].frames, 6);
        for frame in 0..6 {
            sprites.set(Rows::new().count(1).frame(frame));
            studio.shot(&view).assert_each(|x, y| image[(2 + frame % 3 * 5 + x, 2 + frame / 3 * 4 + y)].0);
        }
    });
}

#[test]
fn named_frames_have_their_own_sizes_and_pivots() {
    on_both(|studio| {
        let image = art::paint(10, 6, |x, _| if x < 4 { RED } else { GREEN });
        let options = art::sheet(&image).frame("post", [0, 0, 2, 6], Some([0.5, 1.0])).frame(
            "bush",
            [4, 1, 6, 2],
            None,
        );
        let sheet = studio.sheet(options);
        assert_eq!((sheet.frame("bush"), sheet.frame("cow")), (Some(1), None));
        studio
            .batch(&sheet, BatchOptions::new())
            .set(Rows::new().xy(&[[5.0, 10.0], [15.0, 10.0]]).frame(&[0, 1]));
        let shot = studio.shot(&studio.view((20, 20)));
        assert_eq!((shot.bounds(RED), shot.bounds(GREEN)), (Some([4, 4, 6, 10]), Some([12, 9, 18, 11])));
    });
}

#[test]
fn one_frame_draws_from_hundreds_of_sheets_while_they_are_replaced() {
    on_both(|studio| {
        let view = studio.view((300, 1));
        let color = |at: u32, round: u8| [at as u8, (at >> 8) as u8, round, 255];
        let sheets: Vec<_> =
            (0..300).map(|at| studio.sheet(art::solid(1 + at % 70, color(at, 0)).pivot(0.0, 0.0))).collect();
        for (sheet, at) in sheets.iter().zip(0..) {
            studio.batch(sheet, BatchOptions::new()).set(Rows::new().xy(&[[at as f32, 0.0]]));
        }
        studio.shot(&view).assert_each(|x, _| color(x, 0));
        for round in 1..4 {
            for (sheet, at) in sheets.iter().zip(0..).step_by(2) {
                sheet
                    .replace(art::solid(40 * u32::from(round), color(at, round)).pivot(0.0, 0.0))
                    .wait()
                    .unwrap();
            }
            studio.shot(&view).assert_each(|x, _| color(x, if x % 2 == 0 { round } else { 0 }));
        }
    });
}

#[test]
fn a_sheet_and_its_users_can_change_in_either_order() {
    on_both(|studio| {
        let view = studio.view((1, 1));
        let (old, new) = (studio.sheet(art::solid(4, RED).cell(2, 2)), studio.sheet(art::solid(2, GREEN)));
        let sprites = studio.batch(&old, BatchOptions::new());
        sprites.set(Rows::new().count(1).frame(3));
        assert_eq!(studio.shot(&view).at(0, 0), RED);
        sprites.set(Rows::new().frame(0));
        old.replace(art::solid(2, WHITE)).wait().unwrap();
        assert_eq!(studio.shot(&view).at(0, 0), WHITE);
        sprites.set_sheet(&new).unwrap();
        old.free().wait().unwrap();
        assert_eq!(studio.shot(&view).at(0, 0), GREEN);
        assert_eq!(studio.scene.list().wait().unwrap().sheets.len(), 1);
    });
}

#[test]
fn the_widest_sheet_is_drawn_to_its_last_texel() {
    on_both(|studio| {
        let image = art::paint(16_384, 70, |x, y| [x as u8, (x >> 8) as u8, y as u8, 255]);
        let sprites = studio.sprites(art::sheet(&image).pivot(1.0, 1.0));
        let view = studio.view((64, 64));
        for scale in [1, 2] {
            sprites.set(Rows::new().xy(&[[64.0, 64.0]]).scale(scale as f32));
            studio
                .shot(&view)
                .assert_each(|x, y| image[(16_383 - (63 - x) / scale, 69 - (63 - y) / scale)].0);
        }
    });
}

#[test]
#[cfg_attr(not(samples), ignore = "MULTIPLANE_SAMPLES is not set")]
fn every_sample_png_draws_as_it_decodes() {
    let mut paths = vec![std::path::PathBuf::from(std::env::var_os("MULTIPLANE_SAMPLES").unwrap())];
    let mut files = Vec::new();
    while let Some(path) = paths.pop() {
        match path.read_dir() {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.extend(
                Some(path).filter(|path| path.extension().is_some_and(|extension| extension == "png")),
            ),
        }
    }
    assert!(files.len() > 50);
    let studio = Studio::on_cpu();
    for file in files {
        let source = image::open(&file).unwrap().into_rgba8();
        let drawn = redraw(&studio, SheetOptions::file(&file).unwrap(), source.width(), source.height());
        // Texels are stored premultiplied, so a colour is only as exact as its alpha allows.
        let close = |(a, b): (&image::Rgba<u8>, &image::Rgba<u8>)| {
            a[3] == b[3]
                && (0..3).all(|channel| u32::from(a[channel].abs_diff(b[channel])) * u32::from(a[3]) <= 255)
        };
        assert!(drawn.pixels().zip(source.pixels()).all(close), "{}", file.display());
    }
}

#[test]
fn frames_that_are_mostly_trimmed_away_cost_little_and_draw_the_same() {
    use multiplane_client::proto::{SheetFrame, Trim};
    on_both(|studio| {
        let frame = |side, x| {
            let trim = Some(Trim { x: side / 2 + x, y: side / 2 - 9, width: side, height: side });
            SheetFrame { width: 6, height: 4, rotated: true, trim, ..Default::default() }
        };
        let shots = [40, 16_000].map(|side| {
            let studio = studio.with_scene(SceneOptions::new());
            let options = art::sheet(&art::numbered(6, 4)).filter(Filter::Linear);
            let sheet = studio.sheet((0..5).fold(options, |options, x| options.packed_frame(frame(side, x))));
            let rows = Rows::new().xy(&[[30.0, 30.0], [10.5, 10.0]]).frame(&[3, 4]).scale(&[2.0, 1.0]);
            studio.batch(&sheet, BatchOptions::new()).set(rows.flip(&[Flip::Both, Flip::None]));
            let corner = 20.0 - f64::from(side) / 2.0;
            let map = studio
                .scene
                .tilemap(&sheet, TilemapOptions::new().origin(corner + 20.0, corner))
                .wait()
                .unwrap();
            map.patch(&[[0, 0]], Tiles::new().tile(1).flip(5));
            assert_eq!(
                studio.scene.parallax(&sheet, ParallaxOptions::new().enabled(false)).wait().is_ok(),
                side == 40
            );
            studio.shot(&studio.view((60, 60)))
        });
        shots[0].assert_same(&shots[1]);
        assert!(shots[0].count(art::BLACK) < 3600 - 6 * 24);
    });
}
