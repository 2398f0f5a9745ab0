//! All the ways in which a file can give vertices and place them.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Mat4, Vec3};
use multiplane_proto::column::Values;
use multiplane_proto::{Column, Geometry, Model, Part, Topology};
use serde_json::json;

use super::gltf::{CORNERS, F32, Gltf, I8, I16, INDICES, U8, U16, U32};
use super::stand::{bytes, card, card_at};
use crate::support::studio::{Studio, on_both};

#[test]
fn strides_small_integers_and_sparse_values_give_the_same_card() {
    let sparse = |file: &mut Gltf, places: &[u8], values: &[[f32; 3]]| {
        let (indices, values) = (
            json!({"bufferView": file.view(places), "componentType": U8}),
            json!({"bufferView": file.view(values)}),
        );
        json!({"count": places.len(), "indices": indices, "values": values})
    };
    let files = [
        Gltf::card(),
        Gltf::with(|file| {
            file.primitive()["indices"] = file.accessor(&INDICES.map(|at| at as u8), U8, "SCALAR").into()
        }),
        Gltf::with(|file| {
            file.primitive()["indices"] = file.accessor(&INDICES.map(|at| at as u16), U16, "SCALAR").into()
        }),
        Gltf::with(|file| {
            // The view ends with the last position, short of a whole stride.
            let view = file.view(&CORNERS.map(|[x, y, z]| [9.0, x, y, z, 9.0]).as_flattened()[..19]);
            file.json["bufferViews"][view]["byteStride"] = 20.into();
            (file.json["accessors"][0]["bufferView"], file.json["accessors"][0]["byteOffset"]) =
                (view.into(), 4.into());
        }),
        Gltf::with(|file| {
            file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
            file.attribute("POSITION", |file| {
                file.accessor(&CORNERS.map(|corner| corner.map(|it| it as i16 * 512)), I16, "VEC3")
            });
            file.json["nodes"][0]["scale"] = json!([1.0 / 512.0, 1.0 / 512.0, 1.0 / 512.0]);
            file.attribute("NORMAL", |file| file.normalized(&[[0_i8, 0, 127]; 4], I8, "VEC3"));
        }),
        // The least of a signed type is -1 too.
        Gltf::with(|file| {
            file.attribute("POSITION", |file| {
                file.normalized(&CORNERS.map(|corner| corner.map(|it| (it * 128.0) as i8)), I8, "VEC3")
            })
        }),
        Gltf::with(|file| {
            file.buffer[12..24].fill(0);
            file.json["accessors"][0]["sparse"] = sparse(file, &[1], &CORNERS[1..2]);
        }),
        Gltf::with(|file| {
            let sparse = sparse(file, &[0, 1, 2, 3], &CORNERS);
            file.json["accessors"][0] =
                json!({"count": 4, "componentType": F32, "type": "VEC3", "sparse": sparse});
        }),
        // Six corners of a million vertices, of which the others count for nothing.
        Gltf::with(|file| {
            let sparse = sparse(file, &[10, 20, 30, 40, 50], &[&CORNERS[..], &[[99.0; 3]]].concat());
            file.json["accessors"][0] =
                json!({"count": 1_000_000, "componentType": F32, "type": "VEC3", "sparse": sparse});
            file.json["accessors"][2] = json!({"count": 1_000_000, "componentType": F32, "type": "VEC2"});
            file.primitive()["indices"] =
                file.accessor(&INDICES.map(|at| 10 * at + 10), U32, "SCALAR").into();
        }),
    ];
    on_both(|studio| {
        for file in &files {
            studio.assert_card(file);
            let info = studio.info(file);
            assert_eq!(
                (info.least, info.most),
                (Some([-1.0, -1.0, 0.0].into()), Some([1.0, 1.0, 0.0].into()))
            );
            assert_eq!((info.vertices, info.triangles, info.parts, info.ignored.len()), (4, 2, 1, 0));
        }
    });
}

#[test]
fn strips_fans_and_loops_become_lists() {
    let file = |mode: u32, indices: &[u32]| {
        Gltf::with(|file| {
            file.primitive()["mode"] = mode.into();
            file.primitive()["indices"] =
                if indices.is_empty() { json!(null) } else { file.accessor(indices, U32, "SCALAR").into() };
        })
    };
    let list = |topology: Topology, indices: &[u32]| Geometry {
        topology: topology.into(),
        indices: bytes(indices),
        ..card()
    };
    on_both(|studio| {
        studio.assert_twins(&file(0, &[]), list(Topology::Points, &[0, 1, 2, 3]));
        studio.assert_twins(&file(1, &[]), list(Topology::Lines, &[0, 1, 2, 3]));
        studio.assert_twins(&file(2, &[]), list(Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]));
        studio.assert_twins(&file(3, &[3, 1, 2]), list(Topology::Lines, &[3, 1, 1, 2]));
        studio.assert_card(&file(5, &[1, 2, 0, 3]));
        studio.assert_card(&file(6, &[]));
    });
}

