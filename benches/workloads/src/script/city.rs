//! `city` as commands. Each prop has a mesh, a material and a batch, all of one number.

use multiplane_proto::command::Kind as Command;
use multiplane_proto::*;

use super::{each, packed, raw, set_rows};
use crate::Picture;
use crate::city::{self, City, Places, Prop};

const LAMPS: u32 = Prop::ALL.len() as u32;
const SUN: u32 = LAMPS + 1;

pub fn set_up(city: &City) -> Vec<Command> {
    let mut commands = vec![lighting()];
    let mut add = |batch: SetBatch, count: usize, columns: Columns| {
        let rows = set_rows(batch.id, Some(count), columns);
        commands.extend([Command::SetBatch(batch), rows]);
    };
    let batch = |id, kind: BatchKind| SetBatch { id, kind: kind.into(), ..SetBatch::default() };
    for (rows, id) in city.batches.iter().zip(0..) {
        let columns = Columns {
            position: each(&rows.places.position),
            orientation: each(&rows.orientation),
            scale: each(&rows.scale),
            tint: each(&rows.tint),
            ..Columns::default()
        };
        let dressing = Some(set_batch::Dressing::Material(id));
        add(SetBatch { mesh: Some(id), dressing, ..batch(id, BatchKind::Meshes) }, rows.tint.len(), columns);
    }
    let lamps = Columns {
        position: each(&city.lamps.places.position),
        tint: each(&city.lamps.tint),
        radius: each(&city.lamps.radius),
        intensity: each(&city.lamps.intensity),
        cone: each(&city.lamps.cone),
        direction: each(&city.lamps.direction),
        ..Columns::default()
    };
    add(batch(LAMPS, BatchKind::Lamps), city.lamps.tint.len(), lamps);
    let [red, green, blue] = city::SUN_COLOR;
    let sun = Columns {
        tint: each(&[[red, green, blue, 255]]),
        intensity: each(&[city::SUN]),
        direction: each(&[city::SUN_DIRECTION]),
        ..Columns::default()
    };
    add(batch(SUN, BatchKind::Suns), 1, sun);
    let props = Prop::ALL.into_iter().zip(0..).flat_map(|(prop, id)| [mesh(id, prop), material(id, prop)]);
    props.chain(commands).collect()
}

pub fn moves(city: &City, view: u32) -> Vec<Command> {
    let [near, far] = city::DEPTHS.map(Some);
    let eye = Eye {
        position: Some(city.eye.into()),
        aim: Some(eye::Aim::Target(city.target.into())),
        lens: Some(eye::Lens::Fov(city::FOV)),
        near,
        far,
        ..Eye::default()
    };
    let places = city.batches.iter().map(|batch| &batch.places).chain([&city.lamps.places]);
    let moves = places.zip(0..).filter(|(places, _)| !places.moving.is_empty());
    let eye = Command::SetEye(SetEye { view, eye: Some(eye), ..SetEye::default() }.into());
    moves.map(|(places, batch)| move_rows(batch, places)).chain([eye]).collect()
}

/// The whole column if most rows move, and otherwise a patch.
fn move_rows(batch: u32, Places { position, moving, .. }: &Places) -> Command {
    if 2 * moving.len() > position.len() {
        return set_rows(batch, None, Columns { position: each(position), ..Columns::default() });
    }
    let moved: Vec<_> = moving.iter().map(|&row| position[row as usize]).collect();
    let columns = Columns { position: each(&moved), ..Columns::default() };
    let select = Selection { by: Some(selection::By::Rows(packed(moving))) };
    Command::PatchRows(PatchRows { batch, select: Some(select), columns: Some(columns.into()) })
}

fn lighting() -> Command {
    let [red, green, blue] = city::AMBIENT_COLOR;
    let color = vec![u32::from_be_bytes([red, green, blue, 0])];
    let lighting = SetLighting {
        sky: color.clone(),
        ground: color,
        ambient: vec![city::AMBIENT],
        shadow_size: Some(city::SHADOW_SIZE),
        cascades: Some(city::CASCADES),
        shadow_distance: Some(city::SHADOW_DISTANCE),
        ..SetLighting::default()
    };
    Command::SetLighting(lighting.into())
}

fn mesh(id: u32, prop: Prop) -> Command {
    let city::Geometry { positions, normals, uvs, colors, indices } = prop.geometry();
    let geometry = Geometry {
        positions: packed(&positions),
        normals: packed(&normals),
        uvs: packed(&uvs),
        colors: each(&colors),
        indices: packed(&indices),
        ..Geometry::default()
    };
    Command::SetMesh(
        SetMesh { id, source: Some(set_mesh::Source::Geometry(geometry)), ..SetMesh::default() }.into(),
    )
}

fn material(id: u32, prop: Prop) -> Command {
    let city::Material { metallic, roughness, color_map, emissive: [red, green, blue], emissive_map } =
        prop.material();
    let mut textures = Vec::new();
    let mut map = |picture: Picture| {
        textures.push(Texture { image: Some(texture::Image::Raw(raw(picture))) });
        TextureMap { texture: textures.len() as u32 - 1, ..TextureMap::default() }
    };
    let material = Material {
        metallic: Some(metallic),
        roughness: Some(roughness),
        color_map: color_map.map(&mut map),
        emissive: Some(LinearColor { red, green, blue, alpha: None }),
        emissive_map: emissive_map.map(&mut map),
        ..Material::default()
    };
    Command::SetMaterial(SetMaterial { id, material: Some(material), textures }.into())
}
