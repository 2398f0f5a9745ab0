//! Text objects.

use image::RgbaImage;
use multiplane_client::Camera;

use super::folder::{Folder, TILESET, assert_same, map};
use crate::support::art::{BLACK, RED};
use crate::support::studio::Studio;

const GRID: &str = r#"orientation="orthogonal" width="30" height="25" tilewidth="8" tileheight="8""#;

fn text(object: &str, style: &str, words: &str) -> String {
    format!(r#"<object {object}><text fontfamily="DejaVu Sans" {style}>{words}</text></object>"#)
}

fn group(attributes: &str, objects: &str) -> String {
    format!("{TILESET}<objectgroup {attributes}>{objects}</objectgroup>")
}

/// Left, top, right and bottom of the ink.
fn extent(image: &RgbaImage) -> [u32; 4] {
    let inked = image.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 80).map(|(x, y, _)| [x, y, x, y]);
    inked
        .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
        .expect("it is blank")
}

#[test]
fn text_is_where_tiled_puts_it() {
    let folder = Folder::new();
    let isometric = r#"orientation="isometric" width="12" height="12" tilewidth="40" tileheight="20""#;
    let aligns = ["left", "center", "right", "justify"]
        .into_iter()
        .cycle()
        .zip(["top", "center", "bottom"].into_iter().cycle());
    for (number, (across, down)) in aligns.take(12).enumerate() {
        let (rotation, size, wrap) =
            ([0, 0, 25, 0, 90][number % 5], [18, 12][number / 6], u8::from(number % 7 < 4));
        let object = text(
            &format!(r#"x="95" y="30" width="120" height="90" rotation="{rotation}""#),
            &format!(r#"pixelsize="{size}" wrap="{wrap}" halign="{across}" valign="{down}""#),
            if wrap == 1 { "The quick brown foxes jump over" } else { "Two lines\nof it" },
        );
        let grid = [GRID, GRID, isometric][number / 2 % 3];
        let ours = extent(&folder.draw(&map(grid, &group(r#"offsetx="6" offsety="9""#, &object)), ""));
        let theirs = extent(&folder.rasterize("drawn.tmx"));
        // Qt hints glyphs, and rounds advances and the height of a line.
        assert!(
            ours.iter().zip(theirs).all(|(a, b)| a.abs_diff(b) <= 3),
            "{object}: {ours:?} and {theirs:?}"
        );
    }
}

#[test]
fn json_and_templates_give_the_same_picture() {
    let folder = Folder::new();
    let style = r##"pixelsize="21" wrap="1" color="#80ff4000" halign="right" valign="bottom""##;
    let object = |place| {
        text(&format!(r#"{place} width="100" height="90" rotation="10""#), style, "a &lt; b and é\nmore")
    };
    let plain = folder.draw(&map(GRID, &group("", &object(r#"x="40" y="20""#))), "");
    assert_eq!(plain.pixels().max_by_key(|pixel| pixel[3]).unwrap().0, [255, 64, 0, 128]);
    folder.tiled("tiled", &["--export-map", "json", "drawn.tmx", "map.tmj"]);
    assert_same(&folder.render("map.tmj", ""), &plain);
    folder.write("sign.tx", format!("<template>{}</template>", object("")));
    assert_same(
        &folder.draw(&map(GRID, &group("", r#"<object template="sign.tx" x="40" y="20"/>"#)), ""),
        &plain,
    );
}

#[test]
fn a_layer_tints_fades_and_hides_its_text() {
    let folder = Folder::new();
    let strongest = |layer, object| {
        let image = folder
            .draw(&map(GRID, &group(layer, &text(object, r##"pixelsize="60" color="#ffffff""##, "H"))), "");
        image.pixels().max_by_key(|pixel| pixel[3]).unwrap().0
    };
    assert_eq!(strongest(r##"tintcolor="#ff0000" opacity="0.5""##, r#"opacity="0.5""#), [255, 0, 0, 63]);
    assert_eq!([strongest(r#"visible="0""#, ""), strongest("", r#"visible="0""#)], [[0; 4]; 2]);
}

#[test]
fn text_is_in_order_with_the_tile_objects_that_it_overlaps() {
    let folder = Folder::new();
    let block = |x| {
        text(
            &format!(r#"x="{x}" y="0" width="40" height="50""#),
            r##"pixelsize="40" color="#ff0000""##,
            "\u{2588}",
        )
    };
    let tile = |x| format!(r#"<object gid="1" x="{x}" y="30" width="16" height="16"/>"#);
    for (order, on_top) in [("index", [false, true]), ("topdown", [false, false])] {
        let objects = [tile(100), block(0), block(100), tile(0)].concat();
        let image = folder.draw(&map(GRID, &group(&format!(r#"draworder="{order}""#), &objects)), "");
        assert_eq!([8, 108].map(|x| image[(x, 20)].0 == RED), on_top);
        assert_eq!([8, 108].map(|x| image[(x, 35)].0), [RED; 2]);
    }
}

#[test]
fn text_has_its_layers_parallax_and_unloads_with_its_map() {
    let (folder, studio) = (Folder::new(), Studio::on_cpu());
    let objects = text(r#"id="4" x="20" y="10""#, r##"pixelsize="30" color="#ff0000""##, "\u{2588}")
        + r#"<object gid="1"/>"#;
    folder.write("map.tmx", map(GRID, &group(r#"parallaxx="0.5""#, &objects)));
    let view = studio.view_on(128, 64, BLACK);
    view.camera(Camera::new().center(20.0, 32.0));
    studio.shot(&view);
    let empty = studio.scene.list().wait().unwrap();
    let loaded = folder.load(&studio, "map.tmx").unwrap();
    assert_eq!(loaded.info().layers[0].texts, loaded.info().batches[1..]);
    let [first, second] = [0.0, 20.0].map(|x| {
        view.camera(Camera::new().center(x, 32.0));
        studio.shot(&view).bounds(RED).unwrap()
    });
    assert_eq!([first[0], second[0]], [84, 74]);
    assert_eq!(view.pick(80, 30).wait().unwrap(), Some(4));
    loaded.free().wait().unwrap();
    assert_eq!(studio.scene.list().wait().unwrap(), empty);
}
