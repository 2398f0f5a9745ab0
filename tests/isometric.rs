//! Isometric scenes, and tiles among sprites.

use multiplane_client::*;

use crate::support::art::{self, *};
use crate::support::studio::{Shot, Studio, on_both};

/// A 32x16 diamond, as the top of a block that goes `depth` further down.
fn block(depth: u32, color: Rgba) -> image::RgbaImage {
    paint(32, 16 + depth, |x, y| {
        let inset = (x as f32 - 15.5).abs() / 2.0;
        if (inset..(16 + depth) as f32 - inset).contains(&(y as f32 + 0.5)) { color } else { CLEAR }
    })
}

struct Town {
    studio: Studio,
    view: View,
    /// 8x12, standing on its position. It is made before the map, so declaration order cannot help.
    hero: Sprites,
}

impl Town {
    fn new(studio: &Studio) -> Town {
        let studio = studio.with_scene(SceneOptions::new().isometric(32.0, 16.0));
        let hero = studio.sprites(art::sheet(&paint(8, 12, |_, _| RED)).pivot(0.5, 1.0));
        let view = studio.view((128, 128));
        view.camera(Camera::new().center(2.0, 2.0));
        Town { studio, view, hero }
    }

    fn map(&self, tile: SheetOptions) -> Tilemap {
        self.studio.scene.tilemap(&self.studio.sheet(tile), TilemapOptions::new()).wait().unwrap()
    }

    fn with_hero_at(&self, xy: [f32; 2], z: f32) -> Shot {
        self.hero.set(Rows::new().xy(&[xy]).z(z));
        self.studio.shot(&self.view)
    }
}

#[test]
fn sprites_stand_upright_where_the_ratio_and_their_height_put_them() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().isometric(30.0, 20.0).z_height(4.0));
        studio.sprites(solid(2, RED)).set(Rows::new().xy(&[[3.0, 1.0]]).z(2.5));
        let view = studio.view((100, 60));
        assert_eq!(studio.shot(&view).bounds(RED), Some([79, 29, 81, 31]));
        let lens = view.lenses().wait().unwrap()[0];
        assert_eq!(
            (lens.to_screen([3.0, 1.0], 2.5), lens.to_world([80.0, 30.0], 2.5)),
            ([80.0, 30.0], [3.0, 1.0])
        );
    });
}

#[test]
fn depth_is_x_plus_y_and_then_height() {
    on_both(|studio| {
        let town = Town::new(studio);
        let square = town.studio.sprites(solid(200, WHITE));
        let on_top = |xy: [[f32; 2]; 2], z: [f32; 2]| {
            square.set(Rows::new().xy(&xy).z(&z).tint(&[GREEN, BLUE]));
            town.studio.shot(&town.view).at(64, 64)
        };
        assert_eq!(on_top([[2.0, 2.1], [3.0, 1.0]], [0.0, 3.0]), GREEN);
        assert_eq!(on_top([[2.0, 2.0], [3.0, 1.0]], [0.5, 0.25]), GREEN);
        assert_eq!(on_top([[2.0, 2.0], [3.0, 1.0]], [0.5, 0.5]), BLUE);
        assert_eq!(on_top([[4.0, 1e-9], [4.0, 0.0]], [0.0, 1.0]), GREEN);
    });
}

#[test]
fn no_floor_covers_what_stands_on_it() {
    on_both(|studio| {
        let town = Town::new(studio);
        town.map(art::sheet(&block(0, GREEN))).set([0, 0], [5, 5], Tiles::new().tile(0).z(1.0));
        for xy in [[2.0, 2.0], [2.1, 2.1], [2.5, 2.5], [2.95, 2.05], [2.95, 2.9], [2.1, 2.99]] {
            assert_eq!(town.with_hero_at(xy, 1.0).count(RED), 8 * 12, "at {xy:?}");
        }
    });
}

#[test]
fn a_ledge_hides_what_is_behind_it_and_not_what_is_on_it_or_before_it() {
    on_both(|studio| {
        // Its top is two units up, as tall art on the ground and as a skirt under a raised cell.
        let skirt = proto::SheetFrame {
            width: 32,
            height: 48,
            tile_offset: Some([0.0, 32.0].into()),
            ..Default::default()
        };
        let tall = art::sheet(&block(32, BLUE));
        for (tile, z) in [(tall.clone(), 0.0), (tall.packed_frame(skirt), 2.0)] {
            let town = Town::new(studio);
            town.map(tile).patch(&[[2, 2]], Tiles::new().tile(0).z(z));
            for xy in [[1.5, 1.5], [1.9, 2.4], [2.4, 1.9], [1.95, 2.55], [1.9, 1.9]] {
                assert_eq!(town.with_hero_at(xy, 0.0).count(RED), 0, "behind it at {xy:?}");
            }
            for (xy, z) in [
                ([2.0, 2.0], 2.0),
                ([2.2, 2.1], 2.0),
                ([2.9, 2.9], 2.0),
                ([3.0, 2.3], 0.0),
                ([2.3, 3.05], 0.0),
                ([1.9, 2.5], 2.0),
            ] {
                assert_eq!(town.with_hero_at(xy, z).count(RED), 8 * 12, "at {xy:?}, {z}");
            }
        }
    });
}

