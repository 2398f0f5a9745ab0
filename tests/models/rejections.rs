//! Bad meshes and materials get an error that names the field, the row and the rule, and change nothing.

use glam::{Vec3, Vec4};
use multiplane_proto::ErrorCode::{
    BadImage, Conflict, Limit, Missing, NotFinite, OutOfRange, UnknownId, WrongLength,
};
use multiplane_proto::command::Kind;
use multiplane_proto::set_mesh::Source;
use multiplane_proto::*;

use super::stand::{bytes, card};
use crate::support::victim::Victim;

fn mesh(source: Source) -> Kind {
    Kind::SetMesh(SetMesh { source: Some(source), ..SetMesh::default() }.into())
}

fn solid(kind: SolidKind, size: [f64; 3], segments: u32) -> Kind {
    mesh(Source::Solid(Solid { kind: kind.into(), size: Some(size.into()), segments: Some(segments) }))
}

fn geometry(change: impl FnOnce(&mut Geometry)) -> Kind {
    let mut geometry = card();
    change(&mut geometry);
    mesh(Source::Geometry(geometry))
}

/// The card on the second of two joints, which a clip moves.
fn sound() -> Model {
    let track = Track {
        joint: 1,
        channel: Channel::Scale.into(),
        times: bytes(&[0.0, 1.0_f32]),
        values: bytes(&[Vec3::ONE; 2]),
        ..Track::default()
    };
    Model {
        parts: vec![Part { joint: Some(1), ..Part::default() }],
        geometries: vec![card()],
        joints: vec![Joint::default(), Joint { parent: Some(0), ..Joint::default() }],
        skins: vec![Skin { joints: vec![0], ..Skin::default() }],
        lights: vec![ModelLight::default()],
        clips: vec![ModelClip { name: "Grow".into(), tracks: vec![track] }],
        ..Model::default()
    }
}

fn model(change: impl FnOnce(&mut Model)) -> Kind {
    let mut model = sound();
    change(&mut model);
    mesh(Source::Model(model))
}

fn material(image: Option<texture::Image>, change: impl FnOnce(&mut Material)) -> Kind {
    let mut material =
        Material { color_map: image.as_ref().map(|_| TextureMap::default()), ..Material::default() };
    change(&mut material);
    Kind::SetMaterial(
        SetMaterial { id: 0, material: Some(material), textures: vec![Texture { image }] }.into(),
    )
}

#[tokio::test]
async fn bad_solids_and_geometries() {
    let (nan, weights) =
        (bytes(&[Vec3::X, Vec3::Y, Vec3::NAN, Vec3::Z]), bytes(&[Vec4::X, -Vec4::X, Vec4::X, Vec4::X]));
    let colors = Column { values: Some(column::Values::Each(bytes(&[0_u32; 3]))), width: 0 };
    let cases = vec![
        (Kind::SetMesh(Box::default()), Missing, "set_mesh.source", None, "must be set"),
        (solid(SolidKind::Unspecified, [1.0; 3], 8), Missing, "set_mesh.solid.kind", None, "must be set"),
        (
            solid(SolidKind::Box, [1.0, 0.0, 1.0], 8),
            OutOfRange,
            "set_mesh.solid.size.y",
            None,
            "0.0 is not between",
        ),
        (
            solid(SolidKind::Sphere, [1.0; 3], 2),
            OutOfRange,
            "set_mesh.solid.segments",
            None,
            "2 is not between 3 and 1024",
        ),
        (
            solid(SolidKind::Capsule, [2.0, 1.0, 2.0], 8),
            OutOfRange,
            "set_mesh.solid.size.y",
            None,
            "at least as high",
        ),
        (geometry(|it| it.positions.clear()), Missing, "set_mesh.geometry.positions", None, "must be set"),
        (
            geometry(|it| it.positions.truncate(47)),
            WrongLength,
            "set_mesh.geometry.positions",
            None,
            "has 47 bytes",
        ),
        (geometry(|it| it.positions = nan.clone()), NotFinite, "set_mesh.geometry.positions", Some(2), "NaN"),
        (geometry(|it| it.normals = nan.clone()), NotFinite, "set_mesh.geometry.normals", Some(2), "NaN"),
        (
            geometry(|it| it.uvs.truncate(24)),
            WrongLength,
            "set_mesh.geometry.uvs",
            None,
            "its length is 3, not 4",
        ),
        (
            geometry(|it| it.colors = Some(colors)),
            WrongLength,
            "set_mesh.geometry.colors",
            None,
            "its length is 3, not 4",
        ),
        (
            geometry(|it| it.indices = bytes(&[0, 1, 4])),
            OutOfRange,
            "set_mesh.geometry.indices",
            Some(2),
            "4 is past the vertices, of which there are 4",
        ),
        (
            geometry(|it| it.indices.clear()),
            WrongLength,
            "set_mesh.geometry.positions",
            None,
            "do not make whole triangles",
        ),
        (geometry(|it| it.topology = 9), OutOfRange, "set_mesh.geometry.topology", None, "9 is not"),
        (
            geometry(|it| it.weights = weights.clone()),
            Missing,
            "set_mesh.geometry.joints",
            None,
            "go together",
        ),
        (
            geometry(|it| (it.joints, it.weights) = (bytes(&[0_u64; 4]), weights.clone())),
            OutOfRange,
            "set_mesh.geometry.weights",
            Some(1),
            "-1",
        ),
    ];
    Victim::new().await.reject_each(cases).await;
}

