//! A file's nodes as joints, and what those of its scene show as parts, skins and lights.

use std::collections::hash_map::{Entry, HashMap};

use glam::Mat4;
use gltf::json::accessor::Type;
use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Light};
use gltf::json::{self, Index, Node};
use multiplane_proto::{Error, Joint, Model, ModelLight, Part, Skin, limits};
use serde::Deserialize;

use super::accessor::{Accessor, packed};
use super::materials::{Materials, color};
use super::morphs::{self, Morphed};
use super::primitives::{Primitives, Use};
use super::sources::Sources;
use super::{Gltf, INSTANCING, Notes};

/// A model with no geometries, morphs, materials, textures or clips yet.
pub fn read<'a>(
    sources: &Sources<'a>,
    morphed: &Morphed,
    primitives: &mut Primitives<'a>,
    materials: &mut Materials,
    notes: &mut Notes,
) -> Result<Model, Error> {
    let file = sources.file;
    let mut model = Model { joints: joints(file)?, ..Model::default() };
    // By mesh, whether it has a skin or a morph, and a node's own weights: its parts, and whether a skin moves each.
    let mut meshes = HashMap::new();
    let mut skins = HashMap::new();
    for at in shown(file, &model.joints)? {
        let (node, element) = (&file.root.nodes[at], &format!("nodes[{at}]"));
        if let Some(light) = node.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref()) {
            notes.origins.note("lights", model.lights.len(), format_args!("the light of {element}"));
            model
                .lights
                .push(ModelLight { joint: Some(at as u32), ..self::light(file, element, light.light)? });
        }
        if node.camera.is_some() {
            notes.ignore("cameras");
        }
        let Some(index) = node.mesh else { continue };
        let own_weights = node.weights.as_ref().map(|weights| bytemuck::cast_slice::<f32, u32>(weights));
        let morph = morphed.get(&at).copied();
        let key = (index, node.skin.is_some(), morph.is_some(), own_weights);
        if let Entry::Vacant(new) = meshes.entry(key) {
            let mesh = file.get(element, index)?;
            let weights = morphs::weights(node, mesh).iter().copied();
            let weights: Vec<_> = weights.enumerate().filter(|&(_, weight)| weight != 0.0).collect();
            let parts = new.insert(Vec::new());
            for (at, primitive) in mesh.primitives.iter().enumerate() {
                let element = format!("meshes[{index}].primitives[{at}]");
                let (material, uvs) = materials.add(sources, &element, primitive.material, notes)?;
                let used =
                    Use { uvs, skinned: node.skin.is_some(), morphed: morph.is_some(), weights: &weights };
                let geometry = primitives.add(sources, &element, primitive, used, notes)?;
                parts.extend(geometry.map(|(geometry, skinned)| {
                    (Part { geometry, material: Some(material), ..Part::default() }, skinned)
                }));
            }
        }
        let parts = &meshes[&key];
        if let Some(index) = node.skin.filter(|index| !skins.contains_key(index)) {
            notes.origins.note("skins", model.skins.len(), format_args!("skins[{index}]"));
            skins.insert(index, model.skins.len() as u32);
            model.skins.push(skin(sources, element, index, notes)?);
        }
        let first = model.joints.len();
        let instanced = add_instances(sources, element, at, &mut model.joints, notes)?;
        let joints = if instanced { first..model.joints.len() } else { at..at + 1 };
        file.check_limit(
            element,
            "parts",
            (model.parts.len() + joints.len() * parts.len()) as u64,
            limits::MESSAGE_ITEMS,
        )?;
        for (joint, &(part, skinned)) in joints.flat_map(|joint| parts.iter().map(move |part| (joint, part)))
        {
            notes.origins.note("parts", model.parts.len(), element);
            model.parts.push(Part {
                joint: Some(joint as u32),
                skin: node.skin.filter(|_| skinned).map(|index| skins[&index]),
                morph,
                ..part
            });
        }
    }
    if model.parts.is_empty() && model.lights.is_empty() {
        return Err(file.bad("", "its scene has no mesh and no light"));
    }
    Ok(model)
}

/// A node's matrix, unless it has none that does anything.
pub fn matrix(node: &Node) -> Option<Mat4> {
    node.matrix.as_ref().map(Mat4::from_cols_array).filter(|&matrix| matrix != Mat4::IDENTITY)
}

