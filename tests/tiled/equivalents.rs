//! What Tiled 1.8 cannot export, against maps that must look the same.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::{FilterType, crop_imm, overlay, resize};
use image::{Rgba, RgbaImage};
use multiplane_client::{Camera, MapOptions, SceneOptions};

use super::folder::{CELLS, Folder, GRID, TILESET, assert_same, compare, layer, map, noise};
use crate::support::studio::{Studio, on_both};

fn terrain(grid: &str, layers: &str) -> String {
    map(grid, &[TILESET, layers].concat())
}

#[test]
fn an_oblique_tile_stands_on_its_cells_skewed_corner() {
    let folder = Folder::new();
    let tiles = folder.open("tiles.png");
    for (skew_x, skew_y) in [(4_i64, 2_i64), (-3, 0), (0, -5)] {
        let grid = GRID.replace("orthogonal\"", &format!(r#"oblique" skewx="{skew_x}" skewy="{skew_y}""#));
        let mut expected = RgbaImage::new((32 + 3 * skew_x.abs()) as u32, (24 + 4 * skew_y.abs()) as u32);
        for (at, gid) in (0..).zip(CELLS).filter(|&(_, gid)| gid > 0) {
            let tile = crop_imm(&tiles, (gid - 1) % 4 * 8, (gid - 1) / 4 * 8, 8, 8).to_image();
            let (x, y) = (at % 4, at / 4);
            overlay(
                &mut expected,
                &tile,
                8 * x + (y + 1) * skew_x - 3 * skew_x.min(0),
                8 * y + x * skew_y - 4 * skew_y.min(0),
            );
        }
        assert_same(&folder.draw(&terrain(&grid, &layer("", &CELLS)), ""), &expected);
        let object = r#"<objectgroup><object gid="7" x="16" y="16"/></objectgroup>"#;
        let cell = layer("", &CELLS.map(|gid| if gid == 7 { 7 } else { 0 }));
        assert_same(&folder.draw(&terrain(&grid, object), ""), &folder.draw(&terrain(&grid, &cell), ""));
    }
}

#[test]
fn tiles_drawn_at_the_grids_size_are_as_tiles_of_that_size() {
    let folder = Folder::new();
    let small = noise(2, 4, 3);
    let mut fitted = RgbaImage::new(8, 8);
    overlay(&mut fitted, &resize(&small, 4, 8, FilterType::Nearest), 2, 0);
    folder.image("small.png", &small);
    let gids: Vec<_> = (0..12).map(|flags| (flags % 8) << 29 | 1).collect();
    let layers = layer("", &gids)
        + r#"<objectgroup><object gid="1" x="5" y="20" width="16" height="16"/></objectgroup>"#;
    let draw = |attributes: &str, image: &str| {
        let tile = format!(r#"<tile id="0"><image source="{image}"/></tile>"#);
        folder
            .draw(&map(GRID, &format!(r#"<tileset firstgid="1" {attributes}>{tile}</tileset>{layers}"#)), "")
    };
    for (mode, large) in
        [("stretch", resize(&small, 8, 8, FilterType::Nearest)), ("preserve-aspect-fit", fitted)]
    {
        folder.image("large.png", &large);
        assert_same(
            &draw(&format!(r#"tilerendersize="grid" fillmode="{mode}""#), "small.png"),
            &draw("", "large.png"),
        );
    }
}

#[test]
fn a_part_of_an_image_and_an_embedded_image_are_as_a_file() {
    let folder = Folder::new();
    folder.image("part.png", &crop_imm(&folder.open("tiles.png"), 3, 5, 7, 9).to_image());
    let data = BASE64_STANDARD.encode(std::fs::read(folder.path("part.png")).unwrap());
    let [file, part, embedded] = [
        r#"><image source="part.png"/>"#,
        r#"x="3" y="5" width="7" height="9"><image source="tiles.png"/>"#,
        &format!(r#"><image format="png"><data encoding="base64">{data}</data></image>"#),
    ]
    .map(|tile| {
        let tileset = format!(r#"<tileset firstgid="1"><tile id="2" {tile}</tile></tileset>"#);
        folder.draw(&map(GRID, &(tileset + &layer("", &[3; 12]))), "")
    });
    assert_same(&part, &file);
    assert_same(&embedded, &file);
}

#[test]
fn blend_modes_and_an_objects_opacity_follow_their_formulas() {
    let folder = Folder::new();
    folder.image("below.png", &RgbaImage::from_pixel(8, 8, Rgba([200, 100, 50, 255])));
    folder.image("above.png", &RgbaImage::from_pixel(8, 8, Rgba([102, 51, 255, 255])));
    let base = r#"<tileset firstgid="1"><tile id="0"><image source="above.png"/></tile></tileset>
                  <imagelayer><image source="below.png"/></imagelayer>"#;
    let color = |layer: &str| folder.draw(&map(GRID, &[base, layer].concat()), "")[(2, 2)].0;
    for (mode, expected) in
        [("add", [255, 151, 255, 255]), ("multiply", [80, 20, 50, 255]), ("screen", [222, 131, 255, 255])]
    {
        let mode = format!(r#"mode="{mode}""#);
        assert_eq!(color(&layer(&mode, &[1; 12])), expected);
        assert_eq!(
            color(&format!(r#"<imagelayer {mode}><image source="above.png"/></imagelayer>"#)),
            expected
        );
        assert_eq!(color(&format!(r#"<objectgroup {mode}><object gid="1" y="8"/></objectgroup>"#)), expected);
    }
    assert_eq!(
        color(r#"<objectgroup opacity="0.5"><object gid="1" y="8" opacity="0.4"/></objectgroup>"#),
        [181, 90, 90, 255]
    );
}

/// A tile layer, a tile object and an image.
fn one_of_each(style: &str) -> String {
    let image = format!(r#"<imagelayer {style}><image source="tiles.png"/></imagelayer>"#);
    let objects = format!(r#"<objectgroup {style}><object gid="3" x="30" y="30"/></objectgroup>"#);
    [image, layer(style, &CELLS), objects].concat()
}

#[test]
fn parallax_multiplies_down_groups_and_counts_from_its_origin() {
    let folder = Folder::new();
    for grid in [GRID, &GRID.replace("orthogonal", "isometric")] {
        let draw = |layers: &str| {
            let grid = format!(r#"{grid} parallaxoriginx="4" parallaxoriginy="-2""#);
            folder.draw(&terrain(&grid, layers), "--size 120x100 --center 44,18")
        };
        let half = r#"parallaxx="0.5" parallaxy="0.5""#;
        let nested = draw(&format!("<group {half}>{}</group>", one_of_each(half)));
        assert_same(&nested, &draw(&one_of_each(r#"parallaxx="0.25" parallaxy="0.25""#)));
        // Three quarters of the way from (4, -2) to (44, 18).
        assert_same(&nested, &draw(&one_of_each(r#"offsetx="30" offsety="15""#)));
        let hidden = r#"parallaxx="0.5" visible="0""#;
        assert!(draw(&one_of_each(hidden)).pixels().all(|pixel| pixel[3] == 0));
    }
}

#[test]
fn layers_keep_their_order_whichever_have_parallax() {
    let folder = Folder::new();
    let draw = |styles: [&str; 3]| {
        let layers = styles
            .iter()
            .zip(0..)
            .map(|(style, at)| one_of_each(&format!(r#"{style} offsetx="{}""#, 3 * at)));
        folder.draw(&terrain(GRID, &layers.collect::<String>()), "--size 100x100 --center 0,0")
    };
    let slides = r#"parallaxx="0.5""#;
    assert_same(&draw([slides, "", slides]), &draw([""; 3]));
    assert_same(&draw(["", slides, ""]), &draw([""; 3]));
}

#[test]
fn a_map_is_the_same_in_any_scene_at_any_offset_on_both_compositors() {
    let folder = Folder::new();
    let grid = GRID.replace("orthogonal", "isometric");
    let expected =
        folder.draw(&terrain(&grid, &one_of_each(r#"parallaxy="0.5""#)), "--size 80x80 --center 12,20");
    on_both(|studio: &Studio| {
        for options in [SceneOptions::new(), SceneOptions::new().isometric(8.0, 8.0)] {
            let studio = studio.with_scene(options);
            let options = MapOptions::file(folder.path("drawn.tmx")).unwrap().offset(1e7, -300.0);
            let map = studio.scene.load(options).wait().unwrap();
            let view = studio.view_on(80, 80, [0; 4]);
            let center = if studio.scene.list().wait().unwrap().scene.unwrap().isometric.is_some() {
                [(1e7 - 280.0) / 8.0, (-280.0 - 1e7) / 8.0]
            } else {
                [1e7, -280.0]
            };
            view.camera(Camera::new().center(center[0], center[1]));
            compare(&studio.shot(&view).0, &expected, 0).unwrap();
            assert_eq!(map.info().bounds, Some([1e7 - 12.0, -300.0, 28.0, 28.0].into()));
        }
    });
}
