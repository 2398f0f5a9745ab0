//! The effects of layers and nodes, and the cameras of layers.

use std::sync::Arc;

use multiplane_proto::set_effect::Of;
use multiplane_proto::{Blend, Error, ErrorCode, Mask, Rect, SetEffect, SetLayerCamera, limits};

use super::{Eye, Scene};
use crate::decode::{between, finite, known, layer_number, positive, rectangle};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Owner {
    Layer(i32),
    Id(u32),
}

impl Owner {
    pub fn layer(self) -> Option<i32> {
        if let Owner::Layer(layer) = self { Some(layer) } else { None }
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Owner::Layer(layer) => write!(f, "the effect of layer {layer}"),
            Owner::Id(id) => write!(f, "effect {id}"),
        }
    }
}

/// A world's value, from a list that has none, one for all worlds, or one for each.
pub(crate) fn in_world<T: Copy, const N: usize>(list: &[T], world: u32) -> Option<[T; N]> {
    let values = list.as_chunks().0;
    values.get(world as usize).or(values.first()).copied()
}

impl Scene {
    pub fn set_effect(&mut self, mut set: SetEffect) -> Result<(), Error> {
        let owner = match set.of.ok_or(Error::missing("layer"))? {
            Of::Layer(layer) => Owner::Layer(layer_number("layer", layer)?),
            Of::Id(0) => return Err(Error::new(ErrorCode::OutOfRange, "id", "0 stands for no effect")),
            Of::Id(id) => Owner::Id(id),
        };
        if std::mem::take(&mut set.clear) {
            self.effects.remove(owner);
            if set == (SetEffect { of: set.of, ..SetEffect::default() }) {
                return Ok(());
            }
        }
        let range =
            |field, least, most| move |[value]: [f32; 1]| between(field, value.into(), least, most).map(drop);
        self.check_list("opacity", &set.opacity, range("opacity", 0.0, 1.0))?;
        self.check_list("blur", &set.blur, |[blur]| {
            let blur = between("blur", blur.into(), 0.0, f64::MAX)?;
            Error::check_limit("blur", "pixels of blur", blur.ceil() as u64, limits::BLUR)
        })?;
        let factor = range("matrix", -128.0, 128.0);
        self.check_list("matrix", &set.matrix, |matrix: [f32; 20]| {
            matrix.into_iter().try_for_each(|it| factor([it]))
        })?;
        self.check_list("ambient", &set.ambient, |[_]| Ok(()))?;
        set.mask
            .as_ref()
            .map_or(Ok(()), |mask| self.check_mask(mask))
            .map_err(|error| error.within("mask"))?;
        let layer_only = [
            ("ambient", !set.ambient.is_empty()),
            ("mask.layer", set.mask.as_ref().is_some_and(|mask| mask.layer.is_some())),
        ];
        if let (Owner::Id(_), Some((field, _))) = (owner, layer_only.into_iter().find(|&(_, given)| given)) {
            return Err(Error::new(ErrorCode::Conflict, field, "is only for the effect of a layer"));
        }

        let old = self.effects.get(owner).map(|old| SetEffect::clone(old)).unwrap_or_default();
        let has_shape = |mask: &Mask| !mask.rect.is_empty() || mask.sheet.is_some() || mask.layer.is_some();
        let effect = SetEffect {
            opacity: or(set.opacity, old.opacity),
            blend: known::<Blend>("blend", set.blend)?.map_or(old.blend, Into::into),
            blur: or(set.blur, old.blur),
            matrix: or(set.matrix, old.matrix),
            mask: set.mask.or(old.mask).filter(has_shape),
            ambient: or(set.ambient, old.ambient),
            ..set
        };
        self.work += effect.opacity.len() + effect.blur.len() + effect.matrix.len() + effect.ambient.len();
        self.effects.insert(owner, Arc::new(effect), "effects")
    }

    pub fn set_layer_camera(&mut self, mut set: SetLayerCamera) -> Result<(), Error> {
        let layer = layer_number("layer", set.layer)?;
        if std::mem::take(&mut set.clear) {
            self.layer_cameras.remove(layer);
            if set == (SetLayerCamera { layer, ..SetLayerCamera::default() }) {
                return Ok(());
            }
        }
        for (at, &shown) in set.shows.iter().enumerate() {
            layer_number("shows", shown).map_err(|error| error.at_row(at))?;
        }
        set.shows.sort_unstable();
        set.shows.dedup();
        self.check_list("center", &set.center, |[x, y]| {
            finite("center", x).and(finite("center", y)).map(drop)
        })?;
        self.check_list("zoom", &set.zoom, |[zoom]| positive("zoom", zoom).map(drop))?;
        self.check_list("rotation", &set.rotation, |[rotation]| finite("rotation", rotation).map(drop))?;
        between("flip", set.flip().into(), 0.0, 3.0)?;
        set.eye
            .map_or(Ok(()), |eye| Eye::default().with(&eye).check())
            .map_err(|error| error.within("eye"))?;

        let old = self.layer_cameras.get(layer).map(|old| SetLayerCamera::clone(old)).unwrap_or_default();
        let camera = SetLayerCamera {
            shows: or(set.shows, old.shows),
            viewport: set.viewport.or(old.viewport),
            center: or(set.center, old.center),
            zoom: or(set.zoom, old.zoom),
            rotation: or(set.rotation, old.rotation),
            parent: set.parent.or(old.parent),
            level: set.level.or(old.level),
            flip: set.flip.or(old.flip),
            background: set.background.or(old.background),
            eye: set.eye.or(old.eye),
            ..set
        };
        rectangle("viewport", camera.viewport.ok_or(Error::missing("viewport"))?)?;
        if camera.shows.is_empty() {
            return Err(Error::missing("shows"));
        }
        self.work += camera.center.len() + camera.zoom.len() + camera.rotation.len();
        self.layer_cameras.insert(layer, Arc::new(camera), "layers")
    }

    fn check_mask(&self, mask: &Mask) -> Result<(), Error> {
        self.check_list("rect", &mask.rect, |[x, y, width, height]| {
            // A mask may close to nothing.
            let [width, height] = [width, height].map(|side| if side == 0.0 { 1.0 } else { side });
            rectangle("rect", Rect { x, y, width, height }).map(drop)
        })?;
        match mask.layer {
            Some(_) if !mask.rect.is_empty() || mask.sheet.is_some() || mask.parent != 0 => Err(Error::new(
                ErrorCode::Conflict,
                "layer",
                "cannot be combined with `rect`, `sheet` or `parent`",
            )),
            layer => layer.map_or(Ok(()), |layer| layer_number("layer", layer).map(drop)),
        }
    }

    pub(super) fn check_list<T: Copy, const N: usize>(
        &self,
        field: &str,
        list: &[T],
        check: impl Fn([T; N]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let each = N * self.settings.worlds as usize;
        if ![0, N, each].contains(&list.len()) {
            let rule = format!(
                "has {} numbers, and needs {N} for all worlds or {each} for a value in each",
                list.len()
            );
            return Err(Error::new(ErrorCode::WrongLength, field, rule));
        }
        let mut values = list.as_chunks().0.iter().enumerate();
        values.try_for_each(|(world, &value)| {
            check(value).map_err(|error| error.at_row_unless(list.len() == N, world))
        })
    }
}

pub(super) fn or<T>(given: Vec<T>, old: Vec<T>) -> Vec<T> {
    if given.is_empty() { old } else { given }
}
