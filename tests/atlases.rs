//! Sheets from the JSON of TexturePacker and Aseprite.

use std::fs;

use image::{ImageFormat, RgbaImage, imageops};
use multiplane_client::proto::command::Kind;
use multiplane_client::proto::{Document, File, SetSheet, set_sheet};
use multiplane_client::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::art::{self, CLEAR, WHITE};
use crate::support::raw::{Stream, frame};
use crate::support::studio::{Shot, Studio, on_both, shared_address};

type Files<'a> = [(&'a str, Vec<u8>)];

fn png(image: &RgbaImage) -> Vec<u8> {
    art::encode(image.clone(), ImageFormat::Png)
}

/// Writes the files, and reads the first as a user would.
fn atlas(files: &Files) -> SheetOptions {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    SheetOptions::file(folder.path().join(files[0].0)).unwrap()
}

/// With "a.png", a row of eight texels whose red is their x.
fn over_strip(json: impl ToString) -> SheetOptions {
    atlas(&[("a.json", json.to_string().into()), ("a.png", png(&art::numbered(8, 1)))])
}

fn rectangle(x: u32, y: u32, w: u32, h: u32) -> Value {
    json!({"x": x, "y": y, "w": w, "h": h})
}

fn texel(x: u32) -> Value {
    json!({"frame": rectangle(x, 0, 1, 1)})
}

/// One sprite, in the middle of a scene of its own.
fn draw(studio: &Studio, sheet: &Sheet, rows: Rows, side: u32) -> Shot {
    let studio = studio.with_scene(SceneOptions::new());
    studio.batch(sheet, BatchOptions::new()).set(rows.xy(&[[side as f32 / 2.0; 2]]));
    studio.shot(&studio.view_on(side, side, CLEAR))
}

/// The texels of the strip that a clip shows, at ten ticks a second.
fn play(studio: &Studio, sheet: &Sheet, clip: &str, ticks: usize) -> Vec<u8> {
    let studio = studio.with_scene(SceneOptions::new().tick_rate(10.0));
    let view = studio.view((1, 1));
    studio.batch(sheet, BatchOptions::new()).set(Rows::new().xy(&[[0.5; 2]]).clip(sheet.clip(clip).unwrap()));
    (0..ticks).map(|_| studio.shot(&view).at(0, 0)[0]).collect()
}

#[test]
fn packed_frames_give_the_pixels_of_their_source_however_they_are_drawn() {
    let (kept, mut source) = (art::numbered(5, 3), RgbaImage::new(12, 8));
    imageops::replace(&mut source, &kept, 2, 4);
    let mut page = art::paint(16, 9, |_, _| [255, 0, 255, 255]);
    imageops::replace(&mut page, &kept, 1, 1);
    imageops::replace(&mut page, &imageops::rotate90(&kept), 6, 2);
    let packed = |frame: Value, rotated: bool| {
        json!({"frame": frame, "rotated": rotated, "spriteSourceSize": rectangle(2, 4, 5, 3),
               "sourceSize": {"w": 12, "h": 8}, "pivot": {"x": 0.25, "y": 1}})
    };
    // Trimmed, rotated too, and with Aseprite's inner padding.
    let frames = [([1, 1, 5, 3], false), ([6, 2, 5, 3], true), ([0, 0, 7, 5], false)]
        .map(|([x, y, w, h], rotated)| packed(rectangle(x, y, w, h), rotated));
    let files = [("a.json", json!({"frames": frames}).to_string().into()), ("a.png", png(&page))];
    on_both(|studio| {
        for filter in [Filter::Nearest, Filter::Linear] {
            let whole = studio.sheet(art::sheet(&source).pivot(0.25, 1.0).filter(filter));
            let packed = studio.sheet(atlas(&files).filter(filter));
            for flip in [Flip::None, Flip::Horizontal, Flip::Vertical, Flip::Both] {
                for rows in [Rows::new().flip(flip), Rows::new().flip(flip).rotation(0.7).scale(2.3)] {
                    let expected = draw(studio, &whole, rows.clone(), 64);
                    assert!(expected.count(CLEAR) <= 64 * 64 - 15);
                    (0..3).for_each(|at| {
                        draw(studio, &packed, rows.clone().frame(at), 64).assert_same(&expected)
                    });
                }
            }
        }
    });
}