#[test]
fn maps_of_one_layer_stack_by_height() {
    on_both(|studio| {
        let town = Town::new(studio);
        for (color, z) in [(BLUE, 1.0), (GREEN, 0.0)] {
            town.map(art::sheet(&block(16, color))).patch(&[[2, 2]], Tiles::new().tile(0).z(z));
        }
        assert_eq!(town.studio.shot(&town.view).at(64, 56), BLUE);
    });
}

#[test]
fn tall_tiles_interleave_with_sprites_in_a_flat_layer_sorted_by_y() {
    on_both(|studio| {
        let hero =
            studio.batch(&studio.sheet(solid(4, RED).pivot(0.5, 1.0)), BatchOptions::new().sort(Sort::Y));
        let tree = studio.sheet(art::sheet(&paint(8, 24, |_, _| GREEN)));
        let map = studio.scene.tilemap(&tree, TilemapOptions::new().cell(8.0, 8.0)).wait().unwrap();
        map.patch(&[[0, 2]], Tiles::new().tile(0));
        let view = studio.view((8, 32));
        for (y, z, seen) in [(15.9, 0.0, 0), (16.0, 0.0, 16), (26.0, 0.0, 16), (26.0, 15.0, 16)] {
            hero.set(Rows::new().xy(&[[4.0, y]]).z(z));
            assert_eq!(studio.shot(&view).count(RED), seen, "at {y}");
        }
    });
}

#[test]
fn a_town_far_from_the_origin_looks_the_same() {
    on_both(|studio| {
        let town = Town::new(studio);
        let map = town.map(art::sheet(&block(8, BLUE)));
        map.set([0, 0], [4, 4], Tiles::new().tile(0).z(&[0.0, 0.5, 1.5, 0.25].repeat(4)));
        let near = town.with_hero_at([1.8, 1.5], 0.5);
        map.configure(TilemapOptions::new().origin(1e7, -3e7));
        town.hero.configure(BatchOptions::new().origin(1e7, -3e7));
        town.view.camera(Camera::new().center(1e7 + 2.0, -3e7 + 2.0));
        town.studio.shot(&town.view).assert_same(&near);
    });
}

#[test]
fn cells_far_from_their_maps_origin_sort_as_well() {
    on_both(|studio| {
        let shots = [0, 10_000_000].map(|far| {
            let town = Town::new(studio);
            town.studio.sprites(solid(1, WHITE)).set(Rows::new().xy(&[[-99.0, 0.0]]));
            town.map(art::sheet(&block(32, BLUE))).patch(&[[far + 2, far + 2]], Tiles::new().tile(0));
            town.hero.configure(BatchOptions::new().origin(far.into(), far.into()));
            town.view.camera(Camera::new().center(f64::from(far) + 2.0, f64::from(far) + 2.0));
            town.with_hero_at([1.9, 1.95], 0.0)
        });
        shots[0].assert_same(&shots[1]);
        assert_eq!(shots[1].count(RED), 0);
    });
}

#[test]
fn a_flat_floor_is_under_all_of_a_sprite_whatever_its_pivot() {
    on_both(|studio| {
        let town = Town::new(studio);
        let centred = town.studio.sprites(solid(40, WHITE));
        town.map(art::sheet(&block(0, GREEN))).set([0, 0], [9, 9], Tiles::new().tile(0));
        centred.set(Rows::new().xy(&[[1.9, 1.9]]));
        assert_eq!(town.studio.shot(&town.view).count(WHITE), 1600);

        let map = studio.scene.tilemap(&studio.sheet(solid(8, GREEN)), TilemapOptions::new()).wait().unwrap();
        map.set([0, 0], [4, 4], Tiles::new().tile(0));
        studio
            .batch(&studio.sheet(solid(20, WHITE)), BatchOptions::new().sort(Sort::Y))
            .set(Rows::new().xy(&[[16.0, 15.0]]));
        assert_eq!(studio.shot(&studio.view((32, 32))).count(WHITE), 400);
    });
}

#[test]
fn sprites_beside_a_wall_keep_their_order_and_their_feet() {
    on_both(|studio| {
        let town = Town::new(studio);
        town.map(art::sheet(&block(0, GREEN))).set([0, 0], [5, 5], Tiles::new().tile(0));
        town.map(art::sheet(&block(32, BLUE))).patch(&[[2, 1]], Tiles::new().tile(0));
        town.hero
            .set(Rows::new().xy(&[[1.82, 1.78], [1.45, 1.6]]).scale(3.0).tint(&[WHITE, [90, 0, 0, 255]]));
        let shot = town.studio.shot(&town.view);
        assert_eq!([shot.at(55, 50), shot.at(53, 60), shot.at(70, 50)], [RED, RED, BLUE]);
    });
}

#[test]
fn a_map_on_the_screen_of_an_isometric_scene_is_square() {
    on_both(|studio| {
        let town = Town::new(studio);
        town.studio.scene.layer(0, LayerOptions::new().screen(true)).wait().unwrap();
        town.map(solid(4, GREEN)).set([0, 0], [3, 1], Tiles::new().tile(0));
        assert_eq!(town.studio.shot(&town.view).bounds(GREEN), Some([0, 0, 12, 4]));
    });
}