#[tokio::test]
async fn bad_morphs() {
    let morphed = |change: &dyn Fn(&mut Model)| {
        model(|it| {
            it.geometries[0].targets =
                vec![MorphTarget { positions: bytes(&[Vec3::X * 1e9; 4]), ..Default::default() }; 3];
            (it.morphs, it.parts[0].morph) = (vec![Morph { weights: bytes(&[0.0_f32; 3]) }], Some(0));
            it.clips[0].tracks[0].set_channel(Channel::Weights);
            change(it)
        })
    };
    let crowd = |it: &mut Model| {
        it.geometries[0].targets =
            vec![MorphTarget { positions: bytes(&[Vec3::X; 4]), ..Default::default() }; 2];
        it.geometries[0].indices = bytes(&[0_u32; 300_000]);
        it.morphs = vec![Morph { weights: bytes(&[1.0_f32; 3]) }; 500];
        it.parts = (0..500).map(|morph| Part { morph: Some(morph), ..Part::default() }).collect();
    };
    let cases = vec![
        (
            morphed(&|it| it.parts[0].morph = Some(1)),
            OutOfRange,
            "set_mesh.model.parts[0].morph",
            None,
            "1 is past the morphs",
        ),
        (
            morphed(&|it| it.clips[0].tracks[0].morph = 1),
            OutOfRange,
            "set_mesh.model.clips[0].tracks[0].morph",
            None,
            "1 is past the morphs",
        ),
        (
            morphed(&|it| it.morphs[0].weights.clear()),
            Missing,
            "set_mesh.model.morphs[0].weights",
            None,
            "must be set",
        ),
        (
            morphed(&|it| it.morphs[0].weights = bytes(&[0.0, f32::NAN, 0.0])),
            NotFinite,
            "set_mesh.model.morphs[0].weights",
            Some(1),
            "NaN",
        ),
        (
            morphed(&|it| it.geometries[0].targets.push(MorphTarget::default())),
            WrongLength,
            "set_mesh.model.parts[0].morph",
            None,
            "has 4 targets",
        ),
        (
            morphed(&|it| it.geometries[0].targets[1].positions.truncate(36)),
            WrongLength,
            "set_mesh.model.geometries[0].targets[1].positions",
            None,
            "its length is 3, not 4",
        ),
        (
            morphed(&|it| it.clips[0].tracks[0].values.truncate(20)),
            WrongLength,
            "set_mesh.model.clips[0].tracks[0].values",
            None,
            "its length is 5, not 6",
        ),
        (
            morphed(&|it| it.clips[0].tracks[0].values = bytes(&[1e11_f32; 6])),
            OutOfRange,
            "set_mesh.model.parts[0]",
            None,
            "over 1e18",
        ),
        (morphed(&crowd), Limit, "set_mesh.model", None, "bytes"),
    ];
    Victim::new().await.reject_each(cases).await;
}

