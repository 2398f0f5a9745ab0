use std::f32::consts::FRAC_PI_2;

use multiplane_client::*;

use super::in_view;
use crate::support::art::{BLACK, RED, WHITE};
use crate::support::studio::{Studio, on, on_both};

/// Node 2 hangs from node 1, which turns x into y and doubles everything. So node 2 is at (4, 10, 0).
fn arm(studio: &Studio) -> Batch {
    let nodes = studio.nodes();
    let rows = Rows::new()
        .id(&[1, 2])
        .parent(&[0, 1])
        .position(&[[4.0, 0.0, 0.0], [5.0, 0.0, 0.0]])
        .scale(&[2.0, 1.0]);
    nodes.set(rows.orientation(&[[0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]]));
    nodes
}

#[test]
fn nodes_move_tint_name_hide_and_remove_meshes() {
    on_both(|studio| {
        let (nodes, blocks, view) = (arm(studio), studio.blocks(on(0)), studio.elevation());
        blocks.set(
            Rows::new()
                .position(&[[1.0, 0.0, 0.0], [-9.0; 3]])
                .parent(&[2, 0])
                .scale_xyz([4.0, 2.0, 2.0])
                .id(&[0, 9]),
        );
        nodes.patch(Select::Ids(&[1]), Rows::new().tint(RED));
        assert_eq!(studio.shot(&view).bounds(RED), Some([22, 4, 26, 12]));
        let image = studio.image(&view);
        assert_eq!(
            (image.id(23, 8), image.depth(23, 8).map(f32::round), in_view(&view)),
            (Some(2), Some(98.0), vec![2, 9])
        );

        nodes.patch(Select::Ids(&[1]), Rows::new().position([400.0, 0.0, 0.0]));
        assert_eq!((studio.shot(&view).count(RED), in_view(&view)), (0, vec![9]));
        nodes.patch(Select::Ids(&[1]), Rows::new().position([-4.0, -20.0, 0.0]));
        assert_eq!(studio.shot(&view).bounds(RED), Some([14, 24, 18, 32]));
        nodes.patch(Select::Ids(&[1]), Rows::new().visible(false));
        assert_eq!((studio.shot(&view).count(RED), in_view(&view)), (0, vec![9]));
        nodes.remove(Select::Ids(&[1]));
        assert_eq!((studio.row_counts(), studio.shot(&view).count(WHITE)), (vec![0, 1], 8));
    });
}

#[test]
fn nodes_that_stand_still_move_no_box() {
    let studio = Studio::on_cpu();
    let (nodes, blocks, view) = (studio.nodes(), studio.blocks(on(0)), studio.elevation());
    let ids: Vec<u32> = (1..=100).collect();
    nodes.set(Rows::new().id(&ids));
    blocks.set(Rows::new().count(100).parent(&ids));
    let moved = || studio.stats(&view).space.unwrap().moved;
    assert_eq!([moved(), moved()], [100, 0]);
    nodes.patch(Select::Ids(&[7]), Rows::new().position([1.0; 3]));
    assert_eq!([moved(), moved()], [1, 0]);
}

#[test]
fn lamps_and_suns_that_hang_from_nodes_are_like_those_placed_there() {
    on_both(|studio| {
        for sun in [false, true] {
            let [hung, placed] = [true, false].map(|hung| {
                let studio = studio.with_scene(SceneOptions::new());
                let _arm = arm(&studio);
                studio
                    .lit(SolidKind::Box, on(0))
                    .set(Rows::new().position([0.0; 3]).scale_xyz([40.0, 40.0, 1.0]));
                let rows = match hung {
                    true => Rows::new().parent(2).direction([-1.0, 0.0, -1.0]),
                    false => Rows::new().direction([0.0, -1.0, -1.0]),
                };
                let position = if hung { [-1.0, 0.0, 3.0] } else { [4.0, 8.0, 6.0] };
                match sun {
                    true => studio.scene.suns(on(0)).wait().unwrap().set(rows),
                    false => studio
                        .scene
                        .lamps(on(0))
                        .wait()
                        .unwrap()
                        .set(rows.position(position).cone(1.0).radius(30.0).intensity(200.0)),
                }
                studio.scene.lighting(Lighting::new().ambient(0.0));
                studio.shot(&studio.elevation())
            });
            assert!(hung.at(24, 17)[0] > 100 && (sun || hung.at(24, 6) == BLACK));
            assert!(hung.0.iter().zip(placed.0.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
        }
    });
}

#[test]
fn an_eye_rides_on_a_node_and_sees_nothing_once_that_is_gone() {
    on_both(|studio| {
        let (nodes, view) = (studio.nodes(), studio.elevation());
        studio.blocks(on(0)).set(Rows::new().position([-30.0, 7.0, -3.0]).scale(2.0).tint(RED));
        nodes.set(Rows::new().id(&[4]).position([0.0, 5.0, 0.0]).yaw(FRAC_PI_2).scale(3.0));
        view.eye(Eye::new().parent(4).position([0.0, 0.0, 1.0]));
        assert_eq!(studio.shot(&view).bounds(RED), Some([22, 17, 24, 19]));
        let image = studio.image(&view);
        assert!((image.depth(22, 17).unwrap() - 32.0).abs() < 1e-3);
        assert!((image.sight().unwrap().eye.position[0] - 3.0).abs() < 1e-6);
        nodes.remove(Select::Ids(&[4]));
        assert_eq!((studio.shot(&view).count(RED), in_view(&view)), (0, vec![]));
    });
}

#[test]
fn a_mesh_that_is_replaced_by_a_larger_one_is_seen_in_the_same_frame() {
    on_both(|studio| {
        let (mesh, view) = (studio.server.mesh(SolidKind::Box).wait().unwrap(), studio.elevation());
        let walls = studio.scene.meshes(&mesh, None, on(0)).wait().unwrap();
        walls.set(Rows::new().position([30.0, 0.0, 0.0]).scale(-1.0).id(3));
        assert_eq!(studio.image(&view).id(39, 20), Some(0));
        mesh.replace(Solid::new(SolidKind::Box).size([24.0, 2.0, 2.0])).wait().unwrap();
        let image = studio.image(&view);
        assert_eq!(
            (image.id(39, 20), image.id(37, 20), image.depth(39, 20).map(f32::round)),
            (Some(3), Some(0), Some(99.0))
        );
    });
}
