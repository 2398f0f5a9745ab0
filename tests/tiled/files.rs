//! The ways in which the same map can be saved.

use super::folder::{CELLS, ENCODINGS, Folder, GRID, TILESET, assert_same, encode, layer, map};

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
    folder.image("dots.png", &super::folder::noise(256, 256, 4));
    let dots = r#"<tileset firstgid="100" tilewidth="1" tileheight="1"><image source="dots.png"/></tileset>"#;
    assert_same(
        &folder.draw(&map(GRID, &[dots, TILESET, &layer("", &CELLS)].concat()), ""),
        &expected(&folder),
    );
}
