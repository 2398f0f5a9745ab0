//! What a scene has that can draw, and in what order it was declared.

use std::ops::Range;

use glam::DVec2;
use multiplane_proto::set_parallax::Source;
use multiplane_proto::{Blend, Error, limits};

use crate::draw::{self, DrawList};
use crate::state::{Ground, Placement, Scene, Stage};

#[derive(Clone)]
pub(super) enum What {
    /// A batch's places in its order by world.
    Rows(u32, Range<usize>),
    Tiles(u32),
    Image,
}

/// How all that a member draws looks.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub sheet: u32,
    pub texture: u16,
    pub blend: draw::Blend,
    /// Premultiplied, if it changes anything.
    pub tint: Option<[u16; 4]>,
}

/// The rows that a batch has in one world, or a tilemap or an image.
#[derive(Clone)]
pub(super) struct Member {
    /// `None` is all of them.
    world: Option<u32>,
    pub layer: i32,
    /// Its own, and that of the parallax layer that shows it.
    serials: (u64, u64),
    pub what: What,
    pub parallax: Option<u32>,
    pub style: Style,
}

#[derive(Default)]
pub(super) struct Members {
    /// By world, and then in the order in which they draw.
    all: Vec<Member>,
    /// Whether it is a tilemap, its id, and the parallax layer, for each source. It is sorted.
    sources: Vec<(bool, u32, u32)>,
    /// The sheet of each of the list's textures, sorted.
    sheets: Vec<u32>,
}

/// Straight-alpha RGBA, as the factors that multiply a premultiplied texel.
#[inline(always)]
pub(super) fn premultiplied([r, g, b, a]: [u8; 4]) -> [u16; 4] {
    let factor = |channel: u8| ((u32::from(channel) * u32::from(a) * 257 + 127) / 255) as u16;
    [factor(r), factor(g), factor(b), factor(255)]
}

impl Member {
    pub fn placement<'a>(&self, scene: &'a Scene) -> Option<&'a Placement> {
        match self.what {
            What::Rows(id, _) => scene.batches.get(id).map(|batch| &batch.place),
            What::Tiles(id) => scene.tilemaps.get(id).map(|tilemap| &tilemap.place),
            What::Image => None,
        }
    }

    /// Where the origin of a batch or tilemap is on the plane, at the time that is drawn.
    pub fn origin(&self, scene: &Scene, world: u32, ground: Ground) -> Option<DVec2> {
        let place = self.placement(scene)?;
        Some(ground.unless(place.plane).plane(scene.glided(&place.was_at, place.origin, world)))
    }
}

impl Style {
    fn new(sheet: u32, blend: Blend) -> Style {
        let blend = match blend {
            Blend::Unspecified | Blend::Normal => draw::Blend::Normal,
            Blend::Additive => draw::Blend::Additive,
            Blend::Multiply => draw::Blend::Multiply,
            Blend::Screen => draw::Blend::Screen,
        };
        Style { sheet, texture: 0, blend, tint: None }
    }

    /// `tint` is 0xRRGGBBAA.
    fn with_tint(self, tint: u32) -> Style {
        Style {
            tint: Some(self.tinted(premultiplied(tint.to_be_bytes()))).filter(|&tint| tint != [u16::MAX; 4]),
            ..self
        }
    }

    #[inline(always)]
    pub fn tinted(&self, tint: [u16; 4]) -> [u16; 4] {
        let Some(own) = self.tint else { return tint };
        std::array::from_fn(|at| (u32::from(tint[at]) * u32::from(own[at])).div_ceil(65535) as u16)
    }
}

