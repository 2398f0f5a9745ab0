//! Bad maps: the error names the file and the element, and the scene is as it was.

use multiplane_client::{Error, ErrorCode, MapOptions, View, read_document};
use multiplane_proto::{self as proto, Listing, LoadMap};

use super::folder::{CELLS, ENCODINGS, Folder, GRID, TILESET, encode, layer, map};
use crate::support::studio::{Shot, Studio};

/// A scene that already has a map in it.
struct Trial {
    folder: Folder,
    studio: Studio,
    view: View,
    before: (Shot, Listing),
}

impl Trial {
    fn new() -> Trial {
        let (folder, studio) = (Folder::new(), Studio::on_cpu());
        folder.write("good.tmx", map(GRID, &(TILESET.to_owned() + &layer("", &CELLS))));
        folder.load(&studio, "good.tmx").unwrap();
        let view = studio.view((40, 30));
        let before = (studio.shot(&view), studio.scene.list().wait().unwrap());
        Trial { folder, studio, view, before }
    }

    #[track_caller]
    fn refuses_file(&self, text: &str, code: ErrorCode, words: &[&str]) -> proto::Error {
        self.folder.write("level.tmx", text);
        let Err(Error::Rejected(error)) = self.folder.load(&self.studio, "level.tmx") else {
            panic!("it loaded")
        };
        assert!(error.code() == code && words.iter().all(|word| error.rule.contains(word)), "{error:?}");
        self.studio.shot(&self.view).assert_same(&self.before.0);
        assert_eq!(self.studio.scene.list().wait().unwrap(), self.before.1);
        error
    }

    /// The fault comes after a layer that is sound.
    #[track_caller]
    fn refuses(&self, body: &str, code: ErrorCode, words: &[&str]) -> proto::Error {
        self.refuses_file(&map(GRID, &[TILESET, &layer("", &[6; 12]), body].concat()), code, words)
    }

    #[track_caller]
    fn bad(&self, body: &str, words: &[&str]) {
        self.refuses(body, ErrorCode::BadDocument, words);
    }
}

