//! The materials that a model's parts use, and their textures.

use std::collections::HashMap;

use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use multiplane_proto::texture::Image;
use multiplane_proto::{
    Alpha, Error, File, Filter, LinearColor, Material, RawImage, Texture, TextureMap, Wrap,
};
use prost::bytes::Bytes;

use super::gloss::Gloss;
use super::sources::Sources;
use super::{Notes, TRANSFORM};

#[derive(Default)]
pub struct Materials {
    materials: Vec<Material>,
    textures: Vec<Texture>,
    /// By the file's material, or none for glTF's default: its place, and the two sets of texture coordinates that it reads.
    places: HashMap<Option<Index<json::Material>>, (u32, [u32; 2])>,
    /// The texture of each of the file's images, and of each range of memory, since several images may name one file.
    images: HashMap<usize, u32>,
    files: HashMap<(usize, usize), u32>,
    /// By their sources and factors, the colour and the metallic-roughness textures made from specular-glossiness ones.
    baked: HashMap<(Option<u32>, u32, [u32; 8]), [u32; 2]>,
}

/// A texture as a material names it.
struct Link {
    texture: Index<json::Texture>,
    set: u32,
    transform: Option<TextureTransform>,
}

impl Link {
    fn new(texture: Index<json::Texture>, set: u32, transform: Option<TextureTransform>) -> Link {
        Link {
            texture,
            set: transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(set),
            transform,
        }
    }

    fn of(info: &Option<Info>) -> Option<Link> {
        let transform = |info: &Info| info.extensions.as_ref()?.texture_transform.clone();
        info.as_ref().map(|info| Link::new(info.index, info.tex_coord, transform(info)))
    }
}

pub fn color([red, green, blue]: [f32; 3], alpha: f32) -> Option<LinearColor> {
    Some(LinearColor {
        red: red.max(0.0),
        green: green.max(0.0),
        blue: blue.max(0.0),
        alpha: fraction(alpha),
    })
}

/// Exporters overshoot.
fn fraction(value: f32) -> Option<f32> {
    Some(value.clamp(0.0, 1.0))
}

impl Materials {
    /// The place of the material that `user` names, and the sets of texture coordinates that it reads.
    pub fn add(
        &mut self,
        sources: &Sources,
        user: &str,
        index: Option<Index<json::Material>>,
        notes: &mut Notes,
    ) -> Result<(u32, [u32; 2]), Error> {
        if let Some(&known) = self.places.get(&index) {
            return Ok(known);
        }
        let (file, usual) = (sources.file, json::Material::default());
        let given = index.map_or(Ok(&usual), |index| file.get(user, index))?;
        let element = &index.map(|index| format!("materials[{index}]")).unwrap_or_default();
        let (pbr, extensions) = (&given.pbr_metallic_roughness, given.extensions.as_ref());
        let gloss = extensions.and_then(|it| it.pbr_specular_glossiness.as_ref());
        let link = |texture, set, others| {
            Ok::<_, Error>(Link::new(texture, set, file.extension(element, others, TRANSFORM)?))
        };
        let (normal, occlusion) = (given.normal_texture.as_ref(), given.occlusion_texture.as_ref());
        let links = [
            Link::of(gloss.map_or(&pbr.base_color_texture, |gloss| &gloss.diffuse_texture)),
            Link::of(
                gloss.map_or(&pbr.metallic_roughness_texture, |gloss| &gloss.specular_glossiness_texture),
            ),
            normal
                .map(|it| link(it.index, it.tex_coord, it.extensions.as_ref().map(|it| &it.others)))
                .transpose()?,
            occlusion
                .map(|it| link(it.index, it.tex_coord, it.extensions.as_ref().map(|it| &it.others)))
                .transpose()?,
            Link::of(&given.emissive_texture),
        ];
        let sets = sets(links.iter().flatten().map(|link| link.set));
        let mut maps = [None; 5];
        for (map, link) in maps.iter_mut().zip(links) {
            *map = link.map(|link| self.map(sources, element, link, sets, notes)).transpose()?.flatten();
        }
        let [red, green, blue, alpha] = pbr.base_color_factor.0;
        let strength =
            extensions.and_then(|it| it.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
        let mut material = Material {
            color: color([red, green, blue], alpha),
            color_map: maps[0],
            metallic: fraction(pbr.metallic_factor.0),
            roughness: fraction(pbr.roughness_factor.0),
            metallic_roughness_map: maps[1],
            normal_map: maps[2],
            normal_scale: normal.map(|normal| normal.scale),
            occlusion_map: maps[3],
            occlusion_strength: occlusion.and_then(|occlusion| fraction(occlusion.strength.0)),
            emissive: color(given.emissive_factor.0.map(|light| light * strength), 1.0),
            emissive_map: maps[4],
            unlit: extensions.is_some_and(|it| it.unlit.is_some()),
            alpha: match file.valid(format_args!("{element}.alphaMode"), given.alpha_mode)? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask,
                AlphaMode::Blend => Alpha::Blend,
            }
            .into(),
            cutoff: given.alpha_cutoff.map(|cutoff| cutoff.0.max(0.0)),
            double_sided: given.double_sided,
        };
        if let Some(gloss) = gloss {
            self.convert(sources, element, Gloss::new(gloss), &mut material)?;
        }
        notes.origins.note("materials", self.materials.len(), element);
        self.materials.push(material);
        Ok(*self.places.entry(index).or_insert((self.materials.len() as u32 - 1, sets)))
    }