#[test]
fn a_frame_draws_at_its_unscaled_size_about_its_anchor_or_the_sheets_pivot() {
    let studio = Studio::on_cpu();
    for (scale, pivot, bounds) in [
        (json!("0.5"), None, [10, 10, 18, 14]),
        (json!(2), None, [10, 10, 12, 11]),
        (json!(1), Some(1.0), [6, 8, 10, 10]),
    ] {
        let frame = json!({"frame": rectangle(0, 0, 4, 2), "anchor": {"x": 0, "y": 0}});
        let json = json!({"frames": {"a": frame}, "meta": {"scale": scale}});
        let options =
            atlas(&[("a.json", json.to_string().into()), ("a.png", png(&art::paint(4, 2, |_, _| WHITE)))]);
        let sheet = studio.sheet(pivot.into_iter().fold(options, |options, at| options.pivot(at, at)));
        assert_eq!(draw(&studio, &sheet, Rows::new(), 20).bounds(WHITE), Some(bounds));
    }
}

#[test]
fn pages_make_one_sheet_whether_they_name_each_other_or_are_listed() {
    let page = |red| png(&art::paint(1, 1, |_, _| [red, 0, 0, 255]));
    let pack = |name: &str, image: &str, related: &[&str]| {
        let animations = if name == "z" { json!({"both": ["y", "z"]}) } else { json!({"both": []}) };
        let meta = json!({"image": image, "related_multi_packs": related});
        json!({"frames": {name: texel(0)}, "animations": animations, "meta": meta}).to_string().into()
    };
    let listed =
        |name, image| json!({"image": image, "frames": [{"filename": name, "frame": rectangle(0, 0, 1, 1)}]});
    let phaser = json!({"textures": [listed("z", "0.png"), listed("y", "more/1.png")], "animations": {"both": ["y", "z"]}});
    let studio = Studio::on_cpu();
    for first in [pack("z", "0.png", &["more/1.json", "0.json"]), phaser.to_string().into()] {
        let second = pack("y", "1.png", &["../0.json"]);
        let files =
            [("0.json", first), ("0.png", page(10)), ("more/1.json", second), ("more/1.png", page(11))];
        let sheet = studio.sheet(atlas(&files));
        assert_eq!((sheet.frame("z"), sheet.frame("y"), sheet.frame("z (2)")), (Some(0), Some(1), None));
        assert_eq!(play(&studio, &sheet, "both", 3), [11, 10, 11]);
    }
}

#[test]
fn tags_become_clips() {
    // As text these names sort in another order. Frame 2 lasts two ticks.
    let frame = |x| json!({"frame": rectangle(x, 0, 1, 1), "duration": if x == 2 { 200 } else { 100 }});
    let frames: serde_json::Map<_, _> = (0..4).map(|x| (format!("hero {}.ase", x + 8), frame(x))).collect();
    let cases = [
        ("forward", None, [1, 2, 2, 3, 1, 2, 2, 3, 1, 2, 2, 3]),
        ("reverse", None, [3, 2, 2, 1, 3, 2, 2, 1, 3, 2, 2, 1]),
        ("pingpong", None, [1, 2, 2, 3, 2, 2, 1, 2, 2, 3, 2, 2]),
        ("pingpong_reverse", Some("0"), [3, 2, 2, 1, 2, 2, 3, 2, 2, 1, 2, 2]),
        ("forward", Some("2"), [1, 2, 2, 3, 1, 2, 2, 3, 3, 3, 3, 3]),
        ("pingpong", Some("2"), [1, 2, 2, 3, 2, 2, 1, 1, 1, 1, 1, 1]),
    ];
    let tags = cases.map(
        |(way, repeat, _)| json!({"name": "go", "from": 1, "to": 3, "direction": way, "repeat": repeat}),
    );
    let studio = Studio::on_cpu();
    let own = Clip::new("own", [3, 0]).ticks([1.0]);
    let sheet = studio.sheet(over_strip(json!({"frames": frames, "meta": {"frameTags": tags}})).clip(own));
    for ((.., shown), count) in cases.into_iter().zip(1..) {
        let name = if count == 1 { "go".to_owned() } else { format!("go ({count})") };
        assert_eq!(play(&studio, &sheet, &name, 12), shown, "{name}");
    }
    assert_eq!((sheet.clip("own"), play(&studio, &sheet, "own", 3)), (Some(6), vec![3, 0, 3]));
    let untagged = studio.sheet(over_strip(json!({"frames": frames})));
    assert_eq!(play(&studio, &untagged, "all", 6), [0, 1, 2, 2, 3, 0]);
}

