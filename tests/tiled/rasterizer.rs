//! Our pictures against those of Tiled's `tmxrasterizer`.

use image::{Rgba, RgbaImage};
use multiplane_client::{Camera, SceneOptions, Tick};

use super::folder::{CELLS, Folder, GRID, TILESET, compare, differences, layer, map};
use super::generated::{ALIGNMENTS, generate};
use crate::support::studio::Studio;

/// Tiled rounds to 8 bits after each tile, tint and opacity, and we only once.
pub const ROUNDING: u32 = 4;
const MAPS: u64 = 18;

fn random_maps_match(orientation: &str, first_seed: u64) {
    let mut faults = Vec::new();
    for seed in first_seed..first_seed + MAPS {
        let folder = Folder::new();
        folder.write("map.tmx", generate(&folder, orientation, seed));
        let mut name = "map.tmx";
        // A third are saved again as JSON by Tiled itself, once in each encoding. It is still given the
        // XML, since 1.8 writes an image's repeats to JSON but does not read them.
        if seed - first_seed < 6 {
            folder.tiled("tiled", &["--export-map", "json", name, "map.tmj"]);
            name = "map.tmj";
        }
        let compared = compare(&folder.render(name, ""), &folder.rasterize("map.tmx"), ROUNDING);
        faults.extend(compared.err().map(|fault| format!("seed {seed}, {name}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn orthogonal_maps_match() {
    random_maps_match("orthogonal", 1000);
}

#[test]
fn isometric_maps_match() {
    random_maps_match("isometric", 2000);
}

#[test]
fn staggered_maps_match() {
    random_maps_match("staggered", 3000);
}

#[test]
fn hexagonal_maps_match() {
    random_maps_match("hexagonal", 4000);
}

#[track_caller]
fn assert_matches(folder: &Folder, text: &str) {
    let ours = folder.draw(text, "");
    assert!(ours.pixels().any(|pixel| pixel[3] > 0));
    compare(&ours, &folder.rasterize("drawn.tmx"), 1).unwrap_or_else(|fault| panic!("{fault}\n{text}"));
}

#[test]
fn offsets_between_pixels_round_alike() {
    let folder = Folder::new();
    for (x, y) in [(0.5, -0.5), (-3.5, 2.5), (0.49, -0.51), (7.75, 1.25)] {
        let offset = format!(r#"offsetx="{x}" offsety="{y}""#);
        assert_matches(&folder, &map(GRID, &(TILESET.to_owned() + &layer(&offset, &CELLS))));
        let image = format!(r#"<imagelayer {offset}><image source="tiles.png"/></imagelayer>"#);
        assert_matches(&folder, &map(GRID, &image));
    }
}

#[test]
fn what_old_versions_wrote_matches() {
    let folder = Folder::new();
    let image = r#"<imagelayer x="9" y="5" tintcolor="102030"><image source="tiles.png"/></imagelayer>"#;
    assert_matches(&folder, &map(GRID, &[TILESET, image, &layer(r#"x="1" y="-1""#, &CELLS)].concat()));
}

#[test]
fn tile_objects_match() {
    let folder = Folder::new();
    let mut rng = fastrand::Rng::with_seed(5);
    for (alignment, orientation) in
        ALIGNMENTS.iter().chain(&ALIGNMENTS[..1]).zip(["orthogonal", "isometric", "staggered"].iter().cycle())
    {
        let tileset = format!(
            r#"<tileset firstgid="1" tilewidth="8" tileheight="16" objectalignment="{alignment}">
                 <tileoffset x="3" y="-2"/><image source="tiles.png"/></tileset>"#
        );
        let groups = ["topdown", "index"].map(|order| {
            let objects = (0..40).map(|_| {
                let (gid, [x, y]) = (rng.u32(1..9) | rng.u32(..8) << 29, [0; 2].map(|_| 2 * rng.u32(..50)));
                let (width, height) = (8 * rng.u32(..3), 16 * rng.u32(..3));
                let (rotation, visible) = (90 * rng.i32(-2..3), u8::from(rng.u8(..8) > 0));
                format!(r#"<object gid="{gid}" x="{x}" y="{y}" width="{width}" height="{height}" rotation="{rotation}" visible="{visible}"/>"#)
            });
            format!(r#"<objectgroup draworder="{order}" offsetx="-5">{}</objectgroup>"#, objects.collect::<String>())
        });
        let grid =
            format!(r#"orientation="{orientation}" width="12" height="12" tilewidth="16" tileheight="8""#);
        assert_matches(&folder, &map(&grid, &(tileset + &groups.concat())));
    }
}

#[test]
fn turned_hexagons_match_but_for_their_edges() {
    let folder = Folder::new();
    let quarters =
        RgbaImage::from_fn(96, 96, |x, y| Rgba([(x / 48 * 255) as u8, (y / 48 * 255) as u8, 90, 255]));
    folder.image("hex.png", &quarters);
    let tileset =
        r#"<tileset firstgid="1" tilewidth="96" tileheight="96"><image source="hex.png"/></tileset>"#;
    let grid =
        r#"orientation="hexagonal" width="4" height="3" tilewidth="140" tileheight="140" hexsidelength="70""#;
    for first in [0, 4] {
        let gids: Vec<_> = (first..first + 12).map(|flags| flags << 28 | 1).collect();
        let object = format!(r#"<objectgroup><object gid="{}" x="500" y="150"/></objectgroup>"#, gids[7]);
        let ours = folder.draw(&map(grid, &[tileset, &layer("", &gids), &object].concat()), "");
        // A wrong turn would spoil thousands.
        assert!(differences(&ours, &folder.rasterize("drawn.tmx"), 1).unwrap().len() < 1000);
    }
}

#[test]
fn animations_are_at_the_same_step_after_the_same_time() {
    let folder = Folder::new();
    folder.image("large.png", &super::folder::noise(16, 16, 2));
    let tilesets = r#"
        <tileset firstgid="1" tilewidth="8" tileheight="8"><image source="tiles.png"/>
          <tile id="0"><animation><frame tileid="5" duration="130"/><frame tileid="0" duration="240"/></animation></tile>
          <tile id="1"><animation><frame tileid="6" duration="130"/><frame tileid="7" duration="0"/><frame tileid="8" duration="50"/></animation></tile>
        </tileset>
        <tileset firstgid="17" tilewidth="32" tileheight="32">
          <tile id="0"><image source="tiles.png"/><animation><frame tileid="0" duration="130"/><frame tileid="1" duration="240"/></animation></tile>
          <tile id="1"><image source="large.png"/></tile>
        </tileset>"#;
    let objects = r#"<objectgroup><object gid="1" x="24" y="24"/></objectgroup>"#;
    folder.write(
        "map.tmx",
        map(GRID, &[tilesets, &layer("", &[0, 0, 17, 0, 0, 0, 0, 0, 1, 2, 0, 0]), objects].concat()),
    );
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().tick_rate(10.0));
    folder.load(&studio, "map.tmx").unwrap();
    let view = studio.view_on(32, 24, [0; 4]);
    view.camera(Camera::new().center(16.0, 12.0));
    for tick in [1, 2, 4, 7] {
        let ours = view.render_at(Tick::At(tick)).wait().unwrap().data.to_vec();
        let time = (tick * 100).to_string();
        folder.tiled(
            "tmxrasterizer",
            &["--no-smoothing", "--advance-animations", &time, "map.tmx", "theirs.png"],
        );
        let compared = compare(&RgbaImage::from_raw(32, 24, ours).unwrap(), &folder.open("theirs.png"), 0);
        compared.unwrap_or_else(|fault| panic!("at tick {tick}, {fault}"));
    }
}
