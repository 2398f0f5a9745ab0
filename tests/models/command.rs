//! `multiplane render` of a model.

use std::fmt::Display;

use glam::Vec3;
use image::RgbaImage;
use serde_json::{Value, json};

use super::gltf::{Gltf, data_uri};
use crate::tiled::folder::{Folder, GRID, map};

/// Left, top, right and bottom of what shows.
fn outline(picture: &RgbaImage) -> [u32; 4] {
    let shown =
        picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0).map(|(x, y, _)| [x, y, x + 1, y + 1]);
    shown
        .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
        .expect("nothing shows")
}

/// It is whole, large and in the middle, and neither dark nor washed out.
#[track_caller]
pub fn assert_well_shown(picture: &RgbaImage, what: impl Display) {
    let ([left, top, right, bottom], (width, height)) = (outline(picture), picture.dimensions());
    assert!(
        left > 0 && top > 0 && left.abs_diff(width - right) <= 2 && top.abs_diff(height - bottom) <= 2,
        "{what} is not centred"
    );
    assert!(100 * (right - left) > 85 * width || 100 * (bottom - top) > 85 * height, "{what} is small");
    let mut levels: Vec<_> = picture
        .pixels()
        .filter(|pixel| pixel[3] == 255)
        .map(|pixel| pixel[0].max(pixel[1]).max(pixel[2]))
        .collect();
    levels.sort_unstable();
    let middle = levels[levels.len() / 2];
    assert!((90..250).contains(&middle), "{what} has a median level of {middle}");
}