#[test]
fn normals_and_colours_of_any_type_are_read() {
    let colors = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0_f32]];
    let normals = [[0.0, 1.0, 1.0], [0.0, 0.0, 2.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0_f32]];
    let colored = |values, width| Geometry { colors: Some(Column { values: Some(values), width }), ..card() };
    let levels = colors.map(|color| color.map(|it| (it * 255.0) as u8));
    on_both(|studio| {
        let with =
            |name, accessor: &dyn Fn(&mut Gltf) -> usize| Gltf::with(|file| file.attribute(name, accessor));
        studio.assert_twins(
            &with("NORMAL", &|file| file.floats(&normals)),
            Geometry { normals: bytes(&normals), ..card() },
        );
        let twin = colored(Values::Each(bytes(&levels)), 4);
        studio.assert_twins(&with("COLOR_0", &|file| file.floats(&colors)), twin.clone());
        studio.assert_twins(
            &with("COLOR_0", &|file| file.floats(&colors.map(|[r, g, b, _]| [r, g, b]))),
            twin.clone(),
        );
        studio.assert_twins(&with("COLOR_0", &|file| file.normalized(&levels, U8, "VEC4")), twin);
        // A file's colours are linear, and the protocol's bytes are sRGB.
        let grey = with("COLOR_0", &|file| file.normalized(&[[32768_u16; 3]; 4], U16, "VEC3"));
        studio.assert_twins(&grey, colored(Values::All(bytes(&[188_u8, 188, 188, 255])), 0));
        studio.assert_card(&with("_TEMPERATURE", &|file| file.floats(&[1.0_f32])));
    });
}

#[test]
fn morph_targets_are_baked_at_the_weights_of_the_node_or_else_of_the_mesh() {
    let mut file = Gltf::with(|file| {
        let targets = [Vec3::X, Vec3::Y].map(|change| json!({"POSITION": file.floats(&[change; 4])}));
        file.primitive()["targets"] = json!(targets);
        file.json["meshes"][0]["weights"] = json!([0.5, -0.25]);
    });
    on_both(|studio| studio.assert_twins(&file, card_at(|corner| corner + Vec3::new(0.5, -0.25, 0.0))));
    file.json["nodes"][0]["weights"] = json!([0, 0.75]);
    on_both(|studio| studio.assert_twins(&file, card_at(|corner| corner + Vec3::Y * 0.75)));
}

#[test]
fn a_geometry_with_no_positions_draws_nothing() {
    let colors = Some(Column { values: Some(Values::Each(bytes::<u8>(&[]))), width: 0 });
    let cloud = Geometry { topology: Topology::Points.into(), colors, ..Geometry::default() };
    let parts = [0, 1].map(|geometry| Part { geometry, ..Part::default() }).into();
    let both = Model { parts, geometries: vec![cloud.clone(), card()], ..Model::default() };
    on_both(|studio| {
        for empty in [cloud.clone(), Geometry::default()] {
            assert_eq!(studio.info(empty.clone()).vertices, 0);
            assert!(studio.look(empty).0.pixels().all(|pixel| pixel.0 == [0; 4]));
        }
        studio.assert_card(both.clone());
    });
}

#[test]
fn nodes_nest_shear_and_mirror() {
    let shear = Mat4::from_cols_array(&[
        1.0, 0.0, 0.0, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.25, 0.0, 0.0, 1.0,
    ]);
    let nodes = |nodes, root: u32| {
        Gltf::with(|file| (file.json["nodes"], file.json["scenes"][0]["nodes"]) = (nodes, json!([root])))
    };
    let turned = json!({"children": [0], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], "scale": [1, 0.5, 1], "translation": [0.5, 0, 0]});
    on_both(|studio| {
        let file = nodes(json!([{"mesh": 0, "matrix": shear.to_cols_array()}, turned, {"mesh": 0}]), 1);
        let place =
            |corner| Vec3::X * 0.5 + Vec3::Z.cross(shear.transform_point3(corner) * Vec3::new(1.0, 0.5, 1.0));
        studio.assert_twins(&file, card_at(place));
        let mirrored =
            Geometry { indices: bytes(&[0, 2, 1, 0, 3, 2]), ..card_at(|corner| corner.with_x(-corner.x)) };
        studio.assert_twins(&nodes(json!([{"mesh": 0, "scale": [-1, 1, 1]}]), 0), mirrored);
    });
}

#[test]
fn the_default_scene_is_shown_or_else_the_first_or_else_all_nodes() {
    let studio = Studio::on_cpu();
    let mut file = Gltf::with(|file| {
        file.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0}, {"mesh": 0}]);
        file.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1, 2]}, {"name": "empty"}]);
    });
    assert_eq!(studio.info(&file).parts, 1);
    file.json["scene"] = 1.into();
    assert_eq!(studio.info(&file).parts, 2);
    (file.json["scene"], file.json["scenes"]) = (json!(null), json!([]));
    assert_eq!(studio.info(&file).parts, 3);
}

#[test]
fn instances_are_like_children_of_their_node() {
    let (places, scales) = ([[-1.0, 0.0, 0.0], [1.0, 1.0, 0.0_f32]], [[0.5; 3], [0.25_f32; 3]]);
    let instanced = Gltf::with(|file| {
        let turns = file.normalized(&[[0, 0, 0, i16::MAX], [0, 0, i16::MAX, 0]], I16, "VEC4");
        let attributes =
            json!({"TRANSLATION": file.floats(&places), "ROTATION": turns, "SCALE": file.floats(&scales)});
        file.json["nodes"][0] = json!({"mesh": 0, "translation": [0, -1, 0], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    });
    let child = |at: usize| json!({"mesh": 0, "translation": places[at], "rotation": [0, 0, at, 1 - at], "scale": scales[at]});
    let nested = Gltf::with(|file| {
        file.json["nodes"] = json!([{"translation": [0, -1, 0], "children": [1, 2]}, child(0), child(1)])
    });
    on_both(|studio| studio.assert_twins(&instanced, &nested));
}
