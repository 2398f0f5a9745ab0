//! From specular-glossiness to the metallic-roughness that reflects about as much of each colour.

use glam::{Vec3, Vec4};
use gltf::json::extensions::material::PbrSpecularGlossiness;
use multiplane_proto::RawImage;

use crate::srgb::SRGB;

/// What anything but a metal reflects, seen face on.
const DIELECTRIC: f32 = 0.04;

/// The factors.
#[derive(Clone, Copy)]
pub struct Gloss {
    pub diffuse: [f32; 4],
    /// With the glossiness last, as in its texture.
    specular: [f32; 4],
}

impl Gloss {
    pub fn new(given: &PbrSpecularGlossiness) -> Gloss {
        let specular = Vec3::from(given.specular_factor.0).extend(given.glossiness_factor.0);
        let [diffuse, specular] =
            [given.diffuse_factor.0.into(), specular].map(|it| it.clamp(Vec4::ZERO, Vec4::ONE).into());
        Gloss { diffuse, specular }
    }

    pub fn bits(self) -> [u32; 8] {
        bytemuck::cast([self.diffuse, self.specular])
    }

    /// The colour, the metallic and the roughness, where the two textures have these linear values.
    pub fn convert(self, diffuse: [f32; 4], specular: [f32; 4]) -> ([f32; 4], f32, f32) {
        let (diffuse, specular) = (
            Vec4::from(diffuse) * Vec4::from(self.diffuse),
            Vec4::from(specular) * Vec4::from(self.specular),
        );
        // A colour c that is m metallic scatters c (1 - m), and reflects DIELECTRIC (1 - m) + c m.
        let (reflected, brightness) =
            (specular.truncate(), |light: Vec3| light.dot(Vec3::new(0.2126, 0.7152, 0.0722)));
        let scattered = diffuse.truncate() * (1.0 - reflected.max_element()) / (1.0 - DIELECTRIC);
        // Taking c out of those two leaves a quadratic in m.
        let (linear, constant) =
            (brightness(scattered + reflected) - 2.0 * DIELECTRIC, DIELECTRIC - brightness(reflected));
        let root = ((linear * linear - 4.0 * DIELECTRIC * constant).sqrt() - linear) / (2.0 * DIELECTRIC);
        let metallic = if constant < 0.0 { root.clamp(0.0, 1.0) } else { 0.0 };
        let color = scattered + (reflected - DIELECTRIC * (1.0 - metallic)).max(Vec3::ZERO);
        (color.min(Vec3::ONE).extend(diffuse.w).into(), metallic, 1.0 - specular.w)
    }

    /// A colour texture and a metallic-roughness one, of the size of the larger of the two.
    pub fn bake(self, diffuse: Option<RawImage>, specular: RawImage) -> [RawImage; 2] {
        let srgb = &*SRGB;
        let larger = diffuse.as_ref().filter(|diffuse| diffuse.rgba.len() > specular.rgba.len());
        let &RawImage { width, height, .. } = larger.unwrap_or(&specular);
        let read = |image: &RawImage, x: u32, y: u32| {
            let at = y * image.height / height * image.width + x * image.width / width;
            let [red, green, blue, alpha] = image.rgba.as_chunks().0[at as usize].map(usize::from);
            [srgb.light[red], srgb.light[green], srgb.light[blue], alpha as f32 / 255.0]
        };
        let level = |share: f32| (share * 255.0 + 0.5) as u8;
        let texels = (0..width * height).map(|at| {
            let (x, y) = (at % width, at / width);
            let diffuse = diffuse.as_ref().map_or([1.0; 4], |diffuse| read(diffuse, x, y));
            let ([red, green, blue, alpha], metallic, roughness) =
                self.convert(diffuse, read(&specular, x, y));
            (
                [srgb.level(red), srgb.level(green), srgb.level(blue), level(alpha)],
                [0, level(roughness), level(metallic), 255],
            )
        });
        let both: (Vec<_>, Vec<_>) = texels.unzip();
        <[_; 2]>::from(both).map(|texels| RawImage { width, height, rgba: texels.into_flattened().into() })
    }
}
