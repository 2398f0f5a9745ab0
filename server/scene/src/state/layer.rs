//! A layer's settings, the groups that stand for it, and which of its batches has a say in its order.

use glam::DVec2;
use multiplane_proto::set_layer::{Focusing, Nesting};
use multiplane_proto::{Error, ErrorCode, SetGroup, SetLayer, Sort};

use super::stage::new_version;
use super::{Batch, Named, Scene};
use crate::decode::{between, known, layer_number, pair_or, point};

#[derive(Clone, Copy, Default)]
pub(crate) struct Layer {
    pub sort: Sort,
    pub screen: bool,
    pub anchor: DVec2,
    pub hidden: bool,
    pub inside: Option<i32>,
    pub focus: Option<DVec2>,
}

impl Scene {
    pub fn layer(&self, layer: i32) -> Layer {
        self.layers.get(layer).copied().unwrap_or_default()
    }

    /// The order of a layer. `on_ground` says that it holds something that is not placed on the plane.
    pub fn sort(&self, layer: Layer, on_ground: bool) -> Sort {
        let isometric = self.settings.ground.isometric && !layer.screen;
        match layer.sort {
            Sort::Unspecified if isometric && on_ground => Sort::Depth,
            Sort::Unspecified => Sort::None,
            Sort::Y if isometric => Sort::Depth,
            sort => sort,
        }
    }

    /// An order given here overrides what the layer's batches asked for.
    pub fn set_layer(&mut self, set: SetLayer) -> Result<(), Error> {
        let number = layer_number("layer", set.layer)?;
        let old = self.layer(number);
        let sort = known("sort", set.sort)?.unwrap_or(old.sort);
        for id in self.dissenters(number, sort) {
            self.batch_mut("layer", id)?.sort = Sort::Unspecified;
        }
        let anchor =
            pair_or("anchor", set.anchor, old.anchor, |axis, value| between(axis, value, -1e6, 1e6))?;
        let inside = match set.nesting {
            Some(Nesting::Inside(outer)) => Some(layer_number("inside", outer)?),
            Some(Nesting::Outermost(true)) => None,
            _ => old.inside,
        };
        let focus = match set.focusing {
            Some(Focusing::Focus(focus)) => Some(point("focus", focus)?),
            Some(Focusing::RemoveFocus(true)) => None,
            _ => old.focus,
        };
        let (screen, hidden) = (set.screen.unwrap_or(old.screen), !set.visible.unwrap_or(!old.hidden));
        if screen != old.screen {
            self.settings.screens = new_version();
        }
        self.layers.insert(number, Layer { sort, screen, anchor, hidden, inside, focus }, "layers")
    }

    pub fn set_group(&mut self, SetGroup { group, layer }: SetGroup) -> Result<(), Error> {
        if group == 0 {
            return Err(Error::new(ErrorCode::OutOfRange, "group", "0 stands for no group"));
        }
        let Some(layer) = layer else {
            return self.layer_of_group("group", group).map(|_| _ = self.groups.remove(group));
        };
        self.groups.insert(group, layer_number("layer", layer)?, "groups")?;
        self.work += self.batches.len();
        let moves = |batch: &Batch| batch.place.named == Named::Group(group) && batch.place.layer != layer;
        let moved: Vec<_> = self
            .batches
            .iter()
            .filter(|(_, batch)| moves(batch))
            .map(|(id, batch)| (id, batch.sort))
            .collect();
        for (id, sort) in moved {
            self.batch_mut("group", id)?.place.layer = layer;
            if sort != Sort::Unspecified {
                self.ask_for_order(layer, sort, false)?;
            }
        }
        Ok(())
    }

    pub(super) fn layer_of_group(&self, field: &str, group: u32) -> Result<i32, Error> {
        let unbound =
            || Error::new(ErrorCode::UnknownId, field, format!("group {group} is not bound to a layer"));
        self.groups.get(group).copied().ok_or_else(unbound)
    }

    /// A batch asks for an order. `stated` says that it does so in this command.
    pub(super) fn ask_for_order(&mut self, number: i32, sort: Sort, stated: bool) -> Result<(), Error> {
        let layer = self.layer(number);
        let (theirs, ours) = (layer.sort.as_str_name(), sort.as_str_name());
        // A batch that only moves brings its order along, but may not overturn one that was set.
        if !stated && ![Sort::Unspecified, sort].contains(&layer.sort) {
            let rule = format!(
                "layer {number} is ordered by {theirs}, and this batch asked for {ours}: give `sort` too"
            );
            return Err(Error::new(ErrorCode::Conflict, "layer", rule));
        }
        if let Some(other) = self.dissenters(number, sort).first() {
            let rule =
                format!("batch {other} orders layer {number} by {theirs}, so this one cannot ask for {ours}");
            return Err(Error::new(ErrorCode::Conflict, "sort", rule));
        }
        self.layers.insert(number, Layer { sort, ..layer }, "layers")
    }

    /// The batches of a layer that asked for an order other than `sort`.
    fn dissenters(&mut self, layer: i32, sort: Sort) -> Vec<u32> {
        if self.layer(layer).sort == sort {
            return Vec::new();
        }
        self.work += self.batches.len();
        let dissents =
            |batch: &Batch| batch.place.layer == layer && ![Sort::Unspecified, sort].contains(&batch.sort);
        self.batches.iter().filter(|(_, batch)| dissents(batch)).map(|(id, _)| id).collect()
    }
}
