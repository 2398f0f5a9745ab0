//! Looking at a mesh, and the card as the protocol has it.

use bytemuck::Pod;
use image::RgbaImage;
use multiplane_client::{BatchOptions, Eye, MeshOptions, Rows, SceneOptions, Tick, ViewOptions};
use multiplane_proto::texture::Image;
use multiplane_proto::{Geometry, Material, MeshInfo, Model, Part, RawImage, Texture};
use prost::bytes::Bytes;

use super::gltf::{CORNERS, Gltf, INDICES, UVS};
use crate::support::studio::{Shot, Studio};

pub const CLEAR: [u8; 4] = [0; 4];
/// Pixels to a metre. (0, 0, 0) is in the middle of the picture, which has twice this many on each side of it.
pub const METRE: u32 = 10;

pub fn bytes<T: Pod>(values: &[T]) -> Bytes {
    Bytes::copy_from_slice(bytemuck::cast_slice(values))
}

pub fn card() -> Geometry {
    Geometry { positions: bytes(&CORNERS), indices: bytes(&INDICES), uvs: bytes(&UVS), ..Geometry::default() }
}

/// With each corner moved.
pub fn card_at(place: impl Fn(glam::Vec3) -> glam::Vec3) -> Geometry {
    Geometry { positions: bytes(&CORNERS.map(|corner| place(corner.into()))), ..card() }
}

pub fn dressed(geometry: Geometry, material: Material, images: &[&RgbaImage]) -> Model {
    let raw =
        |image: &RgbaImage| RawImage { width: image.width(), height: image.height(), rgba: bytes(image) };
    Model {
        parts: vec![Part { material: Some(0), ..Part::default() }],
        geometries: vec![geometry],
        materials: vec![material],
        textures: images.iter().map(|image| Texture { image: Some(Image::Raw(raw(image))) }).collect(),
        ..Model::default()
    }
}

impl From<&Gltf> for MeshOptions {
    fn from(gltf: &Gltf) -> MeshOptions {
        gltf.document().into()
    }
}

impl Studio {
    pub fn info(&self, mesh: impl Into<MeshOptions>) -> MeshInfo {
        self.server.mesh(mesh).wait().unwrap().info()
    }

    /// From the front, in a scene of its own.
    #[track_caller]
    pub fn look(&self, mesh: impl Into<MeshOptions>) -> Shot {
        self.look_at(mesh, -1, 0)
    }

    #[track_caller]
    pub fn look_at(&self, mesh: impl Into<MeshOptions>, clip: i32, milliseconds: u64) -> Shot {
        let (studio, mesh) =
            (self.with_scene(SceneOptions::new().tick_rate(1000.0)), self.server.mesh(mesh).wait().unwrap());
        let batch = studio.scene.meshes(&mesh, None, BatchOptions::new().shadows(false)).wait().unwrap();
        batch.set(Rows::new().position(&[[0.0; 3]]).clip(clip).start(0));
        let view = studio.view(ViewOptions::new().size(4 * METRE, 4 * METRE).background(CLEAR).samples(1));
        // A little off the grid, so that no edge runs through the middle of a pixel.
        view.eye(Eye::new().position([0.013, 0.007, 5.0]).orientation([0.0, 0.0, 0.0, 1.0]).height(4.0));
        studio.shot_at(Tick::At(milliseconds), &view)
    }

    /// Both look the same, and not as the plain card does.
    #[track_caller]
    pub fn assert_twins(&self, file: &Gltf, twin: impl Into<MeshOptions>) {
        let shot = self.look(file);
        assert_alike(&shot, &self.look(twin));
        assert!(shot != self.look(card()), "it looks like the plain card");
    }

    #[track_caller]
    pub fn assert_card(&self, mesh: impl Into<MeshOptions>) {
        assert_alike(&self.look(mesh), &self.look(card()));
    }
}

/// They show something, and differ by no more than rounding in another order does.
#[track_caller]
pub fn assert_alike(a: &Shot, b: &Shot) {
    assert!(a.0.pixels().any(|pixel| pixel.0 != CLEAR), "nothing shows");
    for (x, y, pixel) in a.0.enumerate_pixels() {
        let other = b.at(x, y);
        assert!(
            pixel.0.iter().zip(other).all(|(a, b)| a.abs_diff(b) <= 1),
            "at ({x}, {y}): {pixel:?} and {other:?}"
        );
    }
}