#[test]
fn files_load_as_other_systems_save_them() {
    let studio = Studio::on_cpu();
    for (written, stored) in [
        ("..\\My Art\\h\u{e9}ros 1.png", "My Art/h\u{e9}ros 1.png"),
        ("./H\u{c9}ROS.PNG", "data/he\u{301}ros.png"),
        ("C:\\Users\\ana\\hero.png", "data/hero.png"),
    ] {
        let text = format!("\u{feff}{:#}\n", json!({"frames": [texel(5)], "meta": {"image": written}}));
        let files = [("data/a.json", text.replace('\n', "\r\n").into()), (stored, png(&art::numbered(8, 1)))];
        assert_eq!(draw(&studio, &studio.sheet(atlas(&files)), Rows::new(), 1).at(0, 0)[0], 5);
    }
}

#[test]
fn errors_name_the_file_and_the_element() {
    let meta = |meta: Value| json!({"frames": [texel(0)], "meta": meta}).to_string();
    let tag = |to: u32, direction: &str, repeat: u32| {
        meta(
            json!({"frameTags": [{"name": "go", "from": 0, "to": to, "direction": direction, "repeat": repeat}]}),
        )
    };
    let with = |key: &str, value: Value| {
        json!({"frames": {"b": {"frame": rectangle(0, 0, 2, 1), key: value}}}).to_string()
    };
    let studio = Studio::on_cpu();
    for (json, words) in [
        (r#"{"frames": [{"frame": {"x": 1, "#.to_owned(), "frames[0].frame: EOF"),
        (meta(json!({})) + "}", "trailing characters"),
        (json!({"layers": []}).to_string(), "has no `frames`"),
        (json!({"frames": {}}).to_string(), "frames: there are none"),
        (
            json!({"frames": [texel(0), texel(8)]}).to_string(),
            "frame 1 \"\": 1x1 at (8, 0) leaves a.png, which is 8x1",
        ),
        (
            json!({"frames": [texel(0)], "animations": {"go": ["c"]}}).to_string(),
            "animation \"go\": there is no frame \"c\"",
        ),
        (
            with("frame", json!({"x": -1, "y": 0, "w": 1, "h": 1})),
            "frames.b.frame.x: -1 is not a whole number",
        ),
        (with("frame", rectangle(u32::MAX, 0, u32::MAX, 1)), "frame 0 \"b\": 4294967295x1"),
        (with("frame", rectangle(0, 0, 0, 0)), "frame 0 \"b\": a 0x0 frame"),
        (with("rotated", json!(true)), "frame 0 \"b\": 1x2 at (0, 0) leaves"),
        (with("sourceSize", json!({"w": 1, "h": 1})), "frame 0 \"b\": 2x1 at (0, 0) leaves its sourceSize"),
        (with("sourceSize", json!({"w": 99_999, "h": 99_999})), "frame 0 \"b\": sourceSize: 99999x99999"),
        (with("duration", json!(1e300)), "frame 0 \"b\": its duration"),
        (with("pivot", json!({"x": 1e30, "y": 0})), "frame 0 \"b\": its pivot"),
        (with("duration", json!(-5)), "frame 0 \"b\": its duration"),
        (
            with("triangles", json!([[0, 1, 2], [0, 2, 3], [0, 3, 4]])),
            "frame 0 \"b\": is packed as a polygon",
        ),
        (meta(json!({"scale": "0"})), "meta.scale: 0 is not"),
        (meta(json!({"scale": "NaN"})), "meta.scale: invalid value"),
        (meta(json!({"related_multi_packs": [1]})), "meta.related_multi_packs[0]: invalid type"),
        (
            tag(1, "forward", 0),
            "tag \"go\": runs from frame 0 to 1, and there are 1 frames; export all frames",
        ),
        (tag(0, "sideways", 0), "meta.frameTags[0].direction: unknown variant"),
        (tag(0, "forward", u32::MAX), "tag \"go\": 4294967295 times"),
    ] {
        let Err(Error::Rejected(error)) = studio.server.sheet(over_strip(&json)).wait() else {
            panic!("{json}")
        };
        assert!(
            error.code() == ErrorCode::BadDocument && error.rule.starts_with(&format!("a.json: {words}")),
            "{error}"
        );
    }
    let cut_short = [("a.json", meta(json!({})).into()), ("a.png", png(&art::numbered(8, 1))[..40].to_vec())];
    for (options, code, words) in [
        (atlas(&cut_short), ErrorCode::BadImage, "a.png: the image is damaged"),
        (
            over_strip(meta(json!({"image": "b.png"}))),
            ErrorCode::MissingFiles,
            "a.json: meta.image: the file \"b.png\"",
        ),
        (over_strip(meta(json!({}))).cell(1, 1), ErrorCode::Conflict, "grid: "),
    ] {
        let Err(Error::Rejected(error)) = studio.server.sheet(options).wait() else { panic!("{words}") };
        assert!(error.code() == code && error.to_string().contains(words), "{error}");
    }
    assert_eq!(studio.scene.list().wait().unwrap().sheets, []);
}

#[tokio::test]
async fn a_raw_client_is_told_which_files_to_add() {
    let pack = |meta: Value| json!({"frames": [texel(0)], "meta": meta}).to_string().into_bytes();
    let files = [
        ("art/a.json", pack(json!({"image": "../a.png", "related_multi_packs": ["b.json"]}))),
        ("a.png", png(&art::quadrants())),
        ("art/b.json", pack(json!({}))),
        ("art/b.png", png(&art::quadrants())),
    ]
    .map(|(name, content)| File { name: name.into(), content: content.into() });
    let mut stream = Stream::open(&shared_address()).await;
    let mut send = async |count: usize| {
        let image = Some(set_sheet::Image::Document(Document { files: files[..count].to_vec() }));
        stream.ask(frame([Kind::SetSheet(SetSheet { image, ..SetSheet::default() }.into())])).await.0
    };
    assert_eq!(send(1).await.error.unwrap().missing, ["a.png", "art/b.json"]);
    assert_eq!(send(3).await.error.unwrap().missing, ["art/b.png"]);
    assert_eq!(send(4).await.sheets[0].frames, 2);
}

#[test]
#[cfg_attr(not(samples), ignore)]
fn every_sample_draws_or_says_what_is_wrong_with_it() {
    let root = std::path::PathBuf::from(std::env::var_os("MULTIPLANE_SAMPLES").unwrap()).join("sheets");
    let list = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths =
        list(root).flat_map(list).filter(|path| path.extension().is_some_and(|ending| ending == "json"));
    let (studio, mut drawn) = (Studio::on_cpu(), 0);
    for path in paths {
        let name = path.file_name().unwrap().to_str().unwrap();
        let sheet = studio.server.sheet(SheetOptions::file(&path).unwrap()).wait();
        if name.contains("wrong") {
            let error = sheet.err().unwrap().to_string();
            assert!(error.contains(&format!("{name}: meta.related_multi_packs")), "{error}");
        } else {
            assert!(draw(&studio, &sheet.unwrap(), Rows::new(), 64).count(CLEAR) < 64 * 64, "{name}");
            drawn += 1;
        }
    }
    assert!(drawn > 0);
}