pub fn joint(position: Option<[f32; 3]>, orientation: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Joint {
    Joint {
        position: position.map(|position| position.map(f64::from).into()),
        orientation: orientation.map(|orientation| orientation.map(f64::from).into()),
        scale: scale.map(|scale| scale.map(f64::from).into()),
        ..Joint::default()
    }
}

fn joints(file: Gltf) -> Result<Vec<Joint>, Error> {
    let own = |node: &Node| match matrix(node) {
        Some(matrix) => Joint { matrix: packed(vec![matrix]), ..Joint::default() },
        None => joint(node.translation, node.rotation.map(|rotation| rotation.0), node.scale),
    };
    let mut joints: Vec<_> = file.root.nodes.iter().map(own).collect();
    for (node, at) in file.root.nodes.iter().zip(0..) {
        for &child in node.children.iter().flatten() {
            file.get(format_args!("nodes[{at}].children"), child)?;
            if let Some(other) = joints[child.value()].parent.replace(at).filter(|&other| other != at) {
                let rule = format!(
                    "is a child of both nodes[{other}] and nodes[{at}]: nodes must form trees, with no cycle"
                );
                return Err(file.bad(format_args!("nodes[{child}]"), rule));
            }
        }
    }
    Ok(joints)
}

/// The nodes of the default scene, or else of the first, or else all of them.
fn shown(file: Gltf, joints: &[Joint]) -> Result<Vec<usize>, Error> {
    if file.root.scenes.is_empty() {
        return Ok((0..joints.len()).collect());
    }
    let index = file.root.scene.unwrap_or(Index::new(0));
    let (mut waiting, mut found) = (file.get("scene", index)?.nodes.clone(), vec![false; joints.len()]);
    while let Some(next) = waiting.pop() {
        let node = file.get(format_args!("scenes[{index}].nodes"), next)?;
        if !std::mem::replace(&mut found[next.value()], true) {
            waiting.extend(node.children.iter().flatten());
        }
    }
    Ok((0..joints.len()).filter(|&at| found[at]).collect())
}

fn light(file: Gltf, user: &str, index: Index<Light>) -> Result<ModelLight, Error> {
    let light = file.get(user, index)?;
    let kind = file.valid(format_args!("lights[{index}].type"), light.type_)?;
    let angles = light
        .spot
        .as_ref()
        .map_or([std::f32::consts::FRAC_PI_4, 0.0], |spot| [spot.outer_cone_angle, spot.inner_cone_angle]);
    Ok(ModelLight {
        joint: None,
        sun: kind == punctual::Type::Directional,
        color: color(light.color, 1.0),
        intensity: light.intensity,
        // Some exporters write 0 for none.
        radius: light.range.filter(|&range| range != 0.0),
        cone: (kind == punctual::Type::Spot).then(|| angles.map(|half| 2.0 * f64::from(half)).into()),
    })
}

fn skin(sources: &Sources, user: &str, index: Index<json::Skin>, notes: &mut Notes) -> Result<Skin, Error> {
    let (file, skin) = (sources.file, sources.file.get(user, index)?);
    skin.joints
        .iter()
        .try_for_each(|&joint| file.get(format_args!("skins[{index}].joints"), joint).map(drop))?;
    let joints: Vec<_> = skin.joints.iter().map(|joint| joint.value() as u32).collect();
    let Some(binds) = skin.inverse_bind_matrices else { return Ok(Skin { joints, ..Skin::default() }) };
    let binds =
        Accessor::new(sources, format_args!("skins[{index}].inverseBindMatrices"), binds, &[Type::Mat4])?;
    if binds.count < joints.len() {
        return Err(binds.bad(format!(
            "has {} matrices, and skins[{index}] has {} joints",
            binds.count,
            joints.len()
        )));
    }
    let rows = Vec::from_iter(0..joints.len() as u32);
    Ok(Skin { joints, inverse_binds: binds.counted(rows.len(), notes)?.packed_floats(Some(&rows))? })
}

/// Adds a joint for each of a node's instances, and says whether it has instances.
fn add_instances(
    sources: &Sources,
    element: &str,
    node: usize,
    joints: &mut Vec<Joint>,
    notes: &mut Notes,
) -> Result<bool, Error> {
    #[derive(Deserialize)]
    struct Instancing {
        attributes: HashMap<String, Index<json::Accessor>>,
    }
    let file = sources.file;
    let others = file.root.nodes[node].extensions.as_ref().map(|it| &it.others);
    let Some(Instancing { attributes }) = file.extension(element, others, INSTANCING)? else {
        return Ok(false);
    };
    let mut count = None;
    let mut read = |name: &str, kind| {
        let Some(&index) = attributes.get(name) else { return Ok(Vec::new()) };
        let accessor =
            Accessor::new(sources, format_args!("{element}.extensions.{INSTANCING}.{name}"), index, &[kind])?;
        if *count.get_or_insert(accessor.count) != accessor.count {
            return Err(accessor.bad(format!(
                "has {} elements, unlike the other attributes of the instances of {element}",
                accessor.count
            )));
        }
        file.check_limit(
            element,
            "nodes and instances",
            (joints.len() + accessor.count) as u64,
            limits::MESSAGE_ITEMS,
        )?;
        accessor.counted(usize::MAX, notes)?.floats(None)
    };
    let (positions, orientations, scales) =
        (read("TRANSLATION", Type::Vec3)?, read("ROTATION", Type::Vec4)?, read("SCALE", Type::Vec3)?);
    for at in 0..count.unwrap_or(0) {
        let [position, scale] = [&positions, &scales].map(|all| all.as_chunks().0.get(at).copied());
        notes.origins.note("joints", joints.len(), format_args!("{element}.instances[{at}]"));
        joints.push(Joint {
            parent: Some(node as u32),
            ..joint(position, orientations.as_chunks().0.get(at).copied(), scale)
        });
    }
    Ok(count.is_some())
}