#[tokio::test]
async fn bad_models() {
    let once = SetMesh {
        source: Some(Source::Model(sound())),
        once: vec!["Grow".into(), "Run".into()],
        ..SetMesh::default()
    };
    let huge = Some([1e12; 3].into());
    let crowd = |model: &mut Model| {
        model.parts = vec![model.parts[0]; 30_000];
        model.clips.resize(3000, ModelClip::default());
    };
    let cases = vec![
        (mesh(Source::Model(Model::default())), Missing, "set_mesh.model.parts", None, "must be set"),
        (Kind::SetMesh(once.into()), UnknownId, "set_mesh.once", Some(1), "no clip named \"Run\""),
        (
            model(|it| it.parts[0].geometry = 1),
            OutOfRange,
            "set_mesh.model.parts[0].geometry",
            None,
            "1 is past the geometries",
        ),
        (
            model(|it| it.parts[0].material = Some(0)),
            OutOfRange,
            "set_mesh.model.parts[0].material",
            None,
            "0 is past the materials",
        ),
        (
            model(|it| it.parts[0].joint = Some(2)),
            OutOfRange,
            "set_mesh.model.parts[0].joint",
            None,
            "2 is past the joints",
        ),
        (
            model(|it| it.parts[0].skin = Some(0)),
            Conflict,
            "set_mesh.model.parts[0].skin",
            None,
            "no joints and weights",
        ),
        (model(|it| it.joints[0].parent = Some(1)), Conflict, "set_mesh.model.joints[0]", None, "cycle"),
        (
            model(|it| it.joints[1].parent = Some(5)),
            OutOfRange,
            "set_mesh.model.joints[1].parent",
            None,
            "5 is past",
        ),
        (
            model(|it| it.joints[1].orientation = Some([0.0; 4].into())),
            OutOfRange,
            "set_mesh.model.joints[1].orientation",
            None,
            "is zero",
        ),
        (
            model(|it| it.joints[0].matrix = bytes(&[0_u32; 12])),
            WrongLength,
            "set_mesh.model.joints[0].matrix",
            None,
            "needs 64",
        ),
        (
            model(|it| (it.joints[0].scale, it.joints[1].scale) = (huge, huge)),
            OutOfRange,
            "set_mesh.model.parts[0]",
            None,
            "over 1e18",
        ),
        (
            model(|it| {
                (it.joints[0].scale, it.clips[0].tracks[0].values) = (huge, bytes(&[Vec3::splat(1e11); 2]))
            }),
            OutOfRange,
            "set_mesh.model.parts[0]",
            None,
            "over 1e18",
        ),
        (
            model(|it| it.skins[0].joints.push(7)),
            OutOfRange,
            "set_mesh.model.skins[0].joints",
            Some(1),
            "7 is past",
        ),
        (
            model(|it| it.lights[0].intensity = -1.0),
            OutOfRange,
            "set_mesh.model.lights[0].intensity",
            None,
            "-1.0",
        ),
        (
            model(|it| it.clips[0].tracks[0].joint = 2),
            OutOfRange,
            "set_mesh.model.clips[0].tracks[0].joint",
            None,
            "2 is past",
        ),
        (
            model(|it| it.clips[0].tracks[0].channel = 0),
            Missing,
            "set_mesh.model.clips[0].tracks[0].channel",
            None,
            "must be set",
        ),
        (
            model(|it| it.clips[0].tracks[0].times = bytes(&[1.0, 0.0_f32])),
            OutOfRange,
            "set_mesh.model.clips[0].tracks[0].times",
            Some(1),
            "before",
        ),
        (
            model(|it| it.clips[0].tracks[0].values.truncate(12)),
            WrongLength,
            "set_mesh.model.clips[0].tracks[0].values",
            None,
            "1, not 2",
        ),
        (model(crowd), Limit, "set_mesh.model.clips", None, "times the joints and parts"),
    ];
    Victim::new().await.reject_each(cases).await;
}

#[tokio::test]
async fn bad_materials() {
    let raw =
        |length| Some(texture::Image::Raw(RawImage { width: 2, height: 1, rgba: vec![0; length].into() }));
    let file = Some(texture::Image::File("words".into()));
    let map = |texture, rotation| Some(TextureMap { texture, rotation, ..TextureMap::default() });
    let negative = Some(LinearColor { green: -1.0, ..LinearColor::default() });
    let cases = vec![
        (
            material(None, |it| it.roughness = Some(1.5)),
            OutOfRange,
            "set_material.material.roughness",
            None,
            "1.5 is not between 0.0 and 1.0",
        ),
        (
            material(None, |it| it.cutoff = Some(f32::NAN)),
            NotFinite,
            "set_material.material.cutoff",
            None,
            "NaN",
        ),
        (
            material(None, |it| it.emissive = negative),
            OutOfRange,
            "set_material.material.emissive.green",
            None,
            "-1.0",
        ),
        (
            material(None, |it| it.normal_map = map(1, 0.0)),
            OutOfRange,
            "set_material.material.normal_map.texture",
            None,
            "1 is past the textures",
        ),
        (
            material(None, |it| it.normal_map = map(0, 0.0)),
            Missing,
            "set_material.textures[0].image",
            None,
            "must be set",
        ),
        (
            material(raw(8), |it| it.color_map = map(0, f64::NAN)),
            NotFinite,
            "set_material.material.color_map.rotation",
            None,
            "NaN",
        ),
        (material(raw(7), |_| ()), WrongLength, "set_material.textures[0].raw.rgba", None, "needs 8"),
        (material(file, |_| ()), BadImage, "set_material.textures[0].file", None, "not a PNG"),
    ];
    Victim::new().await.reject_each(cases).await;
}
