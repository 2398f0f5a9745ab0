//! What a scene has in 3D, as far as that is the same for all eyes.

use glam::DVec3;
use multiplane_proto::BatchKind;

use crate::state::{Scene, Stage, View};

#[derive(Default)]
pub(crate) struct Cast {
    /// Those that have meshes to draw, sorted.
    pub layers: Vec<i32>,
    /// The batches of suns, and of meshes that have some, as they were made.
    pub(super) suns: Vec<u32>,
    /// Whether any batch is of lights, or has a mesh with some.
    pub(super) has_lights: bool,
    /// The same for lamps alone.
    pub(super) has_lamps: bool,
    /// A point that moves with the scene, for the texels of shadow maps to line up on.
    pub(super) anchor: DVec3,
}

impl Cast {
    pub fn find(&mut self, stage: &Stage, scene: &Scene) {
        self.layers.clear();
        self.suns.clear();
        (self.has_lights, self.has_lamps, self.anchor) = (false, false, DVec3::ZERO);
        let mut first = u64::MAX;
        let batches = scene.batches.iter().take_while(|_| scene.settings.spatial > 0);
        for (id, batch) in batches.filter(|(_, batch)| batch.kind.is_3d()) {
            let lights = stage.mesh_of(batch).map_or(&[][..], |mesh| &mesh.lights);
            self.has_lights |= batch.kind != BatchKind::Meshes || !lights.is_empty();
            self.has_lamps |= batch.kind == BatchKind::Lamps || lights.iter().any(|light| !light.sun);
            if batch.kind == BatchKind::Meshes && batch.place.serial < first {
                (first, self.anchor) = (batch.place.serial, batch.place.origin_3d);
            }
            if batch.place.visible && batch.rows() > 0 {
                self.layers.extend((batch.kind == BatchKind::Meshes).then_some(batch.place.layer));
                self.suns
                    .extend((batch.kind == BatchKind::Suns || lights.iter().any(|it| it.sun)).then_some(id));
            }
        }
        self.layers.sort_unstable();
        self.layers.dedup();
        self.suns.sort_unstable_by_key(|&id| scene.batches.get(id).map(|batch| batch.place.serial));
    }

    /// Those of its layers that a view draws by themselves.
    pub fn shown_by(&self, scene: &Scene, view: &View) -> Vec<i32> {
        let is_mask = |layer: i32| {
            let mut masks =
                scene.effects.iter().map_while(|(owner, effect)| owner.layer().map(|_| &effect.mask));
            masks.any(|mask| mask.as_ref().is_some_and(|mask| mask.layer == Some(layer)))
        };
        let is_shown = |&layer: &i32| {
            let nest = std::iter::successors(Some(layer), |&layer| scene.layer(layer).inside);
            let listed = nest.clone().any(|layer| view.layers.layers.binary_search(&layer).is_ok());
            listed != view.layers.except && nest.into_iter().all(|it| !scene.layer(it).hidden && !is_mask(it))
        };
        self.layers.iter().copied().filter(is_shown).collect()
    }
}
