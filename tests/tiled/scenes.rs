//! Maps among a scene's own sprites, layers and worlds.

use multiplane_client::proto::Sort;
use multiplane_client::{BatchOptions, Camera, Map, MapOptions, Rows, SceneOptions, TilemapOptions};

use super::folder::{Folder, GRID, TILESET, layer, map};
use crate::support::art::{self, WHITE};
use crate::support::studio::Studio;

/// Its tiles are as high as four rows of cells.
const TALL: &str =
    r#"<tileset firstgid="1" tilewidth="16" tileheight="32"><image source="tiles.png"/></tileset>"#;

fn load(studio: &Studio, grid: &str, body: &str, layer: i32) -> Map {
    let folder = Folder::new();
    folder.write("map.tmx", map(grid, body));
    studio.scene.load(MapOptions::file(folder.path("map.tmx")).unwrap().layer(layer)).wait().unwrap()
}

fn grid(orientation: &str) -> String {
    format!(r#"orientation="{orientation}" width="4" height="3" tilewidth="16" tileheight="8""#)
}

/// A batch in layer 0 whose sprite is a white post, which stands on its pivot.
fn posts(studio: &Studio) -> multiplane_client::Sprites {
    studio.sprites(art::sheet(&art::paint(2, 8, |_, _| WHITE)).pivot(0.5, 1.0))
}

#[test]
fn storeys_look_the_same_once_they_are_sorted_by_depth() {
    for orientation in ["isometric", "staggered"] {
        let studio = Studio::on_cpu().with_scene(SceneOptions::new().isometric(16.0, 8.0));
        let mut tower = [0; 12];
        tower[5] = 2;
        let upper = layer(r#"offsety="-8""#, &tower.map(|gid| gid / 2));
        let flag = r#"<objectgroup offsety="-12"><object gid="2" x="16" y="16"/></objectgroup>"#;
        let group = format!(r#"<group offsety="-8">{}{upper}{flag}</group>"#, layer("", &tower));
        let map = load(
            &studio,
            &grid(orientation),
            &[TALL, &layer("", &tower.map(|gid| gid / 2)), &group].concat(),
            0,
        );
        let view = studio.view((96, 96));
        view.camera(Camera::new().center(0.0, 0.0));
        let unsorted = studio.shot(&view);
        studio.scene.sort_layer(0, Sort::Depth).wait().unwrap();
        studio.shot(&view).assert_same(&unsorted);
        map.free().wait().unwrap();
        assert!(studio.shot(&view) != unsorted);
    }
}

#[test]
fn a_tile_object_sorts_by_its_foot() {
    // Each reaches down to y = 40, and covers the post.
    for (tileset, object) in [
        ("", r#"x="0" y="40""#),
        (r#"objectalignment="center""#, r#"x="8" y="24""#),
        ("", r#"x="0" y="24" rotation="90""#),
    ] {
        let studio = Studio::on_cpu();
        let tileset = TALL.replace("firstgid", &format!("{tileset} firstgid"));
        load(&studio, GRID, &format!(r#"{tileset}<objectgroup><object gid="1" {object}/></objectgroup>"#), 0);
        let (post, view) = (posts(&studio), studio.view((48, 48)));
        studio.scene.sort_layer(0, Sort::Y).wait().unwrap();
        for (y, shown) in [(39.0, 0), (41.0, 16)] {
            post.set(Rows::new().xy(&[[8.0, y]]));
            assert_eq!(studio.shot(&view).count(WHITE), shown, "{object} and a post at {y}");
        }
    }
}

#[test]
fn tile_objects_are_in_every_world_and_outlast_a_reset() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().worlds(3));
    let view = studio.view((8, 8));
    load(&studio, GRID, &format!(r#"{TILESET}<objectgroup><object gid="1" y="8"/></objectgroup>"#), -1);
    let tile = image::imageops::crop_imm(&Folder::new().open("tiles.png"), 0, 0, 8, 8).to_image();
    for _ in 0..2 {
        assert_eq!(studio.images(&[&view])[0].data[..], tile.repeat(3));
        studio.scene.reset(&[0, 2], true);
    }
}

#[test]
fn a_layer_with_parallax_moves_to_another_layer_like_any_other() {
    let studio = Studio::on_cpu();
    let objects = r#"<objectgroup name="trees" parallaxx="0.9"><object gid="1" x="8" y="24"/></objectgroup>"#;
    let map = load(
        &studio,
        GRID,
        &[TALL, &layer(r#"name="roof" parallaxx="0.9""#, &[1; 12]), objects].concat(),
        -1,
    );
    posts(&studio).set(Rows::new().xy(&[[16.0, 16.0]]));
    let view = studio.view((32, 24));
    let (roof, trees) =
        (map.layer("roof").unwrap().tilemap.unwrap(), map.layer("trees").unwrap().sprites.unwrap());
    for (roof_layer, trees_layer, shown) in [(-1, -1, 16), (5, -1, 0), (-1, 5, 0)] {
        roof.configure(TilemapOptions::new().layer(roof_layer));
        trees.configure(BatchOptions::new().layer(trees_layer));
        assert_eq!(studio.shot(&view).count(WHITE), shown);
    }
}

#[test]
fn a_sprite_at_an_objects_world_position_stands_on_it_in_any_scene() {
    let plain = SceneOptions::new();
    for options in [plain, plain.y_up(true), plain.isometric(16.0, 8.0), plain.isometric(64.0, 16.0)] {
        let studio = Studio::on_cpu().with_scene(options);
        let body = r#"<objectgroup offsetx="4" offsety="2"><object x="16" y="8"/></objectgroup>"#;
        let map = load(&studio, &grid("isometric"), body, -1);
        let world = map.info().objects[0].world.unwrap();
        posts(&studio).set(Rows::new().xy(&[[world.x as f32, world.y as f32]]));
        let view = studio.view((60, 30));
        view.fit(&map);
        assert_eq!(studio.shot(&view).bounds(WHITE), Some([35, 6, 37, 14]), "{options:?}");
    }
}