fn roofs(format: &str, data: &str) -> String {
    format!(r#"<layer name="roofs" width="4" height="3"><data {format}>{data}</data></layer>"#)
}

#[test]
fn missing_files_are_all_named() {
    let trial = Trial::new();
    trial.folder.write(
        "sets/walls.tsx",
        r#"<tileset name="walls" tilewidth="8" tileheight="8"><image source="brick.png"/></tileset>"#,
    );
    let parts = [
        (r#"<tileset firstgid="20" source="gone.tsx"/>"#, ["level.tmx", "tileset", "gone.tsx"]),
        (
            r#"<imagelayer name="sky"><image source="art/sky.png"/></imagelayer>"#,
            ["level.tmx", "\"sky\"", "art/sky.png"],
        ),
        (
            r#"<objectgroup><object id="9" template="orc.tx"/></objectgroup>"#,
            ["level.tmx", "object 9", "orc.tx"],
        ),
        (
            r#"<tileset firstgid="40" source="sets/walls.tsx"/>"#,
            ["sets/walls.tsx", "\"walls\"", "sets/brick.png"],
        ),
    ];
    for (part, words) in parts {
        assert_eq!(trial.refuses(part, ErrorCode::MissingFiles, &words).missing, [words[2]]);
    }
    let error = trial.refuses(&parts.map(|(part, _)| part).concat(), ErrorCode::MissingFiles, &[]);
    assert_eq!(error.missing, parts.map(|(_, words)| words[2]));
}

#[test]
fn a_tile_id_must_have_a_tile() {
    let trial = Trial::new();
    let mut cells = CELLS;
    cells[9] = 17 | 1 << 31;
    trial.bad(&layer(r#"name="roofs""#, &cells), &["level.tmx", "\"roofs\"", "(1, 2)", "17", "\"terrain\""]);
    trial.bad(r#"<objectgroup><object id="3" gid="900"/></objectgroup>"#, &["level.tmx", "object 3", "900"]);
    let sparse =
        r#"<tileset firstgid="17" name="props"><tile id="1"><image source="tiles.png"/></tile></tileset>"#;
    trial.bad(&(sparse.to_owned() + &layer("", &cells)), &["level.tmx", "\"props\"", "no image"]);
    let animated =
        sparse.replace("</tile>", r#"<animation><frame tileid="4" duration="9"/></animation></tile>"#);
    for user in [&layer("", &[18; 12]), r#"<objectgroup><object gid="18"/></objectgroup>"#] {
        trial.bad(&(animated.clone() + user), &["level.tmx", "frame of tile 1", "no tile 4"]);
    }
    let rules = r#"<tileset firstgid="17" source=":/automap-tiles.tsx"/>"#;
    trial.bad(&(rules.to_owned() + &layer("", &cells)), &["level.tmx", "17", ":/automap-tiles.tsx"]);
    trial.refuses_file(
        &map(GRID, &layer("", &CELLS)),
        ErrorCode::BadDocument,
        &["level.tmx", "in no tileset"],
    );
}

#[test]
fn data_must_fill_its_layer_exactly() {
    let trial = Trial::new();
    for encoding in ENCODINGS {
        let (format, data) = encode(encoding, &CELLS[..11]);
        trial.bad(&roofs(&format, &data), &["level.tmx", "\"roofs\"", "cut short"]);
        trial.bad(
            &roofs(&format, &encode(encoding, &[1; 13]).1),
            &["level.tmx", "\"roofs\"", "more than 4x3"],
        );
        let chunk = format!(r#"<chunk x="0" y="0" width="4" height="3">{data}</chunk>"#);
        trial.bad(&roofs(&format, &chunk), &["level.tmx", "chunk of layer \"roofs\"", "cut short"]);
    }
    for encoding in ["base64", "zlib", "gzip", "zstd"] {
        let (format, data) = encode(encoding, &CELLS);
        for length in [data.len() / 2, data.len() - 8, 5] {
            trial.bad(&roofs(&format, &data[..length]), &["level.tmx", "\"roofs\"", "cut short"]);
        }
    }
    for word in ["x", "-1", "1.5", "4294967296", ""] {
        trial.bad(
            &roofs(r#"encoding="csv""#, &format!("1,{word},3")),
            &["\"roofs\"", &format!("\"{word}\" is not")],
        );
    }
}

#[test]
fn data_that_unpacks_to_far_more_than_its_layer_is_refused() {
    let trial = Trial::new();
    for encoding in ["zlib", "gzip", "zstd"] {
        let (format, data) = encode(encoding, &vec![0; 1 << 22]);
        trial.bad(&roofs(&format, &data), &["level.tmx", "\"roofs\"", "more than 4x3"]);
        let vast =
            roofs(&format, &data).replace(r#"width="4" height="3""#, r#"width="999999" height="999999""#);
        trial.refuses(&vast, ErrorCode::Limit, &["level.tmx", "\"roofs\"", "cells"]);
    }
}

#[test]
fn templates_may_not_refer_to_each_other() {
    let trial = Trial::new();
    let refer = |name: &str, to: &str| {
        trial.folder.write(name, format!(r#"<template><object template="{to}"/></template>"#))
    };
    let user = |name| format!(r#"<objectgroup><object template="{name}"/></objectgroup>"#);
    refer("a.tx", "b.tx");
    refer("b.tx", "./a.tx");
    trial.bad(&user("a.tx"), &["object", "a.tx -> b.tx -> a.tx"]);
    refer("self.tx", "self.tx");
    trial.bad(&user("self.tx"), &["self.tx -> self.tx"]);
    (0..40).for_each(|link| refer(&format!("{link}.tx"), &format!("{}.tx", (link + 1) % 40)));
    trial.refuses(&user("0.tx"), ErrorCode::Limit, &[".tx", "templates"]);
    trial.bad(&user("level.tmx"), &["level.tmx", "not a template"]);
    trial.folder.write("loop.tsx", r#"<tileset source="loop.tsx"/>"#);
    trial.bad(r#"<tileset firstgid="30" source="loop.tsx"/>"#, &["loop.tsx", "tileset"]);
}

#[test]
fn what_cannot_be_drawn_is_refused_by_name() {
    let trial = Trial::new();
    let title = |text| format!(r#"<objectgroup><object id="2" name="title">{text}</object></objectgroup>"#);
    trial
        .bad(&title(r#"<text pixelsize="5000">Hi</text>"#), &["level.tmx", "\"title\"", "pixelsize", "4096"]);
    trial.bad(&title(r#"<text halign="middle">Hi</text>"#), &["\"title\"", "halign", "center"]);
    let long = format!("<text>{}</text>", "a".repeat(65_537));
    trial.refuses(&title(&long), ErrorCode::Limit, &["\"title\"", "bytes of text"]);
    trial.bad(&layer(r#"name="light" mode="overlay""#, &CELLS), &["level.tmx", "\"light\"", "overlay"]);
    trial.bad(r#"<group name="lights" mode="overlay"/>"#, &["level.tmx", "\"lights\"", "overlay"]);
    trial.folder.image("strip.png", &image::RgbaImage::new(16_385, 8));
    let strip = TILESET.replace("tiles.png", "strip.png");
    trial.refuses(&strip, ErrorCode::Limit, &["level.tmx", "\"terrain\"", "strip.png", "16384 a side"]);
    trial.bad(r#"<voxels name="cave"/>"#, &["level.tmx", "voxels \"cave\""]);
    trial.bad(&roofs(r#"encoding="base64" compression="lzma""#, "AAAA"), &["\"roofs\"", "lzma"]);
    trial.bad(&roofs(r#"encoding="hex""#, "00"), &["\"roofs\"", "hex"]);
    let spherical = map(&GRID.replace("orthogonal", "spherical"), "");
    trial.refuses_file(&spherical, ErrorCode::BadDocument, &["level.tmx", "spherical"]);
    trial.folder.write("cut.png", &std::fs::read(trial.folder.path("tiles.png")).unwrap()[..200]);
    trial.refuses(
        r#"<imagelayer name="sky"><image source="cut.png"/></imagelayer>"#,
        ErrorCode::BadImage,
        &["level.tmx", "\"sky\"", "cut.png"],
    );
}

#[test]
fn damaged_and_extravagant_files_are_refused() {
    let trial = Trial::new();
    let whole = map(GRID, &layer(r#"name="roofs""#, &CELLS));
    let json = r#"{"orientation": "orthogonal", "layers": [
                   {"type": "tilelayer", "data": [1, 2"#;
    let entities =
        format!(r#"<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><map {GRID} class="&b;"/>"#);
    let oblique = |skew: &str| map(&(GRID.replace("orthogonal", "oblique") + " " + skew), "");
    let deep = format!(r#"{}{}"#, r#"{"type": "group", "layers": ["#.repeat(5000), "]}".repeat(5000));
    for (text, words) in [
        (&whole[..whole.len() - 30], "\"roofs\""),
        (json, "line 2"),
        ("", "empty"),
        ("a,b", "neither XML nor JSON"),
        (r#"{"frames": []}"#, "not a Tiled map"),
        (TILESET, "is a tileset"),
        (&entities, "damaged"),
        (&map(GRID, &"<group>".repeat(100_000)), "nested"),
        (&deep, "nested"),
        (&map(&GRID.replace("tilewidth=\"8\"", "tilewidth=\"0\""), ""), "tilewidth"),
        (&map(GRID, r#"<group offsetx="NaN"/>"#), "offsetx"),
        (&oblique(r#"skewx="8" skewy="7.999999""#), "skewx"),
        (&oblique(r#"skewx="1e14""#), "skewx"),
        (&map(GRID, &TILESET.replace("<image", r#"<tileoffset x="1e12"/><image"#)), "tileoffset"),
        (&map(GRID, r##"<group tintcolor="#12"/>"##), "tintcolor"),
    ] {
        trial.refuses_file(text, ErrorCode::BadDocument, &["level.tmx", words]);
    }
    trial.refuses(
        r#"<tileset firstgid="20"><tile id="4000000000"/></tileset>"#,
        ErrorCode::Limit,
        &["level.tmx", "tile 4000000000"],
    );
    trial.refuses(&"<layer/>".repeat(20_000), ErrorCode::Limit, &["level.tmx", "tilemaps"]);
}

/// Swaps numbers for extreme ones, and bytes for others.
#[test]
fn no_change_to_a_map_makes_the_daemon_fail() {
    const EXTREMES: [&str; 10] =
        ["0", "-1", "1", "3", "0.5", "1e15", "-1e15", "1e-300", "268435456", "1048576"];
    let (folder, studio) = (Folder::new(), Studio::on_cpu());
    let mut rng = fastrand::Rng::with_seed(3);
    let (view, mut outcomes) = (studio.view((64, 64)), [0; 2]);
    for (seed, orientation) in
        (0..12).zip(["orthogonal", "isometric", "staggered", "hexagonal"].iter().cycle())
    {
        let text = super::generated::generate(&folder, orientation, seed);
        let text = text.replace(
            "</map>",
            r#"<objectgroup><object gid="1" x="1" y="2" width="3" rotation="4"/></objectgroup></map>"#,
        );
        folder.write("map.tmx", &text);
        let mut document = read_document(folder.path("map.tmx")).unwrap();
        for _ in 0..40 {
            let mut parts: Vec<_> = text.split('"').collect();
            let numbers: Vec<_> = (0..parts.len()).filter(|&at| parts[at].parse::<f64>().is_ok()).collect();
            parts[numbers[rng.usize(..numbers.len())]] = EXTREMES[rng.usize(..EXTREMES.len())];
            let mut bytes = parts.join("\"").into_bytes();
            if rng.u8(..4) == 0 {
                let at = rng.usize(..bytes.len());
                bytes[at] = rng.u8(..);
            }
            document.files[0].content = bytes.into();
            // Here too, since a panic in the daemon could pass for a rejection.
            _ = multiplane_import::read_map(LoadMap {
                document: Some(document.clone()),
                ..LoadMap::default()
            });
            match studio.scene.load(MapOptions::document(document.clone())).wait() {
                Ok(map) => {
                    assert!(matches!(view.render().wait(), Ok(_) | Err(Error::Rejected(_))));
                    map.free().wait().unwrap();
                    outcomes[0] += 1;
                }
                Err(Error::Rejected(error)) => {
                    assert!(error.field.ends_with("document"), "no file is named: {error}");
                    outcomes[1] += 1;
                }
                Err(error) => panic!("{error}"),
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
