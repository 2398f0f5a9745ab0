//! The ways in which the same map can be saved.

use image::{DynamicImage, ImageFormat};

use super::folder::{
    CELLS, ENCODINGS, Folder, GRID, TILESET, assert_same, compare, encode, layer, map, noise,
};
use crate::support::art;
use crate::support::studio::Studio;

fn expected(folder: &Folder) -> image::RgbaImage {
    folder.draw(&map(GRID, &(TILESET.to_owned() + &layer("", &CELLS))), "")
}

#[test]
fn byte_order_marks_line_ends_and_odd_paths_change_nothing() {
    let folder = Folder::new();
    folder.image("mes décors/été 1.png", &folder.open("tiles.png"));
    let save = |name, text: &str| folder.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    save(
        "jeux/l'un & l'autre.tsx",
        "<tileset tilewidth=\"8\"\ntileheight=\"8\">\n<image source=\"..\\mes d&#233;cors\\été 1.png\"/></tileset>",
    );
    save(
        "jeux/à.tsj",
        "{\"tilewidth\": 8,\n\"tileheight\": 8, \"image\": \"..\\\\Mes d\\u00e9cors\\/été 1.PNG\"}\n",
    );
    for encoding in ENCODINGS {
        let (format, data) = encode(encoding, &CELLS);
        let layer = format!("<layer width=\"4\" height=\"3\"><data {format}>\n  {data}\n</data></layer>");
        for tileset in ["..\\jeux\\l&apos;un &amp; l'autre.tsx", "./../jeux/à.tsj"] {
            save(
                "carte à moi/niveau 1.tmx",
                &map(GRID, &format!(r#"<tileset firstgid="1" source="{tileset}"/>{layer}"#)),
            );
            assert_same(&folder.render("carte à moi/niveau 1.tmx", ""), &expected(&folder));
        }
    }
}

#[test]
fn what_other_tools_write_is_read() {
    let folder = Folder::new();
    let tiles: String = CELLS.iter().map(|gid| format!("<tile gid='{gid}'></tile>")).collect();
    let csv = encode("csv", &CELLS).1;
    let base64 = encode("base64", &CELLS).1;
    for data in [
        format!("<data><!-- cells -->{tiles}</data>"),
        format!("<data encoding='csv'><![CDATA[{}, ]]></data>", csv.replace(',', " ,\t")),
        format!("<data encoding='csv'>{}</data>", csv.replace(',', ".0,")),
        format!("<data encoding='base64' compression=''>{}\n{}</data>", &base64[..30], &base64[30..]),
    ] {
        let text = format!(
            "<!DOCTYPE map SYSTEM 'map.dtd'><map {GRID}>{TILESET}<layer width='4' height='3.0'>{data}</layer></map>"
        );
        assert_same(&folder.draw(&text, ""), &expected(&folder));
    }
}

#[test]
fn a_map_may_have_more_tiles_than_sixteen_bits_count() {
    let folder = Folder::new();
    folder.image("dots.png", &noise(256, 256, 4));
    let dots = r#"<tileset firstgid="100" tilewidth="1" tileheight="1"><image source="dots.png"/></tileset>"#;
    assert_same(
        &folder.draw(&map(GRID, &[dots, TILESET, &layer("", &CELLS)].concat()), ""),
        &expected(&folder),
    );
}

#[test]
fn text_is_read_in_the_encoding_that_it_declares() {
    let folder = Folder::new();
    let tileset = format!("\u{feff}<?xml version='1.0' encoding='UTF-16'?>{TILESET}");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("set.tsx", tileset.encode_utf16().flat_map(order).collect::<Vec<_>>());
        for (encoding, written, name) in [
            ("ISO-8859-1", &b"d\xe9cor"[..], "décor"),
            ("GB2312", b"\xb5\xd8\xc3\xe6", "地面"),
            ("UTF-16", "été".as_bytes(), "été"),
        ] {
            let body = r#"<tileset firstgid="1" source="set.tsx"/>"#.to_owned() + &layer("name='@'", &CELLS);
            let text = map(GRID, &body).replace("UTF-8", encoding);
            let (before, after) = text.split_once('@').unwrap();
            folder.write("map.tmx", [before.as_bytes(), written, after.as_bytes()].concat());
            assert_same(&folder.render("map.tmx", ""), &expected(&folder));
            assert!(folder.load(&Studio::on_cpu(), "map.tmx").unwrap().layer(name).is_some(), "{name}");
        }
    }
}

#[test]
fn images_of_every_format_are_read_as_tiled_reads_them() {
    let folder = Folder::new();
    let image = DynamicImage::from(folder.open("tiles.png")).to_rgb8();
    let png = art::encode(image.clone(), ImageFormat::Png);
    // An Exif chunk after the header, which asks for a quarter turn.
    let exif = b"eXIfMM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let (length, check) = ((exif.len() as u32 - 4).to_be_bytes(), crc32fast::hash(exif).to_be_bytes());
    let turned = [&png[..33], &length, exif, &check, &png[33..]].concat();
    assert_ne!(
        multiplane_import::read_picture(&turned).unwrap(),
        multiplane_import::read_picture(&png).unwrap()
    );
    for (name, file) in [
        ("a.bmp", art::encode(image.clone(), ImageFormat::Bmp)),
        ("a.gif", art::encode(image, ImageFormat::Gif)),
        ("a.png", turned),
    ] {
        folder.write(name, &file);
        let ours = folder.draw(&map(GRID, &(TILESET.replace("tiles.png", name) + &layer("", &CELLS))), "");
        assert_eq!(compare(&ours, &folder.rasterize("drawn.tmx"), 0), Ok(()), "{name}");
        assert!(multiplane_import::read_picture(&file[..file.len() / 2]).is_err(), "{name}");
    }
}

#[test]
fn what_is_never_drawn_is_not_refused() {
    let folder = Folder::new();
    let broken = r#"<tile id="0"><animation><frame tileid="99" duration="9"/></animation></tile></tileset>"#;
    let empty = ENCODINGS.map(|encoding| {
        format!(r#"<layer width="4" height="3"><data {}/></layer>"#, encode(encoding, &[]).0)
    });
    let idle = [
        TILESET.replace(r#"firstgid="1""#, r#"firstgid="20""#).replace("</tileset>", broken),
        r#"<tileset firstgid="100" source=":/automap-tiles.tsx"/>"#.to_owned(),
        layer(r#"visible="0" mode="overlay""#, &[1; 12]),
        format!(r#"<group visible="0">{}</group>"#, layer(r#"mode="overlay""#, &[1; 12])),
    ];
    for part in idle.iter().chain(&empty) {
        assert_same(
            &folder.draw(&map(GRID, &[TILESET, part, &layer("", &CELLS)].concat()), ""),
            &expected(&folder),
        );
    }
}

#[test]
fn a_groups_blend_mode_is_that_of_its_layers() {
    let folder = Folder::new();
    let draw = |top: &str| folder.draw(&map(GRID, &[TILESET, &layer("", &[6; 12]), top].concat()), "");
    let grouped = draw(&format!(r#"<group mode="multiply">{}</group>"#, layer("", &CELLS)));
    assert_same(&grouped, &draw(&layer(r#"mode="multiply""#, &CELLS)));
    assert_ne!(grouped, draw(&layer("", &CELLS)));
}
