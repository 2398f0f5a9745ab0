//! Nodes, and what hangs from them.

use std::f32::consts::FRAC_PI_2;

use multiplane_client::*;

use crate::support::art::{self, BLACK, BLUE, GREEN, RED, WHITE};
use crate::support::studio::{Studio, on, on_both};

#[test]
fn a_subtree_moves_turns_and_scales_with_its_node() {
    on_both(|studio| {
        let (view, nodes, squares) =
            (studio.view((64, 64)), studio.nodes(), studio.squares(4, BatchOptions::new()));
        nodes.set(Rows::new().xy(&[[20.0, 20.0], [10.0, 0.0]]).id(&[1, 2]).parent(&[0, 1]));
        squares.set(Rows::new().xy(&[[0.0, 0.0], [0.0, 4.0]]).parent(&[1, 2]).frame(&[0, 1]));
        let shot = studio.shot(&view);
        assert_eq!((shot.bounds(RED), shot.bounds(GREEN)), (Some([18, 18, 22, 22]), Some([28, 22, 32, 26])));

        nodes.patch(Select::Ids(&[1]), Rows::new().xy([30.0, 10.0]).rotation(FRAC_PI_2).scale(2.0));
        let shot = studio.shot(&view);
        assert_eq!((shot.bounds(RED), shot.bounds(GREEN)), (Some([26, 6, 34, 14]), Some([18, 26, 26, 34])));

        nodes.patch(Select::Ids(&[2]), Rows::new().parent(0));
        assert_eq!(studio.shot(&view).bounds(GREEN), Some([8, 2, 12, 6]));
    });
}

#[test]
fn a_turned_child_of_a_stretched_node_is_sheared() {
    on_both(|studio| {
        for scale in [1.0, 3000.0] {
            let studio = studio.with_scene(SceneOptions::new());
            let (view, nodes, sprites) =
                (studio.view((90, 60)), studio.nodes(), studio.sprites(art::sheet(&art::quadrants())));
            nodes.set(Rows::new().xy(&[[45.0, 30.0]]).id(1).scale_xy([3.0, 1.0]));
            sprites.set(Rows::new().xy(&[[0.0, 0.0]]).parent(1).rotation(0.6).scale(9.0 * scale));
            let (shot, (sin, cos)) = (studio.shot(&view), 0.6f32.sin_cos());
            for (x, y, pixel) in shot.0.enumerate_pixels() {
                let (across, down) = ((x as f32 - 44.5) / 3.0, y as f32 - 29.5);
                let (u, v) = (across * cos + down * sin, down * cos - across * sin);
                let near_a_line =
                    [u, v].iter().any(|at| at.abs() < 0.05 || (at.abs() - 9.0 * scale).abs() < 0.05);
                let inside = u.abs().max(v.abs()) < 9.0 * scale;
                let expected = if inside {
                    [[RED, GREEN], [BLUE, WHITE]][usize::from(v > 0.0)][usize::from(u > 0.0)]
                } else {
                    BLACK
                };
                assert!(near_a_line || pixel.0 == expected, "({x}, {y}) at scale {scale}");
            }
        }
    });
}

#[test]
fn tint_opacity_and_visibility_are_inherited() {
    on_both(|studio| {
        let (view, nodes, squares) =
            (studio.view((8, 8)), studio.nodes(), studio.squares(8, BatchOptions::new()));
        nodes.set(
            Rows::new()
                .count(2)
                .id(&[1, 2])
                .parent(&[0, 1])
                .tint(&[[255, 128, 255, 255], [255, 255, 0, 255]]),
        );
        squares.set(Rows::new().xy(&[[4.0, 4.0]]).parent(2).frame(3));
        assert_eq!(studio.shot(&view).at(4, 4), [255, 128, 0, 255]);
        nodes.set(Rows::new().opacity(0.5));
        assert_eq!(studio.shot(&view).at(4, 4), [64, 32, 0, 255]);
        nodes.set(Rows::new().visible(&[false, true]));
        assert_eq!(studio.shot(&view).at(4, 4), BLACK);
    });
}

