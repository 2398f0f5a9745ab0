//! What the pixels of meshes are. Most tests look straight at a square wall that fills the view.

mod lights;
mod maps;
mod model;
mod shadows;
mod surfaces;

use glam::DVec3;
use multiplane_client::*;

use crate::support::studio::{Shot, Studio};

const SIDE: u32 = 32;
const CORNERS: [[f32; 3]; 4] = [[-1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];
const UVS: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
const CLEAR: [u8; 4] = [0; 4];

/// It faces +z.
fn wall() -> Geometry {
    Geometry::new(&CORNERS).indices(&[0, 1, 2, 0, 2, 3]).normals(&[[0.0, 0.0, 1.0]; 4]).uvs(&UVS)
}

/// The point of the wall in the middle of a pixel.
fn point(x: u32, y: u32) -> DVec3 {
    let [x, y] = [x, y].map(|at| (f64::from(at) + 0.5) / f64::from(SIDE / 2) - 1.0);
    DVec3::new(x, -y, 0.0)
}

/// A scene with no light at all, and an orthographic view of the wall on nothing.
struct Set {
    studio: Studio,
    view: View,
    suns: Batch,
}

impl Set {
    fn new(studio: &Studio) -> Set {
        let studio = studio.with_scene(SceneOptions::new());
        let view = studio.view(ViewOptions::new().size(SIDE, SIDE).background(CLEAR));
        view.eye(Eye::new().height(2.0));
        studio.scene.lighting(Lighting::new().ambient(0.0));
        let suns = studio.scene.suns(BatchOptions::new().shadows(false)).wait().unwrap();
        Set { studio, view, suns }
    }

    /// A batch with one row.
    fn show(&self, mesh: impl Into<MeshOptions>, material: MaterialOptions) -> Batch {
        let mesh = self.studio.server.mesh(mesh).wait().unwrap();
        let material = self.studio.server.material(material).wait().unwrap();
        let batch = self.studio.scene.meshes(&mesh, Some(&material), BatchOptions::new()).wait().unwrap();
        batch.set(Rows::new().count(1));
        batch
    }

    fn sun(&self, to_sun: DVec3, intensity: f32) {
        self.suns.set(Rows::new().count(1).direction((-to_sun).as_vec3().to_array()).intensity(intensity));
    }

    fn lamps(&self) -> Batch {
        self.studio.scene.lamps(BatchOptions::new()).wait().unwrap()
    }

    fn configure(&self, options: ViewOptions) {
        self.view.configure(options);
    }

    fn image(&self) -> Image {
        self.studio.images(&[&self.view]).remove(0)
    }

    fn shot(&self) -> Shot {
        self.studio.shot(&self.view)
    }
}

/// Holds every pixel within a level of some linear light.
#[track_caller]
fn assert_light(shot: &Shot, light: impl Fn(u32, u32) -> DVec3) {
    for (x, y, pixel) in shot.0.enumerate_pixels() {
        assert_near(pixel.0, light(x, y), &format!("at ({x}, {y})"));
    }
}

#[track_caller]
fn assert_near(pixel: [u8; 4], light: DVec3, what: &str) {
    let levels = light.to_array().map(model::encode);
    let near = levels.iter().zip(pixel).all(|(level, got)| (level - f64::from(got)).abs() <= 1.0);
    assert!(near && pixel[3] == 255, "{pixel:?} is not {levels:.1?} {what}");
}
