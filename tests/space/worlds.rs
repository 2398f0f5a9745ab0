use multiplane_client::*;

use crate::support::studio::{Studio, on, on_both};

const WORLDS: u32 = 5;

/// Fills a scene with some of the worlds, and draws them.
fn draw(studio: &Studio, worlds: &[u32]) -> Image {
    let studio = studio.with_scene(SceneOptions::new().worlds(worlds.len() as u32));
    // The rows of the worlds are mixed, and the last world has none but for its sun.
    let rows = (0..3).flat_map(|thing| (0..).zip(worlds).map(move |(at, &world)| (thing, at, world)));
    let rows: Vec<(u32, u32, u32)> = rows.filter(|&(.., world)| world + 1 < WORLDS).collect();
    let homes: Vec<u32> = rows.iter().map(|&(_, at, _)| at).collect();
    let places: Vec<_> = rows
        .iter()
        .map(|&(thing, _, world)| [thing as f32 - 1.0, 0.5, 0.3 * (world * thing) as f32])
        .collect();
    let ids: Vec<u32> = rows.iter().map(|&(thing, _, world)| 1 + thing + 10 * world).collect();
    studio
        .lit(SolidKind::Plane, on(0).all_worlds(true))
        .set(Rows::new().position([0.0; 3]).scale(20.0).id(99));
    studio.nodes().set(Rows::new().id(&ids).world(&homes).position(&places));
    let hung = || Rows::new().count(ids.len() as u32).world(&homes).parent(&ids);
    studio.lit(SolidKind::Cylinder, on(0)).set(hung().scale(0.8));
    studio
        .scene
        .lamps(on(0))
        .wait()
        .unwrap()
        .set(hung().position([0.0, 1.0, 1.0]).intensity(0.5).radius(3.0));
    studio.squares(2, on(1)).set(hung().position([0.0, 1.0, 0.0]));

    let each =
        |value: fn(f32) -> [f32; 3]| worlds.iter().map(|&world| value(world as f32)).collect::<Vec<_>>();
    let every: Vec<u32> = (0..worlds.len() as u32).collect();
    studio
        .scene
        .suns(on(0))
        .wait()
        .unwrap()
        .set(Rows::new().direction(&each(|world| [world - 2.0, -2.0, -1.0])).world(&every));
    studio.scene.lighting(
        Lighting::new().ambient(&worlds.iter().map(|&world| 0.1 * world as f32).collect::<Vec<_>>()),
    );
    let view = studio.view(ViewOptions::new().size(43, 30).format(Format::Rgb).ids(true).depth(true));
    let eyes: Vec<_> = each(|world| [0.5 * world, 3.0, 5.0]).iter().map(|eye| eye.map(f64::from)).collect();
    view.eye(Eyes::new().position(&eyes));
    for visible in view.visible().wait().unwrap() {
        assert!(visible.ids.iter().all(|&id| id == 99 || id / 10 == worlds[visible.camera as usize]));
    }
    studio.image(&view)
}

#[test]
fn a_world_has_exactly_the_pixels_that_it_would_have_alone() {
    on_both(|studio| {
        let all = draw(studio, &(0..WORLDS).collect::<Vec<_>>());
        for world in 0..WORLDS {
            let (alone, words) =
                (draw(studio, &[world]), 4 * 43 * 30 * world as usize..4 * 43 * 30 * (world as usize + 1));
            assert!(all.picture(world) == &alone.data[..], "world {world}");
            assert!(all.ids.as_ref().unwrap()[words.clone()] == alone.ids.unwrap());
            assert!(all.depths.as_ref().unwrap()[words] == alone.depths.unwrap());
            assert!(world == 0 || all.picture(world) != all.picture(world - 1));
        }
    });
}
