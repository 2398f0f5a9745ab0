//! The city as entities.

use std::collections::HashMap;
use std::f32::consts::PI;

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::MeshAabb;
use bevy::camera::visibility::{NoAutoAabb, NoCpuCulling};
use bevy::camera::{Exposure, RenderTarget};
use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::{ClusterConfig, ClusterFarZMode, ClusterZConfig};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, ShadowFilteringMethod};
use bevy::math::DVec3;
use bevy::mesh::{Indices, MeshTag, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::occlusion_culling::OcclusionCulling;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::NoIndirectDrawing;
use multiplane_workloads::city::{self, Batch, City, Geometry, Lamps, Places};

use crate::engine::Settings;
use crate::material::Lean;

/// The share of the ambient light that a white `StandardMaterial` gives back.
const AMBIENT_ALBEDO: f32 = 0.4524;

#[derive(Resource)]
pub struct Sim(pub City);

/// Where in the sim its position is. The batch after the last is the lamps. What is still has none, and is never touched.
#[derive(Component)]
pub struct Mover {
    batch: usize,
    row: usize,
}

pub fn follow(sim: Res<Sim>, mut movers: Query<(&Mover, &mut Transform)>) {
    movers.par_iter_mut().for_each(|(mover, mut transform)| {
        let places = sim.0.batches.get(mover.batch).map_or(&sim.0.lamps.places, |batch| &batch.places);
        transform.translation = places.position[mover.row].into();
    });
}

pub fn fly(sim: Res<Sim>, mut camera: Single<&mut Transform, With<Camera3d>>) {
    let [eye, target] = [sim.0.eye, sim.0.target].map(|point| DVec3::from(point).as_vec3());
    **camera = Transform::from_translation(eye).looking_at(target, Vec3::Y);
}

pub fn spawn(world: &mut World, city: City, settings: Settings) {
    for (number, batch) in city.batches.iter().enumerate() {
        let entities = spawn_meshes(world, batch, settings);
        mark_movers(world, number, &batch.places, &entities);
    }
    let entities = spawn_lamps(world, &city.lamps);
    mark_movers(world, city.batches.len(), &city.lamps.places, &entities);
    spawn_sky(world, settings);
    spawn_camera(world, settings);
    world.insert_resource(Sim(city));
}

fn mark_movers(world: &mut World, batch: usize, places: &Places, entities: &[Entity]) {
    let rows = places.moving.iter().map(|&row| row as usize);
    world.insert_batch(rows.map(|row| (entities[row], Mover { batch, row })));
}

fn spawn_meshes(world: &mut World, batch: &Batch, settings: Settings) -> Vec<Entity> {
    let mesh = mesh(batch.prop.geometry());
    let (aabb, mesh) = (mesh.compute_aabb().unwrap_or_default(), world.add_asset(mesh));
    let rows = (0..batch.tint.len()).map(|row| {
        let transform = Transform {
            translation: batch.places.position[row].into(),
            rotation: Quat::from_array(batch.orientation[row]),
            scale: batch.scale[row].into(),
        };
        (Mesh3d(mesh.clone()), aabb, NoAutoAabb, transform)
    });
    let entities: Vec<_> = world.spawn_batch(rows).collect();
    let lean = Lean::new(world, batch.prop.material());
    let mut standard = HashMap::new();
    let shared = (!settings.standard_materials).then(|| world.add_asset::<Lean>(lean.clone()));
    for (&entity, &tint) in entities.iter().zip(&batch.tint) {
        let color = Color::from(Srgba::from_u8_array(tint));
        if let Some(material) = &shared {
            let roots = color.to_linear().to_f32_array().map(|part| (part.sqrt() * 255.0).round() as u8);
            world
                .entity_mut(entity)
                .insert((MeshMaterial3d(material.clone()), MeshTag(u32::from_le_bytes(roots))));
        } else {
            let material =
                standard.entry(tint).or_insert_with(|| world.add_asset(lean.standard(color))).clone();
            world.entity_mut(entity).insert(MeshMaterial3d::<StandardMaterial>(material));
        }
        if settings.gpu_culling {
            world.entity_mut(entity).insert(NoCpuCulling);
        }
    }
    entities
}

fn mesh(Geometry { positions, normals, uvs, colors, indices }: Geometry) -> Mesh {
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U16(indices.into_iter().map(|index| index as u16).collect()));
    if uvs.is_empty() { mesh } else { mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs) }
}

