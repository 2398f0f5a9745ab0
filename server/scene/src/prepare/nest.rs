//! Walking the layers of a target, and making a surface of each that is drawn as one image.

use glam::DVec2;
use multiplane_proto::{Error, SetEffect};

use super::members::Look;
use super::pane::Outline;
use super::plan::{Context, Part, Piece, Plan, PlannedRun};
use super::target::{Choice, Content, Roots, Target};
use crate::draw::WHITE;
use crate::state::{NONE, Owner, Turn};

impl Plan {
    pub(super) fn add_content(
        &mut self,
        context @ Context { scene, .. }: Context,
        target: usize,
    ) -> Result<(), Error> {
        self.cover_ids(context, target);
        match self.targets[target].content {
            Content::Scope { layer, node } => self.add_members(context, target, layer, node),
            Content::Layers { roots: Roots::Outermost, choice, under } => {
                self.add_inside(context, target, None, choice, under)
            }
            Content::Layers { roots: Roots::Inside(layer), choice, under } => {
                self.add_inside(context, target, Some(layer), choice, under)
            }
            Content::Layers { roots: Roots::One(layer), .. } => {
                self.add_listed(context, target, &[layer], None)
            }
            Content::Layers { roots: Roots::ShownBy(layer), under, .. } => self.add_listed(
                context,
                target,
                scene.layer_cameras.get(layer).map_or(&[], |camera| &camera.shows),
                under,
            ),
            Content::Stencil(frame, outline) => {
                let run = self.next_stack(target, (self.targets[target].lens.camera, scene.settings.ground));
                let look = Look::new(frame.map(|(sheet, _)| sheet), Default::default());
                self.add_piece(
                    &run,
                    1,
                    Piece::loose(Part::Stencil(frame.map(|(_, frame)| frame), outline), look),
                );
                Ok(())
            }
        }
    }

    /// A camera layer's background hides what is behind it from picks too. A clear quad gives it id 0.
    fn cover_ids(&mut self, Context { scene, .. }: Context, target: usize) {
        let Target { ids, lens, surface, .. } = self.targets[target];
        if ids && surface.background[3] >= WHITE / 2 {
            let whole = Outline { corner: DVec2::ZERO, sides: Turn::NONE.scaled(lens.camera.size) };
            let look = Look { tint: Some([0; 4]), ..Look::new(None, Default::default()) };
            let run = self.next_stack(target, (lens.camera, scene.settings.ground));
            self.add_piece(&run, 1, Piece::loose(Part::Stencil(None, whole), look));
        }
    }

    /// Some layers, which are sorted, with none of the effects of those that they are inside.
    fn add_listed(
        &mut self,
        context @ Context { scene, .. }: Context,
        target: usize,
        layers: &[i32],
        under: Option<i32>,
    ) -> Result<(), Error> {
        self.charge(layers.len())?;
        let outer = |layer: &i32| scene.layer(*layer).inside;
        let is_free = |layer: &&i32| {
            std::iter::successors(outer(layer), outer)
                .all(|it| !scene.layer(it).hidden && layers.binary_search(&it).is_err())
        };
        let mut shown = layers.iter().take_while(|&&it| Some(it) != under).filter(is_free);
        shown.try_for_each(|&layer| self.add_layer(context, target, layer, Choice::default()))
    }

    /// The layers inside one and its own content, by number.
    fn add_inside(
        &mut self,
        context: Context,
        target: usize,
        outer: Option<i32>,
        choice: Choice,
        under: Option<i32>,
    ) -> Result<(), Error> {
        let mut own = outer.filter(|_| choice.shows(context));
        for place in self.layers.inside(outer) {
            let layer = self.layers.at(place);
            own.take_if(|own| *own < layer).map_or(Ok(()), |own| self.add_own(context, target, own))?;
            if Some(layer) == under {
                return Ok(());
            }
            self.add_layer(context, target, layer, choice)?;
        }
        own.map_or(Ok(()), |own| self.add_own(context, target, own))
    }

    fn add_own(&mut self, context: Context, target: usize, layer: i32) -> Result<(), Error> {
        if let Some(camera) = context.scene.layer_cameras.get(layer) {
            let run = self.stack_of(context, target, layer);
            if let Some(surface) = self.add_camera(context, &run, camera) {
                self.add_piece(
                    &run,
                    1,
                    Piece::loose(Part::Surface(surface), Look::of_surface(Default::default())),
                );
            }
        }
        if context.cast.layers.binary_search(&layer).is_ok() && !self.targets[target].normals {
            let run = self.stack_of(context, target, layer);
            self.add_shot(context, &run, layer)?;
        }
        self.add_members(context, target, layer, NONE)
    }

    fn add_layer(
        &mut self,
        context @ Context { scene, .. }: Context,
        target: usize,
        layer: i32,
        choice: Choice,
    ) -> Result<(), Error> {
        self.charge(1)?;
        let (choice, plain) = (choice.within(context, layer), SetEffect::default());
        let effect = scene.effects.get(Owner::Layer(layer)).map(|effect| &**effect);
        let is_light = effect.is_some_and(|effect| !effect.ambient.is_empty());
        if scene.layer(layer).hidden || !choice.shows(context) && (choice.listed || is_light) {
            return Ok(());
        }
        let Some(effect) = effect.or(self.layers.holds_light(scene, layer).then_some(&plain)) else {
            return self.add_inside(context, target, Some(layer), choice, None);
        };
        let (run, content) = (
            self.stack_of(context, target, layer),
            Content::Layers { roots: Roots::Inside(layer), choice, under: None },
        );
        let Some((surface, look)) = self.add_effect(context, &run, content, effect, NONE)? else {
            return Ok(());
        };
        if let (true, Content::Layers { roots, choice, .. }) =
            (is_light && self.members.has_normals, self.targets[target].content)
            && !matches!(roots, Roots::One(_))
        {
            let normals = self.serve(surface, Content::Layers { roots, choice, under: Some(layer) });
            (self.targets[normals].normals, self.targets[surface].surface.normals) = (true, Some(normals));
        }
        self.add_piece(&run, 1, Piece::loose(Part::Surface(surface), look));
        Ok(())
    }

    fn stack_of(&mut self, Context { scene, .. }: Context, target: usize, layer: i32) -> PlannedRun {
        self.next_stack(
            target,
            self.targets[target].lens.for_layer(&scene.layer(layer), scene.settings.ground),
        )
    }
}

impl Choice {
    /// For what is inside a layer.
    fn within(self, Context { scene, .. }: Context, layer: i32) -> Choice {
        let lists =
            |view| scene.views.get(view).is_some_and(|view| view.layers.layers.binary_search(&layer).is_ok());
        Choice { listed: self.listed || self.view.is_some_and(lists), ..self }
    }

    fn shows(self, Context { scene, .. }: Context) -> bool {
        self.view.and_then(|view| scene.views.get(view)).is_none_or(|view| self.listed != view.layers.except)
    }
}
