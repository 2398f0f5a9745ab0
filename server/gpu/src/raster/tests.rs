use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::Zeroable;
use glam::{Affine2, Mat4};
use multiplane_scene::DrawList;
use multiplane_scene::draw::*;
use wgpu::naga;

use super::steps::Pass;
use super::variant::Variant;
use super::{Destination, Rasterizer};
use crate::Error;

/// One with each feature present or absent, as `chance` says.
fn any_variant(mut chance: impl FnMut() -> bool) -> Option<Variant> {
    fn list<T: Zeroable>(has: bool) -> Vec<T> {
        has.then(T::zeroed).into_iter().collect()
    }
    let bitmap = Arc::new(Bitmap { size: [1, 1], srgb: false, levels: Vec::new() });
    let map = |uvs| Map {
        bitmap: bitmap.clone(),
        linear: true,
        wrap: [Wrap::Repeat; 2],
        uvs,
        transform: Affine2::IDENTITY,
    };
    let geometry = Geometry {
        topology: [Topology::Triangles, Topology::Lines][usize::from(chance() && chance())],
        normals: list(chance() || chance()),
        uvs: [list(chance()), list(chance())],
        tangents: list(chance()),
        colors: list(chance()),
        ..Geometry::default()
    };
    let material = Material {
        unlit: chance() && chance(),
        alpha: [Alpha::Opaque, Alpha::Mask, Alpha::Blend][usize::from(chance()) + usize::from(chance())],
        double_sided: chance(),
        emissive: glam::Vec3::splat(chance().into()),
        maps: [(); 5].map(|()| chance().then(|| map(usize::from(chance())))),
        ..Material::default()
    };
    let (geometry, material) = (Arc::new(geometry), Arc::new(material));
    let draw = Draw {
        geometry,
        material,
        instances: 0..1,
        mirrored: chance(),
        blended: chance(),
        skinned: chance(),
    };
    let [samples, suns, cascades] = [(); 3].map(|()| if chance() { 4 } else { 0 });
    let shot = Shot {
        samples: samples as u32,
        suns: 0..suns,
        cascades: 0..cascades >> (u32::from(chance()) + u32::from(chance())),
        orthographic: chance(),
        may_have_lamps: chance(),
        ..Shot::default()
    };
    let pass = if chance() { Pass::Colors } else { [Pass::Ids, Pass::Cast(0)][usize::from(chance())] };
    Variant::of(pass, &shot, &draw, chance())
}

/// There are millions of variants, but each line of a shader depends on only a few flags, so a sample stands for them.
#[test]
fn shaders_are_valid_with_each_flag_in_many_mixtures() {
    let mut rng = fastrand::Rng::with_seed(1);
    let variants = (0..600).filter_map(|_| any_variant(|| rng.bool()));
    let mut variants: HashSet<_> = variants.chain([Variant::WIPE]).collect();
    variants.extend(variants.clone().into_iter().filter_map(Variant::sides).flatten().take(20));
    assert_eq!(variants.iter().copied().collect::<Variant>(), Variant::all() - Variant::POINTS);
    for variant in variants {
        let source = variant.source();
        let module = naga::front::wgsl::parse_str(&source)
            .unwrap_or_else(|error| panic!("{variant:?}: {}", error.emit_to_string(&source)));
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{variant:?}: {}", error.emit_to_string(&source)));
    }
}

/// Shots of 4x4, each covered by one unlit white triangle.
fn white_shots(count: u32) -> DrawList {
    let positions = vec![[-1.0, -1.0, 0.5], [3.0, -1.0, 0.5], [-1.0, 3.0, 0.5]];
    let geometry =
        Geometry { topology: Topology::Triangles, positions, indices: vec![0, 1, 2], ..Geometry::default() };
    let (mut list, mut instance) = (DrawList::default(), Instance::zeroed());
    instance.rows = [0, 1, 2].map(|row| Mat4::IDENTITY.row(row).into());
    instance.tint = u32::MAX;
    list.shots.instances.push(instance);
    let (geometry, material) = (Arc::new(geometry), Arc::default());
    list.shots.draws.push(Draw {
        geometry,
        material,
        instances: 0..1,
        mirrored: false,
        blended: false,
        skinned: false,
    });
    list.shots.all.extend((0..count).map(|number| Shot {
        size: [4, 4],
        area: Area { texel: 4 * number, stride: ROW_ALIGNMENT, size: [4, 4] },
        colors: true,
        samples: 1,
        draws: 0..1,
        ..Shot::default()
    }));
    list
}

#[test]
fn a_device_that_is_lost_in_the_middle_of_a_list_gives_an_error_and_another_can_be_opened() {
    let (list, mut words) = (white_shots(16), [0; 4 * ROW_ALIGNMENT as usize]);
    let mut draw = |rasterizer: &mut Rasterizer, film: &mut _, time| {
        rasterizer.draw_slice(&list, film, Destination::Memory(&mut words), &mut [], Instant::now() + time)
    };
    let mut first = Rasterizer::open(None).unwrap();
    let mut stranded = first.load(&list).unwrap();
    assert!(!draw(&mut first, &mut stranded, Duration::ZERO).unwrap());
    first.gpu.device.destroy();
    assert!(matches!(draw(&mut first, &mut stranded, Duration::from_secs(60)), Err(Error::Lost)));
    assert!(first.is_lost());
    first.shrink();

    let mut second = Rasterizer::open(None).unwrap();
    assert!(matches!(draw(&mut second, &mut stranded, Duration::ZERO), Err(Error::Lost)));
    let mut film = second.load(&list).unwrap();
    while !draw(&mut second, &mut film, Duration::from_millis(1)).unwrap() {}
    assert_eq!(words, [u32::MAX; 4 * ROW_ALIGNMENT as usize]);
}
