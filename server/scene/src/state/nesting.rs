//! Checks that no layer's picture needs itself, or too long a chain of others.

use std::collections::BTreeMap;

use multiplane_proto::{Error, ErrorCode, limits};

use super::Scene;
use super::effect::Owner;

#[derive(Default)]
struct Walk {
    /// For each layer, those that it needs, and how.
    needs: BTreeMap<i32, Vec<(&'static str, i32)>>,
    depths: BTreeMap<i32, u64>,
    path: Vec<(&'static str, i32)>,
}

impl Scene {
    pub(super) fn check_nesting(&self) -> Result<(), Error> {
        let mask = |effect: &multiplane_proto::SetEffect| effect.mask.as_ref()?.layer;
        let changed = self
            .layers
            .changes()
            .any(|(_, was, is)| was.and_then(|it| it.inside) != is.and_then(|it| it.inside))
            || self
                .effects
                .changes()
                .any(|(_, was, is)| was.and_then(|it| mask(it)) != is.and_then(|it| mask(it)))
            || self
                .layer_cameras
                .changes()
                .any(|(_, was, is)| was.map(|it| &it.shows) != is.map(|it| &it.shows));
        if !changed {
            return Ok(());
        }
        let mut walk = Walk::default();
        let mut need = |layer, how, other| walk.needs.entry(layer).or_default().push((how, other));
        for (number, layer) in self.layers.iter() {
            layer.inside.into_iter().for_each(|outer| need(outer, "holds", number));
        }
        for (owner, effect) in self.effects.iter() {
            if let (Owner::Layer(layer), Some(mask)) = (owner, mask(effect)) {
                need(layer, "is masked by", mask);
            }
        }
        for (layer, camera) in self.layer_cameras.iter() {
            camera.shows.iter().for_each(|&shown| need(layer, "shows", shown));
        }
        let layers: Vec<i32> = walk.needs.keys().copied().collect();
        layers.into_iter().try_for_each(|layer| walk.depth(("", layer)).map(drop))
    }
}

impl Walk {
    /// It recurses no deeper than there are layers.
    fn depth(&mut self, step @ (_, layer): (&'static str, i32)) -> Result<u64, Error> {
        if let Some(&depth) = self.depths.get(&layer) {
            return Ok(depth);
        }
        if let Some(start) = self.path.iter().position(|&(_, earlier)| earlier == layer) {
            let steps = self.path[start + 1..]
                .iter()
                .chain([&step])
                .map(|(how, other)| format!("{how} layer {other}"));
            let rule =
                format!("layer {layer} would see itself: it {}", steps.collect::<Vec<_>>().join(", which "));
            return Err(Error::new(ErrorCode::Conflict, "commands", rule));
        }
        self.path.push(step);
        let mut depth = 0;
        for next in self.needs.remove(&layer).unwrap_or_default() {
            depth = depth.max(1 + self.depth(next)?);
        }
        self.path.pop();
        self.depths.insert(layer, depth);
        Error::check_limit(
            "commands",
            &format!("levels of layers under layer {layer}"),
            depth,
            limits::NESTING,
        )?;
        Ok(depth)
    }
}