#[test]
fn nodes_keep_the_scenes_axes() {
    on_both(|studio| {
        for options in [SceneOptions::new().y_up(true), SceneOptions::new().isometric(16.0, 8.0)] {
            let [hung, loose] = [true, false].map(|hung| {
                let studio = studio.with_scene(options);
                let (view, nodes, squares) =
                    (studio.view((64, 64)), studio.nodes(), studio.squares(4, BatchOptions::new()));
                nodes.set(Rows::new().xy(&[[3.0, 2.0]]).id(1).z(1.0));
                let rows = Rows::new().xy(&[[4.0, 3.0]]).z(1.5);
                squares.set(if hung { Rows::new().xy(&[[1.0, 1.0]]).z(0.5).parent(1) } else { rows });
                studio.shot(&view)
            });
            assert_eq!(hung.count(RED), 16);
            hung.assert_same(&loose);
        }
    });
}

#[test]
fn tilemaps_and_parallax_images_hang_from_nodes() {
    on_both(|studio| {
        let (view, nodes, sheet) = (studio.view((64, 64)), studio.nodes(), studio.sheet(art::palette(4)));
        let map = studio.scene.tilemap(&sheet, TilemapOptions::new().parent(1)).wait().unwrap();
        map.set([0, 0], [2, 1], Tiles::new().tile(&[1, 2]));
        studio.scene.parallax(&sheet, ParallaxOptions::new().parent(1).offset(0.0, 4.0)).wait().unwrap();
        assert_eq!(studio.shot(&view).count(BLACK), 64 * 64, "there is no node yet");

        let bounds = || [GREEN, BLUE, RED].map(|color| studio.shot(&view).bounds(color).unwrap());
        nodes.set(Rows::new().xy(&[[30.0, 20.0]]).id(1));
        assert_eq!(bounds(), [[30, 20, 34, 24], [34, 20, 38, 24], [30, 24, 34, 28]]);
        nodes.set(Rows::new().rotation(FRAC_PI_2).scale(2.0));
        assert_eq!(bounds(), [[22, 20, 30, 28], [22, 28, 30, 36], [14, 20, 22, 28]]);
        nodes.set(Rows::new().rotation(0.0).scale_xy([-1.0, 1.0]).crop([6.0, 6.0]));
        assert_eq!(bounds(), [[26, 20, 30, 24], [24, 20, 26, 24], [26, 24, 30, 26]]);
        nodes.set(Rows::new().layer(3));
        studio.layer(3, LayerOptions::new().visible(false));
        assert_eq!(studio.shot(&view).count(BLACK), 64 * 64);
    });
}

#[test]
fn whatever_takes_a_node_away_takes_its_subtree() {
    let removals: [fn(&Batch); 4] = [
        |roots| roots.remove(Select::Ids(&[1])),
        |roots| roots.remove(Select::Rows(&[0])),
        |roots| roots.set(Rows::new().count(1).id(&[2])),
        |roots| roots.patch(Select::Rows(&[0]), Rows::new().id(9)),
    ];
    for (remove, roots_left) in removals.into_iter().zip([1, 1, 1, 2]) {
        let studio = Studio::on_cpu();
        let (view, roots, limbs) = (studio.view((16, 8)), studio.nodes(), studio.nodes());
        let squares = studio.squares(4, on(7));
        roots.set(Rows::new().xy(&[[4.0, 4.0], [12.0, 4.0]]).id(&[1, 2]));
        limbs.set(Rows::new().count(3).id(&[5, 4, 3]).parent(&[3, 2, 1]));
        squares.set(Rows::new().count(3).parent(&[5, 4, 1]).frame(&[0, 1, 0]));
        assert_eq!(studio.row_counts(), [2, 3, 3]);
        remove(&roots);
        assert_eq!(studio.row_counts(), [roots_left, 1, 1]);
        assert_eq!([RED, GREEN].map(|color| studio.shot(&view).count(color)), [0, 16]);
        roots.free().wait().unwrap();
        assert_eq!(studio.row_counts(), [0, 0]);
    }
}