    pub fn finish(self) -> (Vec<Material>, Vec<Texture>) {
        (self.materials, self.textures)
    }

    fn map(
        &mut self,
        sources: &Sources,
        user: &str,
        link: Link,
        sets: [u32; 2],
        notes: &mut Notes,
    ) -> Result<Option<TextureMap>, Error> {
        let (file, texture) = (sources.file, sources.file.get(user, link.texture)?);
        let Some((index, image)) = sources.image_of(link.texture.value())? else {
            notes.ignore("textures with no image that can be read");
            return Ok(None);
        };
        if !sets.contains(&link.set) {
            notes.ignore("maps on a material's third set of texture coordinates");
            return Ok(None);
        }
        if !self.images.contains_key(&index) {
            let element = format!("images[{index}]");
            let bytes = sources.image(&element, image)?;
            let place = *self.files.entry((bytes.as_ptr().addr(), bytes.len())).or_insert_with(|| {
                let name = image.uri.as_deref().filter(|uri| !uri.starts_with("data:"));
                notes.origins.note(
                    "textures",
                    self.textures.len(),
                    name.map_or(element.clone(), |name| format!("{element} (\"{name}\")")),
                );
                self.textures.push(Texture { image: Some(Image::File(bytes)) });
                self.textures.len() as u32 - 1
            });
            self.images.insert(index, place);
        }
        let usual = json::texture::Sampler::default();
        let sampler = texture
            .sampler
            .map_or(Ok(&usual), |sampler| file.get(format_args!("textures[{}]", link.texture), sampler))?;
        let wrap = |name, mode| {
            Ok::<_, Error>(
                match file.valid(format_args!("the {name} of textures[{}]", link.texture), mode)? {
                    WrappingMode::ClampToEdge => Wrap::Clamp,
                    WrappingMode::MirroredRepeat => Wrap::Mirror,
                    WrappingMode::Repeat => Wrap::Repeat,
                },
            )
        };
        let (transform, nearest) = (
            link.transform.unwrap_or_default(),
            sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)),
        );
        Ok(Some(TextureMap {
            texture: self.images[&index],
            filter: if nearest { Filter::Nearest } else { Filter::Linear }.into(),
            wrap_u: wrap("wrapS", sampler.wrap_s)?.into(),
            wrap_v: wrap("wrapT", sampler.wrap_t)?.into(),
            second_uvs: link.set == sets[1],
            scale: Some(transform.scale.0.map(f64::from).into()),
            rotation: transform.rotation.0.into(),
            offset: Some(transform.offset.0.map(f64::from).into()),
        }))
    }

    /// The material has the diffuse and the specular-glossiness textures as its first two maps.
    fn convert(
        &mut self,
        sources: &Sources,
        element: &str,
        gloss: Gloss,
        material: &mut Material,
    ) -> Result<(), Error> {
        let Some(specular) = material.metallic_roughness_map else {
            let ([red, green, blue, alpha], metallic, roughness) = gloss.convert([1.0; 4], [1.0; 4]);
            (material.color, material.metallic, material.roughness) =
                (color([red, green, blue], alpha), Some(metallic), Some(roughness));
            return Ok(());
        };
        // Texels can be paired only where both textures lie the same way.
        let lie = |map: TextureMap| (map.second_uvs, map.scale, map.rotation, map.offset);
        let diffuse = material.color_map.filter(|&map| lie(map) == lie(specular)).map(|map| map.texture);
        let key = (diffuse, specular.texture, gloss.bits());
        if !self.baked.contains_key(&key) {
            let picture = |texture: u32| -> Result<RawImage, Error> {
                let content = if let Some(Image::File(file)) = &self.textures[texture as usize].image {
                    file.clone()
                } else {
                    Bytes::new()
                };
                sources
                    .files
                    .picture(&File { name: format!("{}: an image of {element}", sources.file.name), content })
            };
            let baked = gloss.bake(diffuse.map(picture).transpose()?, picture(specular.texture)?);
            self.baked.insert(key, [0, 1].map(|at| self.textures.len() as u32 + at));
            self.textures.extend(baked.map(|raw| Texture { image: Some(Image::Raw(raw)) }));
        }
        let [colors, metal] = self.baked[&key];
        let [red, green, blue, alpha] = if diffuse.is_none() && material.color_map.is_some() {
            gloss.diffuse
        } else {
            material.color_map =
                Some(TextureMap { texture: colors, ..material.color_map.unwrap_or(specular) });
            [1.0; 4]
        };
        (material.color, material.metallic, material.roughness) =
            (color([red, green, blue], alpha), Some(1.0), Some(1.0));
        material.metallic_roughness_map = Some(TextureMap { texture: metal, ..specular });
        Ok(())
    }
}

/// Which two of a primitive's sets of texture coordinates are kept, given those that its material's maps read.
fn sets(mut read: impl Iterator<Item = u32> + Clone) -> [u32; 2] {
    if read.clone().all(|set| set < 2) {
        return [0, 1];
    }
    let first = read.next().unwrap_or(0);
    [first, read.find(|&set| set != first).unwrap_or(0)]
}
