//! What a client is told about a map.

use multiplane_client::{Error, ErrorCode, MapOptions, SceneOptions};
use multiplane_proto::map_property::Value;
use multiplane_proto::{MapLayerKind, MapProperty, MapShape};

use super::folder::{CELLS, Folder, GRID, TILESET, layer, map};
use crate::support::studio::Studio;

fn listed(properties: &[MapProperty]) -> Vec<(&str, Option<Value>)> {
    properties.iter().map(|property| (property.name.as_str(), property.value.clone())).collect()
}

#[test]
fn properties_of_every_type_come_back_from_both_formats() {
    let (folder, studio) = (Folder::new(), Studio::on_cpu());
    let xml = r##"<properties>
        <property name="note">a &lt; b&#10;c</property>
        <property name="gold" type="int" value="-3"/><property name="speed" type="float" value="2"/>
        <property name="open" type="bool" value="true"/><property name="sky" type="color" value="#80112233"/>
        <property name="unset" type="color" value=""/><property name="music" type="file" value="../a.ogg"/>
        <property name="door" type="object" value="7"/>
        <property name="loot" type="class"><properties><property name="odds" type="float" value="0.5"/></properties></property>
        <property name="waves" type="list"><item type="int" value="4"/><item type="list"><item value="boss"/></item></property>
    </properties>"##;
    folder.write("map.tmx", map(GRID, xml));
    folder.write(
        "map.tmj",
        r##"{"orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 8, "tileheight": 8, "layers": [], "properties": [
            {"name": "note", "type": "string", "value": "a < b\nc"},
            {"name": "gold", "type": "int", "value": -3}, {"name": "speed", "type": "float", "value": 2},
            {"name": "open", "type": "bool", "value": true}, {"name": "sky", "type": "color", "value": "#80112233"},
            {"name": "unset", "type": "color", "value": ""}, {"name": "music", "type": "file", "value": "../a.ogg"},
            {"name": "door", "type": "object", "value": 7}, {"name": "loot", "type": "class", "value": {"odds": 0.5}},
            {"name": "waves", "type": "list", "value": [{"type": "int", "value": 4}, {"type": "list", "value": [{"value": "boss"}]}]}
        ]}"##,
    );
    let expected = [
        ("note", Some(Value::Text("a < b\nc".into()))),
        ("gold", Some(Value::Integer(-3))),
        ("speed", Some(Value::Number(2.0))),
        ("open", Some(Value::Flag(true))),
        ("sky", Some(Value::Color(0x1122_3380))),
        ("unset", None),
        ("music", Some(Value::File("../a.ogg".into()))),
        ("door", Some(Value::Object(7))),
        ("loot.odds", Some(Value::Number(0.5))),
        ("waves.0", Some(Value::Integer(4))),
        ("waves.1.0", Some(Value::Text("boss".into()))),
    ];
    for name in ["map.tmx", "map.tmj"] {
        assert_eq!(listed(&folder.load(&studio, name).unwrap().info().properties), expected, "{name}");
    }
}

#[test]
fn json_from_before_tiled_1_2_is_read() {
    let folder = Folder::new();
    folder.write(
        "map.json",
        r#"{"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [],
            "properties": {"music": "a.ogg"}, "propertytypes": {"music": "file"},
            "tilesets": [{"firstgid": 1, "tiles": {"3": {"image": "tiles.png", "type": "wall"}},
                          "tileproperties": {"3": {"cost": 2}}, "tilepropertytypes": {"3": {"cost": "float"}}}]}"#,
    );
    let map = folder.load(&Studio::on_cpu(), "map.json").unwrap();
    assert_eq!(listed(&map.info().properties), [("music", Some(Value::File("a.ogg".into())))]);
    let tile = &map.info().tilesets[0].tiles[0];
    assert_eq!((tile.id, tile.class_name.as_str()), (3, "wall"));
    assert_eq!(listed(&tile.properties), [("cost", Some(Value::Number(2.0)))]);
}

