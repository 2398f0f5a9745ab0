//! The lights of a shot.

use glam::{DVec3, Vec3};
use multiplane_import::srgb::SRGB;
use multiplane_proto::columns::Attribute;
use multiplane_proto::{BatchKind, Error, limits};

use super::Shine;
use super::finder::{Finder, Space, Standing};
use super::parts::Purpose;
use super::postures::{INSTANCES, Postures};
use crate::draw::{Lamp, Shots, Sun};
use crate::state::{Batch, in_world};

/// More light than this would show nothing more, and could make a sum infinite.
const BRIGHTEST: f32 = 1e24;

/// A lamp or a sun in the world.
struct Light {
    position: DVec3,
    direction: DVec3,
    shine: Shine,
}

/// The ambient light of a world, from above and from below, and its exposure.
pub(super) fn ambient(Space { scene, .. }: Space, world: u32) -> ([Vec3; 2], f32) {
    let lighting = scene.lighting();
    let [[ambient], [exposure]] = [(&lighting.ambient, 0.3), (&lighting.exposure, 1.0)]
        .map(|(list, default)| in_world(list, world).unwrap_or([default]));
    let colors = [(&lighting.sky, 0xffff_ff00), (&lighting.ground, 0x8080_8000)].map(|(list, default)| {
        let [color]: [u32; 1] = in_world(list, world).unwrap_or([default]);
        linear(color.swap_bytes() | 255 << 24) * ambient * exposure
    });
    (colors, exposure)
}

/// Adds those that the last search found, if they reach into the volume.
pub(super) fn add_lamps(
    purpose @ Purpose { space, world, frustum, volume, .. }: Purpose,
    exposure: f32,
    finder: &mut Finder,
    postures: &mut Postures,
    shots: &mut Shots,
) -> Result<(), Error> {
    let has_lamps = |batch: &Batch| space.stage.mesh_of(batch).is_none_or(|mesh| mesh.lamps.is_some());
    let mut lights = Vec::new();
    finder.visit(space, world, has_lamps, |standing| {
        list(purpose, standing, false, postures, shots, &mut lights)?;
        for Light { position, direction, shine } in lights.drain(..) {
            let lamp = Lamp {
                position: frustum.point(position).as_vec3(),
                // Its fourth power is taken.
                radius: shine.radius.min(1e9),
                color: (shine.color * exposure).min(Vec3::splat(BRIGHTEST)),
                padding: [0.0; 4],
                direction: (frustum.turn * direction).as_vec3(),
                cone: shine.falloff(),
            };
            let shines = lamp.radius > 0.0 && lamp.color.max_element() > 0.0 && lamp.position.is_finite();
            shots
                .lamps
                .extend((shines && volume.touches(&shine.extent(position, direction))).then_some(lamp));
        }
        Ok(())
    })
}

/// Adds a world's suns. If one has a shadow it comes first, and its direction in the world is returned.
pub(super) fn add_suns(
    purpose @ Purpose { space: space @ Space { scene, cast, .. }, world, frustum, .. }: Purpose,
    exposure: f32,
    finder: &mut Finder,
    postures: &mut Postures,
    shots: &mut Shots,
) -> Result<Option<DVec3>, Error> {
    let (mut suns, mut caster) = (Vec::new(), None);
    for (id, batch) in cast.suns.iter().filter_map(|&id| Some((id, scene.batches.get(id)?))) {
        let (before, every) = (suns.len(), 0..if batch.all_worlds { batch.rows() as u32 } else { 0 });
        let own = batch.by_world().filter(|_| !batch.all_worlds).into_iter().flat_map(|it| it.rows_of(world));
        finder.charge(1 + every.clone().chain(own.clone()).count() as u64)?;
        finder.reader().visit(space, world, (id, batch), every.chain(own), &mut |standing| {
            list(purpose, standing, true, postures, shots, &mut suns)?;
            suns.retain(|sun| sun.direction != DVec3::ZERO && sun.shine.color.max_element() > 0.0);
            Error::check_limit("render", "suns in a world", suns.len() as u64, limits::WORLD_SUNS)
        })?;
        caster = caster.or((batch.shadows && suns.len() > before).then_some(before));
    }
    if !cast.has_lights {
        let default = |attribute| BatchKind::Suns.default_of(attribute).map(f32::from_bits);
        let direction = Vec3::from_slice(&default(Attribute::Direction)).as_dvec3().normalize();
        let shine =
            Shine { color: Vec3::splat(default(Attribute::Intensity)[0]), radius: 0.0, cone: [0.0; 2] };
        (suns, caster) = (vec![Light { position: DVec3::ZERO, direction, shine }], Some(0));
    }
    caster.inspect(|&caster| suns.swap(0, caster));
    shots.suns.extend(suns.iter().map(|sun| Sun {
        direction: (frustum.turn * sun.direction).as_vec3(),
        color: (sun.shine.color * exposure).min(Vec3::splat(BRIGHTEST)),
    }));
    Ok(caster.map(|_| suns[0].direction))
}

/// Adds a row's lamps or suns: itself, or those of its mesh.
fn list(
    Purpose { space, world, .. }: Purpose,
    standing: &Standing,
    suns: bool,
    postures: &mut Postures,
    shots: &mut Shots,
    lights: &mut Vec<Light>,
) -> Result<(), Error> {
    let mesh = space.stage.mesh_of(standing.batch.1);
    postures.work += mesh.map_or(0, |mesh| mesh.lights.len() as u64 / 4);
    Error::check_limit(
        "render",
        INSTANCES,
        shots.lamps.len() as u64 + postures.work,
        limits::FRAME_INSTANCES,
    )?;
    let Some(mesh) = mesh else {
        let ([position, direction], shine) =
            (standing.rows.aim(standing.at, standing.parent), standing.rows.shine(standing.at));
        lights.push(Light {
            position,
            direction,
            shine: Shine { color: shine.color * linear(standing.tint), ..shine },
        });
        return Ok(());
    };
    let ((posture, _), to_world) =
        (postures.of((space, world), mesh, standing, &mut shots.joints)?, standing.transform());
    let own = mesh.lights.iter().zip(&posture.lights).filter(|(light, _)| light.sun == suns);
    lights.extend(own.map(|(light, [position, direction])| Light {
        position: to_world.transform_point3(position.as_dvec3()),
        direction: to_world.transform_vector3(direction.as_dvec3()).normalize_or_zero(),
        shine: light.shine,
    }));
    Ok(())
}

/// Of a colour as in the `tint` column, times its alpha.
fn linear(color: u32) -> Vec3 {
    let [red, green, blue, alpha] = color.to_le_bytes();
    Vec3::from([red, green, blue].map(|level| SRGB.light[usize::from(level)])) * (f32::from(alpha) / 255.0)
}
