//! A map's handles and objects, as the Rust SDK finds them.

use multiplane_client::proto::{Document, File};
use multiplane_client::*;

use crate::support::art::{self, BLUE, RED};
use crate::support::studio::Studio;

const LEVEL: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
  <tileset firstgid="1"/>
  <group name="town"><objectgroup id="1" name="people"/></group>
  <objectgroup id="2" name="people">
    <object id="1" name="hero" type="spawn" x="12" y="4"/>
    <object id="2" name="door"/>
    <object id="3" name="rival" type="spawn"/>
  </objectgroup>
</map>"#;

fn options() -> MapOptions {
    let files = vec![File { name: "level.tmx".into(), content: LEVEL.into() }];
    MapOptions::document(Document { files }).offset(100.0, 0.0)
}

fn level(studio: &Studio) -> Map {
    studio.scene.load(options()).wait().unwrap()
}

#[test]
fn layers_are_found_by_path_before_name_and_objects_by_name_or_class() {
    let map = level(&Studio::on_cpu());
    let id = |name| map.layer(name).map(|layer| layer.info.id);
    assert_eq!([id("town/people"), id("people"), id("roofs")], [Some(1), Some(2), None]);
    assert_eq!(map.object("door").map(|door| door.id), Some(2));
    assert!(map.objects_of_class("spawn").map(|spawn| spawn.id).eq([1, 3]));
    map.free().wait().unwrap();
}

#[test]
fn an_images_lens_finds_an_object_in_a_fitted_map() {
    let studio = Studio::on_cpu();
    let (map, view) = (level(&studio), studio.view((64, 32)));
    view.fit(&map);
    let hero = map.object("hero").unwrap().world.unwrap();
    assert_eq!(view.render().wait().unwrap().lens().to_screen(hero.into(), 0.0), [48.0, 16.0]);
}

fn sheets(studio: &Studio) -> usize {
    studio.scene.list().wait().unwrap().sheets.len()
}

#[test]
fn a_maps_sheets_go_with_its_scene() {
    let studio = Studio::on_cpu();
    let episode = studio.with_scene(SceneOptions::new());
    let maps = [(); 3].map(|()| level(&episode));
    maps[0].free().wait().unwrap();
    let late = episode.scene.load(options());
    assert_eq!(sheets(&studio), 3);
    episode.scene.free().wait().unwrap();
    late.wait().unwrap();
    assert_eq!(sheets(&studio), 0);
    maps.iter().for_each(|map| map.free().wait().unwrap());
}

#[test]
fn a_maps_sheet_outlasts_its_scene_while_another_uses_it() {
    for queued in [false, true] {
        let studio = Studio::on_cpu();
        let episode = studio.with_scene(SceneOptions::new());
        let (map, batch) = (level(&episode), studio.sprites(SheetOptions::rgba(1, 1, vec![0; 4])));
        batch.set_sheet(&map.sheet().unwrap()).unwrap();
        if !queued {
            studio.scene.step().wait().unwrap();
        }
        episode.scene.free().wait().unwrap();
        map.free().wait().unwrap();
        assert_eq!(sheets(&studio), 2);
        batch.free().wait().unwrap();
        map.free().wait().unwrap();
        assert_eq!(sheets(&studio), 1);
    }
}

#[test]
fn a_shift_moves_the_picture_and_not_its_place_in_the_order() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().worlds(2));
    let square = |color| studio.sheet(art::sheet(&art::paint(4, 4, |_, _| color)));
    let tiles = studio.scene.tilemap(&square(RED), TilemapOptions::new().shift(0.0, -8.0)).wait().unwrap();
    tiles.set([0, 2], [1, 1], Tiles::new().tile(0));
    let everywhere = BatchOptions::new().sort(proto::Sort::Y).all_worlds(true).shift(2.0, 0.0);
    studio.batch(&square(BLUE), everywhere).set(Rows::new().xy(&[[2.0, 2.0]]));
    let row = [[RED; 4].concat(), [BLUE; 2].concat()].concat();
    assert_eq!(studio.images(&[&studio.view((6, 4))])[0].data[..], row.repeat(2 * 4));
}