#[test]
fn a_node_made_again_in_the_same_frame_starts_with_nothing() {
    let studio = Studio::on_cpu();
    let (view, nodes, squares) = (studio.view((8, 8)), studio.nodes(), studio.squares(4, on(0)));
    nodes.set(Rows::new().xy(&[[4.0, 4.0]]).id(1));
    squares.set(Rows::new().count(1).parent(1).scale(2.0));
    assert_eq!(studio.shot(&view).count(RED), 64);
    nodes.remove(Select::Ids(&[1]));
    nodes.append(Rows::new().id(1).xy([2.0, 2.0]));
    squares.append(Rows::new().parent(1).frame(1).scale(1.0));
    let shot = studio.shot(&view);
    assert_eq!((shot.count(RED), shot.bounds(GREEN)), (0, Some([0, 0, 4, 4])));
}

#[test]
fn a_chain_of_a_hundred_thousand_draws_is_followed_and_goes() {
    let studio = Studio::on_cpu();
    let (view, nodes, squares) = (studio.view((8, 8)), studio.nodes(), studio.squares(4, on(0)));
    let ids: Vec<u32> = (1..=100_000).rev().collect();
    let parents: Vec<u32> = ids.iter().map(|id| id - 1).collect();
    nodes.set(
        Rows::new()
            .count(100_000)
            .id(&ids)
            .parent(&parents)
            .xy([0.5, 0.0])
            .crop([1e6, 2.0])
            .crop_at([-1.0, -1.0]),
    );
    squares.set(Rows::new().count(1).parent(100_000).id(3));
    view.follow(Follow::sprite(&squares, 3)).unwrap();
    let image = studio.images(&[&view]).remove(0);
    assert_eq!(image.cameras().next().unwrap().center, [50_000.0, 0.0]);
    assert_eq!(studio.shot(&view).bounds(RED), Some([3, 3, 6, 5]));
    nodes.remove(Select::Ids(&[2]));
    assert_eq!(studio.row_counts(), [1, 0]);
}

#[test]
fn each_world_has_nodes_of_its_own_and_may_share_some() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(3));
        let (view, nodes, squares) = (studio.view((16, 8)), studio.nodes(), studio.squares(2, on(0)));
        let stage = studio.scene.nodes(BatchOptions::new().all_worlds(true)).wait().unwrap();
        stage.set(Rows::new().xy(&[[1.0, 3.0]]).id(9));
        nodes.set(Rows::new().xy(&[[8.0, 0.0], [0.0, 0.0], [4.0, 0.0]]).id(1).parent(9).world(&[2, 0, 1]));
        squares.set(Rows::new().count(3).parent(1).world(&[0, 1, 2]));
        let lefts = || {
            let image = studio.images(&[&view]).remove(0);
            [0, 1, 2].map(|world| {
                image.picture(world).as_chunks().0.iter().position(|&pixel: &[u8; 4]| pixel == RED)
            })
        };
        assert_eq!(lefts(), [Some(32), Some(36), Some(40)]);
        nodes.remove(Select::Rows(&[2]));
        assert_eq!(lefts(), [Some(32), None, Some(40)]);
        stage.remove(Select::Ids(&[9]));
        assert_eq!(studio.row_counts(), [0, 0, 0]);
    });
}

#[test]
fn nodes_glide_between_ticks() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().interpolate(true));
    let (view, nodes, squares) = (studio.view((32, 8)), studio.nodes(), studio.squares(2, on(0)));
    nodes.set(Rows::new().xy(&[[2.0, 4.0]]).id(1));
    squares.set(Rows::new().count(1).parent(1));
    studio.scene.step().wait().unwrap();
    nodes.set(Rows::new().xy(&[[22.0, 4.0]]));
    let left = |moment: Moment| {
        let image = view.render_at(moment).wait().unwrap();
        (0..32).find(|&x| image.pixel(x, 4) == RED)
    };
    let lefts =
        [Tick::Next.fraction(0.25), Tick::Keep.fraction(0.5), Tick::Keep.into(), Tick::Next.fraction(0.0)]
            .map(left);
    assert_eq!(lefts, [6, 11, 21, 21].map(Some));
}

