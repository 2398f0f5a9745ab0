//! 3D as a part of scenes: eyes, layers, nodes, worlds and shadows. Most meshes here are unlit, so their pixels are exact.

mod eyes;
mod layers;
mod nodes;
mod pinned;
mod rejections;
mod shadows;
mod worlds;

use multiplane_client::*;

use crate::support::studio::Studio;

impl Studio {
    /// Unit boxes that are exactly their tints.
    fn blocks(&self, options: BatchOptions) -> Batch {
        let unlit = self.server.material(MaterialOptions::new().unlit(true)).wait().unwrap();
        self.scene
            .meshes(&self.server.mesh(SolidKind::Box).wait().unwrap(), Some(&unlit), options)
            .wait()
            .unwrap()
    }

    fn lit(&self, kind: SolidKind, options: BatchOptions) -> Batch {
        self.scene.meshes(&self.server.mesh(kind).wait().unwrap(), None, options).wait().unwrap()
    }

    /// Of 40x40 pixels, a metre to each, from 100 metres along z. (0, 0, 0) is at (20, 20).
    fn elevation(&self) -> View {
        let view = self.view(ViewOptions::new().size(40, 40).ids(true).depth(true));
        view.eye(Eye::new().position([0.0, 0.0, 100.0]).height(40.0));
        view
    }

    fn image(&self, view: &View) -> Image {
        self.images(&[view]).remove(0)
    }
}

/// The ids that `View::visible` gives.
fn in_view(view: &View) -> Vec<u32> {
    view.visible().wait().unwrap().into_iter().flat_map(|visible| visible.ids).collect()
}

#[track_caller]
fn assert_alike(a: &Image, b: &Image) {
    assert!(a.data == b.data && a.ids == b.ids && a.depths == b.depths);
}
