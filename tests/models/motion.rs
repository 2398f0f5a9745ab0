//! A file's skins and animations.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec3};
use multiplane_client::MeshOptions;
use multiplane_proto::Geometry;
use serde_json::json;

use super::gltf::{CORNERS, Gltf, U8, U16};
use super::stand::{assert_alike, bytes, card, card_at};
use crate::support::studio::on_both;

#[test]
fn each_animation_is_a_clip_that_plays_by_tick() {
    let file = Gltf::with(|file| {
        file.animate(0, "translation", "LINEAR", &[0.0, 2.0], &[Vec3::ZERO, Vec3::X]);
        file.animate(0, "scale", "STEP", &[0.0, 0.5, 1.0], &[Vec3::ONE, Vec3::splat(0.5), Vec3::ONE]);
        file.animate(
            0,
            "rotation",
            "LINEAR",
            &[0.0, 1.0],
            &[Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)],
        );
        file.animate(
            0,
            "translation",
            "CUBICSPLINE",
            &[0.0, 2.0],
            &[0.0, 0.0, 1.0, -1.0, 0.0, 0.0].map(|y| Vec3::Y * y),
        );
        file.json["animations"][0]["name"] = "Slide".into();
    });
    on_both(|studio| {
        let info = studio.info(&file);
        assert_eq!(info.clips, ["Slide", "animation_1", "animation_2", "animation_3"]);
        assert_eq!(info.durations, [2.0, 1.0, 1.0, 2.0]);
        for (clip, milliseconds, expected) in [
            (0, 1000, card_at(|corner| corner + Vec3::X * 0.5)),
            (0, 6500, card_at(|corner| corner + Vec3::X * 0.25)),
            (1, 999, card_at(|corner| corner * 0.5)),
            (2, 250, card_at(|corner| Quat::from_rotation_z(FRAC_PI_2 / 4.0) * corner)),
            (3, 1000, card_at(|corner| corner + Vec3::Y * 0.5)),
            (-1, 1000, card()),
        ] {
            assert_alike(&studio.look_at(&file, clip, milliseconds), &studio.look(expected));
        }
        let ended = studio.look_at(MeshOptions::from(&file).once("Slide"), 0, 6500);
        assert_alike(&ended, &studio.look(card_at(|corner| corner + Vec3::X)));
    });
}

#[test]
fn a_clip_replaces_a_part_of_a_nodes_matrix() {
    let file = Gltf::with(|file| {
        file.json["nodes"][0]["matrix"] = json!(
            Mat4::from_scale_rotation_translation(Vec3::splat(0.5), Quat::IDENTITY, Vec3::X).to_cols_array()
        );
        file.animate(0, "translation", "STEP", &[0.0], &[Vec3::Y]);
    });
    on_both(|studio| {
        assert_alike(&studio.look_at(&file, 0, 0), &studio.look(card_at(|corner| corner * 0.5 + Vec3::Y)))
    });
}

/// The card's top follows node 2, which hangs from node 1. Its own node's place counts for nothing.
pub fn skinned() -> Gltf {
    Gltf::with(|file| {
        file.json["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 0]}, {"children": [2]}, {"translation": [0, 1, 0]}]);
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        let binds = file.floats(&[Mat4::from_translation(-Vec3::Y), Mat4::IDENTITY]);
        file.push("skins", json!({"joints": [2, 1], "inverseBindMatrices": binds}));
        // Joints with no weight may be anything.
        file.attribute("JOINTS_0", |file| file.accessor(&[[0_u8, 1, 200, 200]; 4], U8, "VEC4"));
        file.attribute("WEIGHTS_0", |file| {
            file.normalized(
                &[[255_u8, 0, 0, 0], [0, 255, 0, 0], [0, 255, 0, 0], [100, 100, 0, 0]],
                U8,
                "VEC4",
            )
        });
        file.animate(2, "translation", "LINEAR", &[0.0, 2.0], &[Vec3::Y, Vec3::new(2.0, 1.0, 0.0)]);
    })
}

fn leaning(shares: [f32; 4]) -> Geometry {
    Geometry {
        positions: bytes(&[0, 1, 2, 3].map(|at| Vec3::from(CORNERS[at]) + Vec3::X * shares[at])),
        ..card()
    }
}

#[test]
fn a_skin_moves_each_vertex_by_its_four_strongest_joints() {
    let mut many = skinned();
    many.attribute("WEIGHTS_0", |file| file.floats(&[[0.0, 0.25, 0.0, 0.0_f32]; 4]));
    many.attribute("JOINTS_1", |file| file.accessor(&[[0_u16, 0, 0, 1]; 4], U16, "VEC4"));
    many.attribute("WEIGHTS_1", |file| file.floats(&[[0.25, 0.25, 0.25, 0.1_f32]; 4]));
    on_both(|studio| {
        studio.assert_card(&skinned());
        assert_alike(&studio.look_at(&skinned(), 0, 1000), &studio.look(leaning([1.0, 0.0, 0.0, 0.5])));
        assert_alike(&studio.look_at(&many, 0, 1000), &studio.look(leaning([0.75; 4])));
        assert_eq!(studio.info(&many).ignored, ["all but the four strongest joints of a vertex"]);
    });
}

#[test]
fn a_mirrored_skin_shows_its_fronts() {
    let mut file = skinned();
    file.json["nodes"][1]["scale"] = json!([-1, 1, 1]);
    let twin = Gltf::with(|file| file.json["nodes"][0]["scale"] = json!([-1, 1, 1]));
    on_both(|studio| studio.assert_twins(&file, &twin));
}

#[test]
fn a_clip_that_carries_a_mesh_into_view_is_not_culled() {
    let mut file = skinned();
    file.json["nodes"][1]["translation"] = json!([50, 0, 0]);
    // Both keys are far out of view, and the curve between them is not.
    file.animate(
        1,
        "translation",
        "CUBICSPLINE",
        &[0.0, 1.0],
        &[0.0, 50.0, -200.0, 200.0, 50.0, 0.0].map(|x| Vec3::X * x),
    );
    on_both(|studio| assert_alike(&studio.look_at(&file, 1, 500), &studio.look(card())));
}