fn spawn_lamps(world: &mut World, lamps: &Lamps) -> Vec<Entity> {
    let lamp = |row: usize| {
        let transform = Transform::from_translation(lamps.places.position[row].into());
        let mut lamp = world.spawn(transform.looking_to(Vec3::from(lamps.direction[row]), Vec3::Y));
        // Bevy takes lumens, spread over the whole sphere even for a spot.
        let (intensity, range) = (4.0 * PI * lamps.intensity[row], lamps.radius[row]);
        let color = Srgba::from_u8_array(lamps.tint[row]).into();
        match lamps.cone[row].map(|angle| angle / 2.0) {
            [outer_angle, _] if outer_angle >= PI => {
                lamp.insert(PointLight { color, intensity, range, ..default() })
            }
            [outer_angle, inner_angle] => {
                lamp.insert(SpotLight { color, intensity, range, outer_angle, inner_angle, ..default() })
            }
        }
        .id()
    };
    (0..lamps.tint.len()).map(lamp).collect()
}

fn spawn_sky(world: &mut World, settings: Settings) {
    let brightness = city::AMBIENT / if settings.standard_materials { AMBIENT_ALBEDO } else { 1.0 };
    let color = Srgba::from_u8_array_no_alpha(city::AMBIENT_COLOR).into();
    world.insert_resource(GlobalAmbientLight { color, brightness, ..default() });
    world.insert_resource(DirectionalLightShadowMap { size: city::SHADOW_SIZE as usize });
    // They start where the nearest roof can be. As in Multiplane, one does not blend into the next.
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: city::CASCADES as usize,
        minimum_distance: 12.0,
        first_cascade_far_bound: 64.0,
        maximum_distance: city::SHADOW_DISTANCE as f32,
        overlap_proportion: 0.0,
    };
    let color = Srgba::from_u8_array_no_alpha(city::SUN_COLOR).into();
    world.spawn((
        DirectionalLight { color, illuminance: city::SUN, shadow_maps_enabled: true, ..default() },
        cascades.build(),
        Transform::default().looking_to(Vec3::from(city::SUN_DIRECTION), Vec3::Y),
    ));
}

fn spawn_camera(world: &mut World, settings: Settings) {
    let [width, height] = city::VIEW;
    // The lean shader encodes its own colours, so that samples are averaged as sRGB values, as in Multiplane.
    let format =
        if settings.standard_materials { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let target = world.add_asset(Image::new_target_texture(width, height, format, None));
    let [near, far] = city::DEPTHS.map(|depth| depth as f32);
    // Eight times as many as by default, and only over the depths that are lit.
    let clusters = ClusterConfig::FixedZ {
        total: 1 << 15,
        z_slices: 32,
        z_config: ClusterZConfig { first_slice_depth: 40.0, far_z_mode: ClusterFarZMode::Constant(220.0) },
        dynamic_resizing: false,
    };
    let mut camera = world.spawn((
        Camera3d::default(),
        Camera { clear_color: Color::BLACK.into(), ..default() },
        RenderTarget::Image(target.into()),
        Projection::Perspective(PerspectiveProjection {
            fov: city::FOV as f32,
            near,
            far,
            near_clip_plane: Vec4::new(0.0, 0.0, -1.0, -near),
            ..default()
        }),
        // An exposure of 1.
        Exposure { ev100: -1.2_f32.log2() },
        Tonemapping::None,
        DebandDither::Disabled,
        Msaa::from_samples(city::SAMPLES),
        // For `StandardMaterial`. It is one sample to our four, and the next is nine.
        ShadowFilteringMethod::Hardware2x2,
        clusters,
    ));
    if !settings.indirect {
        camera.insert(NoIndirectDrawing);
    }
    if settings.depth_prepass {
        camera.insert(DepthPrepass);
    }
    if settings.occlusion_culling {
        camera.insert(OcclusionCulling);
    }
}
