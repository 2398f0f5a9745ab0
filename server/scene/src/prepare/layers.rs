//! Which layers a scene uses, and which are inside which.

use std::ops::Range;

use crate::state::{Owner, Scene};

const COUNT: usize = 1024;

#[derive(Default)]
pub(super) struct Layers {
    /// Each that is drawn by itself, after the one that it is inside. It is sorted.
    all: Vec<(Option<i32>, i32)>,
}

impl Layers {
    pub fn find(&mut self, scene: &Scene, with_members: impl Iterator<Item = i32>) {
        let mut used = [0u64; COUNT / 64];
        let place = |layer: i32| ((layer as usize) % COUNT / 64, 1 << (layer as usize % 64));
        let effects = || scene.effects.iter().map_while(|(owner, effect)| Some((owner.layer()?, effect)));
        let set = scene.layers.iter().flat_map(|(number, layer)| layer.inside.into_iter().chain([number]));
        let others =
            effects().map(|(layer, _)| layer).chain(scene.layer_cameras.iter().map(|(layer, _)| layer));
        for (word, bit) in effects().filter_map(|(_, effect)| effect.mask.as_ref()?.layer).map(place) {
            used[word] |= bit;
        }
        self.all.clear();
        for layer in with_members.chain(set).chain(others) {
            let (word, bit) = place(layer);
            if used[word] & bit == 0 {
                used[word] |= bit;
                self.all.push((scene.layer(layer).inside, layer));
            }
        }
        self.all.sort_unstable();
    }

    /// The places of the layers inside one, or of the outermost.
    pub fn inside(&self, outer: Option<i32>) -> Range<usize> {
        self.all.partition_point(|&(it, _)| it < outer)..self.all.partition_point(|&(it, _)| it <= outer)
    }

    pub fn at(&self, place: usize) -> i32 {
        self.all[place].1
    }

    /// Whether a light layer is directly inside one, which must then be drawn as one image.
    pub fn holds_light(&self, scene: &Scene, outer: i32) -> bool {
        let is_light =
            |layer| scene.effects.get(Owner::Layer(layer)).is_some_and(|effect| !effect.ambient.is_empty());
        self.inside(Some(outer)).any(|place| is_light(self.at(place)))
    }
}