/// A grey card that is `scale` times as large, with a light in front of it.
fn scaled(scale: f64, light: Option<Value>) -> Gltf {
    Gltf::with(|file| {
        file.material()["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.6, 0.6, 0.6, 1]);
        file.json["nodes"][0] =
            json!({"mesh": 0, "scale": [scale, scale, scale], "translation": [100.0 * scale, 0, 0]});
        if let Some(light) = light {
            file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
            file.push(
                "nodes",
                json!({"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}}),
            );
            file.json["nodes"][0]["children"] = json!([1]);
        }
    })
}

fn draw(folder: &Folder, file: &Gltf, options: &str) -> RgbaImage {
    folder.write("model.glb", file.glb());
    folder.render("model.glb", options)
}

#[test]
fn a_model_of_any_size_is_framed_and_lit_with_any_lights_of_its_own() {
    let folder = Folder::new();
    let usual = draw(&folder, &scaled(1.0, None), "--size 64x48");
    for scale in [1e-9, 1e-3, 1.0, 1e4, 1e9] {
        let picture = draw(&folder, &scaled(scale, None), "--size 64x48");
        assert_well_shown(&picture, scale);
        assert!(picture[(32, 24)][0].abs_diff(usual[(32, 24)][0]) <= 1, "{scale}");
    }
    for (scale, kind, intensity) in [
        (1.0, "directional", 683.0),
        (1.0, "directional", 1e5),
        (1.0, "point", 54_351.0),
        (0.01, "spot", 54_351.0),
        (1000.0, "point", 1.0),
    ] {
        let picture = draw(
            &folder,
            &scaled(scale, Some(json!({"type": kind, "intensity": intensity, "color": [1, 0.5, 0.2]}))),
            "--size 64x48",
        );
        assert_well_shown(&picture, format!("{intensity} of a {kind} light"));
        let [red, _, blue, _] = picture[(32, 24)].0;
        assert_eq!(red > blue + 30, intensity > 1.0, "a {kind} light gives {red} and {blue}");
    }
}

#[test]
fn what_glows_still_does_under_lights_that_are_turned_down() {
    let mut file = scaled(1.0, Some(json!({"type": "directional", "intensity": 683, "color": [1, 0, 0]})));
    file.material()["emissiveFactor"] = json!([0, 0, 1]);
    assert_eq!(draw(&Folder::new(), &file, "--size 32")[(16, 16)][2], 255);
}

#[test]
fn lines_which_are_unlit_do_not_count_as_light() {
    let folder = Folder::new();
    for light in [None, Some(json!({"type": "directional", "intensity": 683}))] {
        let mut file = scaled(1.0, light);
        let plain = draw(&folder, &file, "--size 32");
        // Many, beside the card and within its box.
        let ends = (0..400).map(|at| Vec3::new(0.6 + (at / 2) as f32 / 500.0, (at % 2) as f32, 0.0));
        let lines = json!({"mode": 1, "attributes": {"POSITION": file.floats(&ends.collect::<Vec<_>>())}});
        file.json["meshes"][0]["primitives"] = json!([file.primitive().clone(), lines]);
        assert!(draw(&folder, &file, "--size 32")[(10, 20)][0].abs_diff(plain[(10, 20)][0]) <= 3);
        assert_eq!(plain[(10, 20)][3], 255);
    }
}

#[test]
fn size_zoom_and_angle_choose_the_view() {
    let (folder, card) = (Folder::new(), Gltf::card());
    folder.write("MODEL.json", card.text(&data_uri(&card.buffer)));
    assert_eq!(folder.render("MODEL.json", "").dimensions(), (1024, 768));
    let front = draw(&folder, &card, "--size 100x40 --angle 0,0");
    assert_eq!((outline(&front), front[(35, 5)][3], front[(65, 5)][3]), ([32, 2, 68, 38], 255, 0));
    assert_eq!(
        outline(&draw(&folder, &card, "--size 100x40 --angle 0,0 --zoom 0.5 --backend gpu")),
        [41, 11, 59, 29]
    );
    // From the right the nearer edge is the right one, which reaches lower. From above the card is squat.
    let side = draw(&folder, &card, "--size 64 --angle 60,0");
    let [left, _, right, bottom] = outline(&side);
    assert!(
        right - left < 36 && side[(left + 1, bottom - 3)][3] == 0 && side[(right - 4, bottom - 3)][3] > 0
    );
    let [_, top, _, bottom] = outline(&draw(&folder, &card, "--size 64 --angle 0,70"));
    assert!(bottom - top < 28);
}

fn sliding() -> Gltf {
    Gltf::with(|file| {
        file.animate(0, "translation", "STEP", &[0.0], &[Vec3::Y * 500.0]);
        file.animate(0, "translation", "LINEAR", &[0.0, 2.0], &[Vec3::ZERO, Vec3::X * 8.0]);
        file.json["animations"][1]["name"] = "Slide".into();
    })
}

#[test]
fn a_clip_is_shown_at_a_time_in_a_frame_that_holds_all_of_it() {
    let folder = Folder::new();
    let left = |options: &str| {
        outline(&draw(&folder, &sliding(), &format!("--size 100x30 --angle 0,0 {options}")))[0]
    };
    for (options, expected) in
        [("--clip Slide", 5), ("--clip slide --time 1", 41), ("--clip 1 --time 3.5", 59), ("--time 0", 36)]
    {
        assert!(left(options).abs_diff(expected) <= 1, "{options}");
    }
}

#[test]
fn what_does_not_apply_or_is_not_drawn_is_said() {
    let folder = Folder::new();
    folder.write(
        "card.glb",
        Gltf::with(|file| file.json["extensionsUsed"] = json!(["KHR_materials_sheen"])).glb(),
    );
    folder.write("sliding.glb", sliding().glb());
    folder.write("cut.GLB", &sliding().glb()[..2]);
    folder.write("map.tmx", map(GRID, ""));
    for (name, options, code, words) in [
        ("card.glb", "--center 1,1", 1, "--center is for maps"),
        ("card.glb", "--time 1", 1, "card.glb: it has no clips"),
        ("card.glb", "--size 20000x10", 1, "at most 16384 pixels a side"),
        ("card.glb", "--angle 0,91", 2, "from -90 to 90"),
        (
            "sliding.glb",
            "--clip Run",
            1,
            "no clip \"Run\", only \"animation_0\" (0.00 s), \"Slide\" (2.00 s)",
        ),
        ("sliding.glb", "--time -1", 2, "--time"),
        ("cut.GLB", "", 1, "error: cut.GLB: is neither GLB nor glTF's JSON"),
        ("map.tmx", "--angle 0,0", 1, "--angle is for glTF models"),
        ("card.glb", "--size 16", 0, "warning: card.glb uses what is not drawn: KHR_materials_sheen"),
        ("card.glb", "--size 16 --angle 180,0", 0, "warning: nothing of card.glb shows"),
    ] {
        let output = folder.command(name, &format!("--out out.png {options}")).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(code) && errors.contains(words), "{name} {options}: {errors}");
        assert_eq!(folder.path("out.png").exists(), code == 0);
    }
}