impl Members {
    /// Also fills the list's textures.
    pub fn find(&mut self, stage: &Stage, scene: &Scene, list: &mut DrawList) -> Result<(), Error> {
        self.all.clear();
        self.sources.clear();
        for (id, parallax) in scene.parallaxes.iter() {
            match parallax.set.source {
                Some(Source::Image(image)) => {
                    let (serials, style) = ((parallax.serial, 0), Style::new(image.sheet, Blend::Normal));
                    self.add_through(
                        scene,
                        id,
                        &Member { world: None, layer: 0, serials, what: What::Image, parallax: None, style },
                    );
                }
                Some(Source::Tilemap(source)) => self.sources.push((true, source, id)),
                Some(Source::Batch(source)) => self.sources.push((false, source, id)),
                None => {}
            }
        }
        self.sources.sort_unstable();
        let member = |place: &Placement, world, what| {
            let style = Style::new(place.sheet, place.blend);
            Member { world, layer: place.layer, serials: (place.serial, 0), what, parallax: None, style }
        };
        for (id, tilemap) in scene.tilemaps.iter().filter(|(_, tilemap)| tilemap.place.visible) {
            let plain = member(&tilemap.place, None, What::Tiles(id));
            self.add(scene, (true, id), Member { style: plain.style.with_tint(tilemap.tint), ..plain });
        }
        for (id, batch) in scene.batches.iter().filter(|(_, batch)| batch.place.visible && batch.rows() > 0) {
            let own = batch
                .by_world()
                .into_iter()
                .filter(|_| !batch.all_worlds)
                .flat_map(|by_world| &by_world.groups);
            let shared = batch.all_worlds.then_some((None, 0..batch.rows()));
            for (world, places) in own.map(|(world, places)| (Some(*world), places.clone())).chain(shared) {
                self.add(scene, (false, id), member(&batch.place, world, What::Rows(id, places)));
                // Many parallax layers over a batch in many worlds could multiply without bound.
                Error::check_limit(
                    "render",
                    "batches in all worlds",
                    self.all.len() as u64,
                    limits::SESSION_ROWS,
                )?;
            }
        }
        self.all.sort_unstable_by_key(|member| (member.world, member.layer, member.serials));

        self.sheets.clear();
        self.sheets.extend(self.all.iter().map(|member| member.style.sheet));
        self.sheets.sort_unstable();
        self.sheets.dedup();
        for style in self.all.iter_mut().map(|member| &mut member.style) {
            style.texture = self.sheets.partition_point(|&sheet| sheet < style.sheet) as u16;
        }
        list.textures.extend(
            self.sheets.iter().filter_map(|&id| stage.sheets.get(id)).map(|sheet| sheet.texture.clone()),
        );
        Ok(())
    }

    /// Lists those of one world, in the order in which they draw.
    pub fn of_world(&self, world: u32, members: &mut Vec<Member>) {
        let from = |world| self.all.partition_point(|member| member.world < Some(world));
        let (shared, own) = (&self.all[..from(0)], &self.all[from(world)..]);
        members.clear();
        members.extend(
            shared.iter().chain(own.iter().take_while(|member| member.world == Some(world))).cloned(),
        );
        members.sort_unstable_by_key(|member| (member.layer, member.serials));
    }

    fn add(&mut self, scene: &Scene, source: (bool, u32), member: Member) {
        let first = self.sources.partition_point(|&(kind, id, _)| (kind, id) < source);
        let count = self.sources[first..].iter().take_while(|&&(kind, id, _)| (kind, id) == source).count();
        (first..first + count).for_each(|at| self.add_through(scene, self.sources[at].2, &member));
        self.all.extend((count == 0).then_some(member));
    }

    fn add_through(&mut self, scene: &Scene, id: u32, source: &Member) {
        let Some(parallax) = scene.parallaxes.get(id).filter(|parallax| parallax.set.enabled != Some(false))
        else {
            return;
        };
        let (set, style) = (&parallax.set, source.style);
        let blend = if set.blend == 0 { style.blend } else { Style::new(0, set.blend()).blend };
        self.all.push(Member {
            layer: set.layer.unwrap_or(source.layer),
            serials: (source.serials.0, parallax.serial),
            parallax: Some(id),
            style: Style { blend, ..style }.with_tint(set.tint.unwrap_or(u32::MAX)),
            ..source.clone()
        });
    }
}
