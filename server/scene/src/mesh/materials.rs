//! From a `Material` message to what the rasteriser reads.

use std::sync::Arc;

use glam::{Affine2, DVec2, Vec4};
use multiplane_proto::{self as proto, Error, Filter, TextureMap};

use super::fields::{Room, color, fraction, moderate};
use super::mipmaps::{Clear, Reading};
use super::textures::Textures;
use crate::decode::{finite, known, not_negative, pair_or};
use crate::draw::{Alpha, Bitmap, Map, Material, Wrap};

/// A material that is sound, and waits for its textures to be decoded.
pub struct Draft {
    material: Material,
    maps: [Option<Sampling>; 5],
}

/// A [`Map`], with its bitmap's place among those that are wanted.
struct Sampling {
    bitmap: usize,
    linear: bool,
    wrap: [Wrap; 2],
    uvs: usize,
    transform: Affine2,
}

impl Draft {
    pub fn new(given: &proto::Material, textures: &mut Textures, room: &mut Room) -> Result<Draft, Error> {
        room.take(size_of::<Material>())?;
        let usual = Material::default();
        let material = Material {
            color: color("color", given.color, usual.color)?,
            metallic: fraction("metallic", given.metallic, usual.metallic)?,
            roughness: fraction("roughness", given.roughness, usual.roughness)?,
            normal_scale: moderate("normal_scale", given.normal_scale.unwrap_or(usual.normal_scale).into())?
                as f32,
            occlusion_strength: fraction(
                "occlusion_strength",
                given.occlusion_strength,
                usual.occlusion_strength,
            )?,
            emissive: color("emissive", given.emissive, Vec4::ZERO)?.truncate(),
            unlit: given.unlit,
            alpha: known("alpha", given.alpha)?.unwrap_or(usual.alpha),
            cutoff: not_negative("cutoff", given.cutoff.unwrap_or(usual.cutoff).into())? as f32,
            double_sided: given.double_sided,
            maps: usual.maps,
        };
        let clear = match material.alpha {
            Alpha::Unspecified | Alpha::Opaque => Clear::Never,
            Alpha::Mask => Clear::Under((material.cutoff / material.color.w * 255.0).ceil() as u8),
            Alpha::Blend => Clear::Partly,
        };
        let mut sampling = |field, map: Option<TextureMap>, srgb, clear| {
            let read = |map| Sampling::new(map, Reading { srgb, clear }, textures);
            map.map(read).transpose().map_err(|error| error.within(field))
        };
        let maps = [
            sampling("color_map", given.color_map, true, clear)?,
            sampling("metallic_roughness_map", given.metallic_roughness_map, false, Clear::Never)?,
            sampling("normal_map", given.normal_map, false, Clear::Never)?,
            sampling("occlusion_map", given.occlusion_map, false, Clear::Never)?,
            sampling("emissive_map", given.emissive_map, true, Clear::Never)?,
        ];
        Ok(Draft { material, maps })
    }

    pub fn finish(self, bitmaps: &[Arc<Bitmap>]) -> Material {
        let map = |Sampling { bitmap, linear, wrap, uvs, transform }| Map {
            bitmap: Arc::clone(&bitmaps[bitmap]),
            linear,
            wrap,
            uvs,
            transform,
        };
        Material { maps: self.maps.map(|sampling| sampling.map(map)), ..self.material }
    }
}

impl Sampling {
    fn new(map: TextureMap, reading: Reading, textures: &mut Textures) -> Result<Sampling, Error> {
        let wrap = |field, wrap| known(field, wrap).map(|wrap| wrap.unwrap_or(Wrap::Repeat));
        let scale = pair_or("scale", map.scale, DVec2::ONE, moderate)?;
        let offset = pair_or("offset", map.offset, DVec2::ZERO, moderate)?;
        let (sin, cos) = libm::sincos(finite("rotation", map.rotation)?);
        // Anticlockwise with v down, as the extension's words and example have it. Its shader turns the other way.
        let [u, v] = [DVec2::new(cos, -sin) * scale.x, DVec2::new(sin, cos) * scale.y];
        Ok(Sampling {
            bitmap: textures.want(map.texture, reading)?,
            linear: known("filter", map.filter)? != Some(Filter::Nearest),
            wrap: [wrap("wrap_u", map.wrap_u)?, wrap("wrap_v", map.wrap_v)?],
            uvs: map.second_uvs.into(),
            transform: Affine2::from_cols(u.as_vec2(), v.as_vec2(), offset.as_vec2()),
        })
    }
}