#[test]
fn objects_inherit_from_templates_and_tiles_in_both_formats() {
    let (folder, studio) = (Folder::new(), Studio::on_cpu());
    let properties = |names: &str, value: u32| {
        let each =
            names.chars().map(|name| format!(r#"<property name="{name}" type="int" value="{value}"/>"#));
        format!("<properties>{}</properties>", each.collect::<String>())
    };
    let tile = format!(r#"<tile id="2" type="enemy">{}</tile>"#, properties("abc", 1));
    folder.write("sets/cast.tsx", format!(r#"<tileset name="cast" tilewidth="8" tileheight="16"><image source="../tiles.png"/>{tile}</tileset>"#));
    folder.write(
        "sets/orc.tj",
        r#"{"type": "template", "tileset": {"firstgid": 5, "source": "cast.tsx"},
            "object": {"name": "orc", "gid": 2147483655, "width": 16, "height": 32, "rotation": 90, "properties": [
                {"name": "b", "type": "int", "value": 2}, {"name": "c", "type": "int", "value": 2}]}}"#,
    );
    let objects = format!(
        r#"<object id="4" template="sets/orc.tj" x="12" y="20">{}</object>
           <object id="5" name="path" type="patrol" x="1" y="2"><polyline points="0,0 3.5,-4"/></object>
           <object id="6"><point/></object><object id="7"><ellipse/></object><object id="8" visible="0"><text>Hi</text></object>"#,
        properties("c", 3),
    );
    let group = format!(
        r#"<group name="town" offsetx="100"><objectgroup name="folk">{objects}</objectgroup></group>"#
    );
    folder.write("map.tmx", map(GRID, &[TILESET, &layer(r#"name="ground""#, &CELLS), &group].concat()));
    folder.tiled("tiled", &["--export-map", "json", "map.tmx", "map.tmj"]);
    for name in ["map.tmx", "map.tmj"] {
        let map = folder.load(&studio, name).unwrap();
        let layers = map.info().layers.iter().map(|layer| (layer.path.as_str(), layer.kind()));
        let kinds = [
            ("ground", MapLayerKind::Tiles),
            ("town", MapLayerKind::Group),
            ("town/folk", MapLayerKind::Objects),
        ];
        assert_eq!(layers.collect::<Vec<_>>(), kinds);
        let shapes: Vec<_> = map.info().objects.iter().map(|object| object.shape()).collect();
        assert_eq!(
            shapes,
            [MapShape::Tile, MapShape::Polyline, MapShape::Point, MapShape::Ellipse, MapShape::Text]
        );

        let orc = map.object("orc").unwrap();
        assert_eq!(
            (orc.id, orc.class_name.as_str(), orc.layer, orc.frame, orc.flip),
            (4, "enemy", 2, Some(18), 1)
        );
        assert_eq!((orc.width, orc.height, orc.rotation), (16.0, 32.0, std::f64::consts::FRAC_PI_2));
        assert_eq!((orc.position, orc.cell), (Some([112.0, 20.0].into()), Some([1.5, 2.5].into())));
        let values = [("a", 1), ("b", 2), ("c", 3)].map(|(name, value)| (name, Some(Value::Integer(value))));
        assert_eq!(listed(&orc.properties), values);
        assert_eq!(map.object("path").unwrap().points, [[0.0, 0.0].into(), [3.5, -4.0].into()]);
        assert_eq!(map.info().objects[4].text, "Hi");
        let cast = &map.info().tilesets[1];
        assert_eq!((cast.name.as_str(), cast.first_gid, cast.first_frame, cast.frames), ("cast", 0, 16, 8));
    }
}

#[test]
fn an_objects_cell_is_the_one_drawn_under_it() {
    let folder = Folder::new();
    // Each tile is one dot, in the middle of the box round its cell.
    folder.image("dots.png", &image::RgbaImage::from_fn(12, 1, |x, _| image::Rgba([x as u8, 0, 0, 255])));
    let tileset = r#"<tileset firstgid="1" tilewidth="1" tileheight="1"><tileoffset x="16" y="-7"/><image source="dots.png"/></tileset>"#;
    let mut rng = fastrand::Rng::with_seed(8);
    // With the line that cuts the corners off that box.
    for (grid, cut) in [
        (r#""orthogonal""#, [0.0, 0.0]),
        (r#""isometric""#, [1.0, 1.0]),
        (r#""staggered" staggeraxis="y""#, [1.0, 1.0]),
        (r#""staggered" staggeraxis="x" staggerindex="even""#, [1.0, 1.0]),
        (r#""hexagonal" staggeraxis="x" hexsidelength="16""#, [1.0, 0.5]),
        (r#""hexagonal" staggeraxis="y" staggerindex="even" hexsidelength="8""#, [0.5, 1.0]),
    ] {
        let objects: String =
            (0..30).map(|_| format!(r#"<object x="{}.3" y="{}.6"/>"#, rng.u8(..70), rng.u8(..40))).collect();
        let body = [tileset, &layer("", &Vec::from_iter(1..13)), "<objectgroup>", &objects, "</objectgroup>"]
            .concat();
        let picture = folder.draw(
            &map(
                &format!(r#"orientation={grid} width="4" height="3" tilewidth="32" tileheight="16""#),
                &body,
            ),
            "",
        );
        let info = folder.load(&Studio::on_cpu(), "drawn.tmx").unwrap().info().clone();
        let mut checked = 0;
        for object in &info.objects {
            let (cell, at, bounds) = (object.cell.unwrap(), object.position.unwrap(), info.bounds.unwrap());
            if !(0.0..4.0).contains(&cell.x) || !(0.0..3.0).contains(&cell.y) {
                continue;
            }
            let distance = |&(x, y, _): &(u32, u32, _)| {
                let (x, y) = (f64::from(x) + bounds.x - at.x, f64::from(y) + bounds.y - at.y);
                let (x, y) = (x.abs() / 32.0, y.abs() / 16.0);
                x.max(y).max(cut[0] * x + cut[1] * y)
            };
            let dots = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0);
            let (_, _, dot) = dots.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
            assert_eq!(dot[0], cell.y as u8 * 4 + cell.x as u8, "{grid}: {object:?}");
            checked += 1;
        }
        assert!(checked > 10, "{grid}");
    }
}

#[test]
fn an_isometric_objects_cell_is_its_place_in_an_isometric_scene() {
    let folder = Folder::new();
    let grid = r#"orientation="isometric" width="4" height="3" tilewidth="32" tileheight="16""#;
    folder.write("map.tmx", map(grid, r#"<objectgroup><object name="spawn" x="40" y="8"/></objectgroup>"#));
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().isometric(32.0, 16.0));
    let map = folder.load(&studio, "map.tmx").unwrap();
    let spawn = map.object("spawn").unwrap();
    assert_eq!((spawn.cell, spawn.position), (Some([2.5, 0.5].into()), Some([32.0, 24.0].into())));
}

#[test]
fn a_map_with_more_objects_than_an_outcome_holds_loads_without_them() {
    let (folder, studio) = (Folder::new(), Studio::on_cpu());
    folder.write("tree.tx", format!(r#"<template><object name="{}"/></template>"#, "tree".repeat(1000)));
    let objects = r#"<object template="tree.tx" gid="1" y="8"/>"#.repeat(1000);
    folder.write("map.tmx", map(GRID, &format!("{TILESET}<objectgroup>{objects}</objectgroup>")));
    let Err(Error::Rejected(error)) = folder.load(&studio, "map.tmx") else { panic!("it loaded") };
    assert!(error.code() == ErrorCode::Limit && error.rule.contains("no_data"), "{error}");
    let map =
        studio.scene.load(MapOptions::file(folder.path("map.tmx")).unwrap().data(false)).wait().unwrap();
    assert!(map.info().objects.is_empty());
    assert_eq!(studio.scene.list().wait().unwrap().batches[0].rows, 1000);
    assert_eq!(folder.render("map.tmx", "")[(0, 0)], folder.open("tiles.png")[(0, 0)]);
}

#[test]
fn the_ids_that_come_back_are_all_that_was_made() {
    let (folder, studio) = (Folder::new(), Studio::on_cpu());
    folder.write("map.tmx", super::generated::generate(&folder, "orthogonal", 7));
    let before = studio.scene.list().wait().unwrap();
    let map = folder.load(&studio, "map.tmx").unwrap();
    assert_ne!(studio.scene.list().wait().unwrap(), before);
    map.free().wait().unwrap();
    assert_eq!(studio.scene.list().wait().unwrap(), before);
}

#[test]
fn a_list_in_json_may_hold_bare_values() {
    let folder = Folder::new();
    folder.write(
        "map.tmj",
        r#"{"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [],
            "properties": {"tags": ["a", [2], {"on": true}]}}"#,
    );
    let map = folder.load(&Studio::on_cpu(), "map.tmj").unwrap();
    let expected = [
        ("tags.0", Value::Text("a".into())),
        ("tags.1.0", Value::Integer(2)),
        ("tags.2.on", Value::Flag(true)),
    ];
    assert_eq!(listed(&map.info().properties), expected.map(|(name, value)| (name, Some(value))));
}

#[test]
fn paths_in_properties_start_from_the_maps_folder() {
    let folder = Folder::new();
    let sound = |name, path| {
        format!(r#"<properties><property name="{name}" type="file" value="{path}"/></properties>"#)
    };
    let tile = format!(r#"<tile id="0">{}<image source="../tiles.png"/></tile>"#, sound("step", "wood.ogg"));
    folder.write("sets/a.tsx", format!("<tileset>{}{tile}</tileset>", sound("unset", "")));
    folder.write(
        "maps/kinds/door.tx",
        format!("<template><object>{}</object></template>", sound("open", "../sfx/creak.ogg")),
    );
    let body = r#"<tileset firstgid="1" source="../sets/a.tsx"/>
        <objectgroup><object template="kinds/door.tx" gid="1"/></objectgroup>"#;
    folder.write("maps/map.tmx", map(GRID, body));
    let map = folder.load(&Studio::on_cpu(), "maps/map.tmx").unwrap();
    let file = |name, path: &str| (name, Some(Value::File(path.into())));
    let expected = [file("step", "../sets/wood.ogg"), file("open", "sfx/creak.ogg")];
    assert_eq!(listed(&map.info().objects[0].properties), expected);
    assert_eq!(listed(&map.info().tilesets[0].properties), [file("unset", "")]);
}
