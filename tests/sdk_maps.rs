//! A map's handles and objects, as the Rust SDK finds them.

use multiplane_client::proto::{Document, File};
use multiplane_client::*;

use crate::support::studio::Studio;

const LEVEL: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
  <group name="town"><objectgroup id="1" name="people"/></group>
  <objectgroup id="2" name="people">
    <object id="1" name="hero" type="spawn" x="12" y="4"/>
    <object id="2" name="door"/>
    <object id="3" name="rival" type="spawn"/>
  </objectgroup>
</map>"#;

fn level(studio: &Studio) -> Map {
    let files = vec![File { name: "level.tmx".into(), content: LEVEL.into() }];
    studio.scene.load(MapOptions::document(Document { files }).offset(100.0, 0.0)).wait().unwrap()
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
    let hero = map.object("hero").unwrap().position.unwrap();
    assert_eq!(view.render().wait().unwrap().lens().to_screen(hero.into(), 0.0), [48.0, 16.0]);
}