#[test]
fn ten_thousand_crops_cost_no_pass() {
    on_both(|studio| {
        let (view, nodes, squares) = (studio.view((400, 400)), studio.nodes(), studio.squares(16, on(0)));
        let ids: Vec<u32> = (1..=10_000).collect();
        let xy: Vec<_> = (0..10_000).map(|at| [at % 100, at / 100].map(|at| 4.0 * at as f32)).collect();
        nodes.set(Rows::new().xy(&xy).id(&ids).crop([3.0, 2.0]).crop_at([1.0, 0.0]));
        squares.set(Rows::new().count(10_000).parent(&ids));
        studio.shot(&view).assert_each(|x, y| if x % 4 > 0 && y % 4 < 2 { RED } else { BLACK });
        nodes.set(Rows::new().rotation(0.3));
        let stats = studio.stats(&view);
        assert_eq!((stats.surfaces, stats.visible > 9000), (0, true));
    });
}

#[test]
fn turned_and_nested_crops_keep_exactly_the_pixels_inside_them() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((120, 100)), studio.nodes());
        let sprites = studio.sprites(art::sheet(&art::numbered(90, 90)));
        let angles = [0.5, -0.9, 0.4];
        nodes.set(
            Rows::new()
                .xy(&[[60.0, 50.0], [0.0; 2], [0.0; 2]])
                .id(&[1, 2, 3])
                .parent(&[0, 1, 2])
                .rotation(&angles),
        );
        for rotation in [0.0, 0.2] {
            sprites.set(Rows::new().count(1).parent(3).rotation(rotation));
            nodes.set(Rows::new().crop([-1.0; 2]));
            let whole = studio.shot(&view);
            nodes.set(Rows::new().crop([100.0, 60.0]).crop_at([-50.0, -30.0]));
            for (x, y, pixel) in studio.shot(&view).0.enumerate_pixels() {
                let (across, down) = (x as f32 - 59.5, y as f32 - 49.5);
                let outside = [0.5f32, -0.4, 0.0].map(f32::sin_cos).map(|(sin, cos)| {
                    ((across * cos + down * sin).abs() - 50.0).max((down * cos - across * sin).abs() - 30.0)
                });
                let outside = outside.into_iter().fold(f32::MIN, f32::max);
                assert!(
                    outside.abs() < 0.01 || pixel.0 == if outside < 0.0 { whole.at(x, y) } else { BLACK },
                    "({x}, {y})"
                );
            }
        }
    });
}

#[test]
fn scales_that_multiply_past_any_number_end_no_session() {
    let studio = Studio::on_cpu();
    let (view, nodes, squares) = (studio.view((16, 16)), studio.nodes(), studio.squares(4, on(0)));
    let (ids, parents): (Vec<u32>, Vec<u32>) = (0..2000).map(|at| (at + 1, at)).unzip();
    squares.set(Rows::new().count(2000).parent(&ids));
    for (scale, covered) in [([2.0; 2], true), ([1e30; 2], true), ([3.0, 1e-20], false), ([0.0; 2], false)] {
        nodes.set(Rows::new().count(2000).id(&ids).parent(&parents).scale_xy(scale).rotation(0.3));
        assert!(studio.shot(&view).at(0, 0) == RED || !covered);
    }
}

#[test]
fn a_row_with_a_new_parent_does_not_glide_even_among_new_rows() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().interpolate(true));
    let (view, nodes, squares) = (studio.view((64, 64)), studio.nodes(), studio.squares(2, on(0)));
    nodes.set(Rows::new().xy(&[[10.0; 2], [50.0; 2]]).id(&[1, 2]));
    squares.set(Rows::new().xy(&[[20.0; 2]]).id(&[5]).parent(&[1]));
    studio.scene.step().wait().unwrap();
    squares.set(Rows::new().xy(&[[500.0; 2], [-20.0; 2]]).id(&[6, 5]).parent(&[1, 2]));
    assert_eq!(studio.shot_at(Tick::Next.fraction(0.25), &view).bounds(RED), Some([29, 29, 31, 31]));
}

#[test]
fn a_shared_node_can_become_one_in_each_world() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().worlds(2));
    let nodes = studio.scene.nodes(BatchOptions::new().all_worlds(true)).wait().unwrap();
    nodes.set(Rows::new().count(1).id(1));
    studio.squares(2, on(0)).set(Rows::new().count(2).parent(1).world(&[0, 1]));
    assert_eq!(studio.row_counts(), [1, 2]);
    nodes.configure(BatchOptions::new().all_worlds(false));
    nodes.set(Rows::new().count(2).id(1).world(&[0, 1]));
    assert_eq!(studio.row_counts(), [2, 2]);
}
