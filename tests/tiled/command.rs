//! The options of `multiplane render`, and what it leaves behind.

use std::fs;
use std::process::Stdio;

use image::RgbaImage;
use image::imageops::{FilterType, crop_imm, overlay, resize};
use rustix::process::{Pid, Signal, kill_process};

use super::folder::{CELLS, Folder, GRID, TILESET, assert_same, encode, layer, map, succeed};
use crate::support::eventually;

fn with_map() -> Folder {
    let folder = Folder::new();
    folder.write("map.tmx", map(GRID, &(TILESET.to_owned() + &layer("", &CELLS))));
    folder
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn size_centre_and_zoom_choose_what_is_shown() {
    let folder = with_map();
    let whole = folder.render("map.tmx", "--backend cpu");
    let double = resize(&whole, 64, 48, FilterType::Nearest);
    let placed = |image, [width, height]: [u32; 2], x, y| {
        let mut picture = RgbaImage::new(width, height);
        overlay(&mut picture, image, x, y);
        picture
    };
    for (options, expected) in [
        ("--backend gpu", whole.clone()),
        ("--zoom 2", double.clone()),
        ("--size 64x100", placed(&double, [64, 100], 0, 26)),
        ("--size 10x6 --center 20,9", crop_imm(&whole, 15, 6, 10, 6).to_image()),
        ("--size 10x6 --center 20,9 --zoom 2", crop_imm(&double, 35, 15, 10, 6).to_image()),
        ("--size 40x40 --zoom 1", placed(&whole, [40, 40], 4, 8)),
        ("--center -4,12", placed(&whole, [32, 24], 20, 0)),
    ] {
        assert_same(&folder.render("map.tmx", options), &expected);
    }
}

#[test]
fn a_picture_larger_than_a_view_has_no_seams_even_with_parallax() {
    let folder = Folder::new();
    let tiles = folder.open("tiles.png");
    let sky = r#"<imagelayer repeatx="1" repeaty="1" parallaxx="0.75" parallaxy="0.5"><image source="tiles.png"/></imagelayer>"#;
    for (width, height) in [(16_391, 140), (130, 16_391)] {
        let options = format!(
            "--size {width}x{height} --center {},{}",
            f64::from(width % 2) / 2.0,
            f64::from(height % 2) / 2.0
        );
        let expected = RgbaImage::from_fn(width, height, |x, y| {
            tiles[((x + 32_768 - width / 2) % 32, (y + 32_768 - height / 2) % 32)]
        });
        assert_same(&folder.draw(&map(GRID, sky), &options), &expected);
    }
}

#[test]
fn cells_that_tileds_export_misses_are_not_left_out_in_silence() {
    let folder = Folder::new();
    let chunk = format!(r#"<chunk x="0" y="64" width="4" height="3">{}</chunk>"#, encode("csv", &CELLS).1);
    let grid = GRID.replace("orthogonal\"", r#"isometric" infinite="1""#);
    folder.write(
        "map.tmx",
        map(&grid, &format!(r#"{TILESET}<layer><data encoding="csv">{chunk}</data></layer>"#)),
    );
    let warning = String::from_utf8(succeed(&mut folder.command("map.tmx", "--out a.png")).stderr).unwrap();
    assert!(folder.open("a.png").pixels().all(|pixel| pixel[3] == 0));
    let all = folder.render("map.tmx", warning.split_once("add ").expect(&warning).1);
    let finite =
        folder.draw(&map(&grid.replace("\"1\"", "\"0\""), &(TILESET.to_owned() + &layer("", &CELLS))), "");
    assert_same(&crop_imm(&all, 0, 0, 28, 28).to_image(), &finite);
}

#[test]
fn a_failed_run_says_why_and_touches_no_file() {
    let folder = with_map();
    folder.write("bad.tmx", map(GRID, &(TILESET.to_owned() + &layer(r#"name="roofs""#, &[99; 12]))));
    folder.write("out.png", "earlier");
    fs::create_dir(folder.path("folder.png")).unwrap();
    let before = names(&folder);
    for (name, options, code, words) in [
        ("bad.tmx", "--out out.png", 1, "error: bad.tmx: line 3, data of layer \"roofs\""),
        ("gone.tmx", "--out out.png", 1, "gone.tmx"),
        ("tiles.png", "--out out.png", 1, "tiles.png"),
        ("map.tmx", "--out out.png --zoom 100000", 1, "--zoom"),
        ("map.tmx", "--out folder.png", 1, "cannot write folder.png"),
        ("map.tmx", "--out out.png --zoom -1", 2, "--zoom"),
        ("map.tmx", "--out out.png --center 3", 2, "--center"),
        ("map.tmx", "--out gone/out.png", 2, "no folder"),
    ] {
        let output = folder.command(name, options).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(code) && errors.contains(words), "{name} {options}: {errors}");
        assert_eq!(
            (names(&folder), fs::read(folder.path("out.png")).unwrap()),
            (before.clone(), b"earlier".to_vec())
        );
    }
}

#[test]
fn an_interrupted_run_leaves_nothing() {
    let folder = with_map();
    let before = names(&folder);
    for signal in [Signal::INT, Signal::TERM] {
        let mut child =
            folder.command("map.tmx", "--out out.png --zoom 2000").stdout(Stdio::null()).spawn().unwrap();
        eventually("it starts to write", || names(&folder) != before);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!((child.wait().unwrap().code(), names(&folder)), (Some(130), before.clone()));
    }
}
