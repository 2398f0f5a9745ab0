//! What a scene has that can draw, where in its layers and its tree that is, and in what order it was declared.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::DVec2;
use multiplane_proto::columns::Attribute;
use multiplane_proto::set_parallax::Source;
use multiplane_proto::{BatchKind, Blend, Error, limits};

use super::plan::Context;
use crate::draw::{self, Quad};
use crate::state::{Batch, Ground, NONE, Name, Named, Placement, Scene};

#[derive(Clone)]
pub(super) enum What {
    /// A batch's places in its order by section or by world, and whether any may have a parent.
    Rows {
        batch: u32,
        places: Range<usize>,
        hung: bool,
    },
    Tiles(u32),
    Image,
    /// The image of a node that has an effect.
    Scope,
}

/// How all that a member draws looks.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub sheet: Option<u32>,
    pub texture: u16,
    pub blend: draw::Blend,
    /// Premultiplied, if it changes anything.
    pub tint: Option<[u16; 4]>,
}

/// The rows that a batch has in one world, layer and scope, or a tilemap or an image.
#[derive(Clone)]
pub(super) struct Member {
    /// [`NONE`] is all of them.
    world: u32,
    pub layer: i32,
    /// The node whose image it is drawn in.
    scope: u32,
    /// Its own, and that of the parallax layer that shows it.
    serials: (u64, u64),
    pub what: What,
    pub parallax: Option<u32>,
    pub look: Look,
    /// Its texture where normals are drawn.
    pub normals: u16,
    /// What it hangs from, unless it is rows.
    pub node: u32,
    /// It has its layer from an ancestor, and is sorted by that.
    pub led: bool,
    /// Where its first and last things come in the tree's order.
    pub ranks: [u32; 2],
}

#[derive(Default)]
pub(super) struct Members {
    /// By world, layer and scope, and then as declared.
    all: Vec<Member>,
    /// The world that was last asked for, and where its own and the shared ones are.
    last: Option<(u32, [Range<usize>; 2])>,
    /// Whether it is a tilemap, its id, and the parallax layer, for each source. It is sorted.
    sources: Vec<(bool, u32, u32)>,
    /// Whether any has a normal map, and whether any changes with time.
    pub has_normals: bool,
    pub timed: bool,
}

/// Straight-alpha RGBA, as the factors that multiply a premultiplied texel.
#[inline(always)]
pub(super) fn premultiplied([r, g, b, a]: [u8; 4]) -> [u16; 4] {
    let factor = |channel: u8| ((u32::from(channel) * u32::from(a) * 257 + 127) / 255) as u16;
    [factor(r), factor(g), factor(b), factor(255)]
}

/// One premultiplied tint that does what two would.
#[inline(always)]
pub(super) fn both_tints(a: [u16; 4], b: [u16; 4]) -> [u16; 4] {
    std::array::from_fn(|at| (u32::from(a[at]) * u32::from(b[at])).div_ceil(65535) as u16)
}

impl Member {
    fn new(scene: &Scene, what: What, layer: i32, serial: u64, look: Look) -> Member {
        let ranks = [scene.tree.rank(NONE, serial); 2];
        Member {
            world: NONE,
            layer,
            scope: NONE,
            serials: (serial, 0),
            what,
            parallax: None,
            look,
            normals: 0,
            node: NONE,
            led: false,
            ranks,
        }
    }

    pub fn placement<'a>(&self, scene: &'a Scene) -> Option<&'a Placement> {
        match self.what {
            What::Rows { batch, .. } => scene.batches.get(batch).map(|batch| &batch.place),
            What::Tiles(id) => scene.tilemaps.get(id).map(|tilemap| &tilemap.place),
            What::Image | What::Scope => None,
        }
    }

    /// Where on the plane the point is that it is measured from, at the time that is drawn.
    pub fn origin(&self, Context { scene, transforms, .. }: Context, world: u32, ground: Ground) -> DVec2 {
        let place = self.placement(scene).filter(|_| !matches!(self.what, What::Rows { hung: true, .. }));
        let own = place
            .map(|place| ground.unless(place.plane).plane(scene.glided(&place.was_at, place.origin, world)));
        let node = transforms.of(self.node);
        node.at() + node.turn.of(own.unwrap_or_default())
    }

    /// As it hangs from a slot. `named` says that it has a layer of its own.
    fn under(self, Context { scene, transforms, .. }: Context, slot: u32, named: bool) -> Member {
        let node = scene.tree.node(slot);
        Member {
            world: node.name.world,
            layer: if named { self.layer } else { node.layer },
            scope: node.scope,
            look: self.look.with_tint(transforms.of(slot).tinted(u32::MAX).swap_bytes()),
            node: slot,
            led: !named && node.leader != NONE,
            ranks: [scene.tree.rank(slot, 0); 2],
            ..self
        }
    }

    fn place(&self) -> (u32, i32, u32) {
        (self.world, self.layer, self.scope)
    }
}

impl Look {
    pub fn new(sheet: Option<u32>, blend: Blend) -> Look {
        let blend = match blend {
            Blend::Unspecified | Blend::Normal => draw::Blend::Normal,
            Blend::Additive => draw::Blend::Additive,
            Blend::Multiply => draw::Blend::Multiply,
            Blend::Screen => draw::Blend::Screen,
        };
        Look { sheet, texture: 0, blend, tint: None }
    }

    /// `tint` is 0xRRGGBBAA.
    fn with_tint(self, tint: u32) -> Look {
        Look {
            tint: Some(self.tinted(premultiplied(tint.to_be_bytes()))).filter(|&tint| tint != [u16::MAX; 4]),
            ..self
        }
    }

    #[inline(always)]
    pub fn tinted(&self, tint: [u16; 4]) -> [u16; 4] {
        let Some(own) = self.tint else { return tint };
        both_tints(tint, own)
    }

    /// A copy with no bounds, texels or id yet.
    #[inline(always)]
    pub fn blank(&self, tint: [u16; 4]) -> Quad {
        Quad { tint, texture: self.texture, blend: self.blend as u8, ..Quad::zeroed() }
    }
}

impl Members {
    pub fn find(&mut self, context @ Context { stage, scene, textures, .. }: Context) -> Result<(), Error> {
        self.all.clear();
        self.sources.clear();
        (self.has_normals, self.timed, self.last) = (false, false, None);
        for (id, parallax) in scene.parallaxes.iter() {
            self.timed |= parallax.scrolls();
            match parallax.set.source {
                Some(Source::Image(image)) => {
                    let member = Member::new(
                        scene,
                        What::Image,
                        0,
                        parallax.serial,
                        Look::new(Some(image.sheet), Blend::Normal),
                    );
                    for member in hang(context, member, parallax.set.parent, parallax.set.layer.is_some()) {
                        self.add_through(scene, id, &member)?;
                    }
                }
                Some(Source::Tilemap(source)) => self.sources.push((true, source, id)),
                Some(Source::Batch(source)) => self.sources.push((false, source, id)),
                None => {}
            }
        }
        self.sources.sort_unstable();
        for (id, tilemap) in scene.tilemaps.iter().filter(|(_, tilemap)| tilemap.place.visible) {
            let place = &tilemap.place;
            self.timed |= stage.sheets.of(place).is_some_and(|sheet| !sheet.clips.is_empty());
            let look = Look::new(place.sheet, place.blend).with_tint(tilemap.tint);
            let member = Member::new(scene, What::Tiles(id), place.layer, place.serial, look);
            for member in hang(context, member, tilemap.parent, place.named != Named::Nothing) {
                self.add(scene, (true, id), member)?;
            }
        }
        let draws = |batch: &Batch| {
            batch.kind != BatchKind::Nodes && !batch.kind.is_3d() && batch.place.visible && batch.rows() > 0
        };
        for (id, batch) in scene.batches.iter().filter(|(_, batch)| draws(batch)) {
            self.timed |= batch.has_clips();
            self.add_batch(scene, id, batch)?;
        }
        self.add_scopes(scene);

        let mut last = (None, 0, 0);
        for member in &mut self.all {
            if let Some(sheet) =
                member.look.sheet.filter(|&id| Some(id) != last.0).and_then(|id| stage.sheets.get(id))
            {
                let own = textures.index(&sheet.texture);
                last = (
                    member.look.sheet,
                    own,
                    sheet.normals.as_ref().map_or(own, |normals| textures.index(normals)),
                );
                self.has_normals |= sheet.normals.is_some();
            }
            (member.look.texture, member.normals) = (last.1, last.2);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Each layer that has any, at least once.
    pub fn layers(&self) -> impl Iterator<Item = i32> {
        self.all.iter().map(|member| member.layer)
    }

    /// Lists those that a world has directly in a layer or a scope, as declared.
    pub fn list(&mut self, world: u32, layer: i32, scope: u32, members: &mut Vec<Member>) {
        let from = |world| self.all.partition_point(|member| member.world < world);
        let (_, ranges) = match self.last.take().filter(|(last, _)| *last == world) {
            Some(last) => self.last.insert(last),
            None => self.last.insert((world, [from(world)..from(world + 1), from(NONE)..self.all.len()])),
        };
        members.clear();
        for all in ranges.clone().map(|range| &self.all[range]) {
            let from = &all[all.partition_point(|member| (member.layer, member.scope) < (layer, scope))..];
            members.extend(
                from.iter().take_while(|member| (member.layer, member.scope) == (layer, scope)).cloned(),
            );
        }
        members.sort_unstable_by_key(|member| (member.serials, member.led));
    }

    fn add_batch(&mut self, scene: &Scene, id: u32, batch: &Batch) -> Result<(), Error> {
        let (place, hung) = (&batch.place, batch.column(Attribute::Parent).only_value() != Some([0; 2]));
        let member = |places| {
            Member::new(
                scene,
                What::Rows { batch: id, places, hung },
                place.layer,
                place.serial,
                Look::new(place.sheet, place.blend),
            )
        };
        if let Some(links) = scene.links.get(id) {
            return links.sections.iter().try_for_each(|(section, places)| {
                let ranks =
                    [places.start, places.end - 1].map(|at| scene.tree.rank(links.nodes[at], place.serial));
                let (world, layer, scope, led) = (section.world, section.layer, section.scope, section.led);
                self.add(
                    scene,
                    (false, id),
                    Member { world, layer, scope, led, ranks, ..member(places.clone()) },
                )
            });
        } else if batch.all_worlds {
            return self.add(scene, (false, id), member(0..batch.rows()));
        }
        let mut groups = batch.by_world().into_iter().flat_map(|by_world| &by_world.groups);
        groups.try_for_each(|(world, places)| {
            self.add(scene, (false, id), Member { world: *world, ..member(places.clone()) })
        })
    }

    /// Gives each node with an effect an image on each layer that its subtree draws on, and sorts all members.
    fn add_scopes(&mut self, scene: &Scene) {
        let tree = &*scene.tree;
        for at in 0..self.all.len() {
            let Member { layer, scope, .. } = self.all[at];
            self.all.extend(tree.scopes(scope).map(|slot| {
                let node = tree.node(slot);
                Member {
                    world: node.name.world,
                    scope: tree.node(node.parent).scope,
                    serials: (u64::MAX, slot.into()),
                    node: slot,
                    led: node.layer == layer && node.leader != NONE,
                    ranks: [tree.rank(slot, 0); 2],
                    ..Member::new(scene, What::Scope, layer, 0, Look::new(None, Blend::Normal))
                }
            }));
        }
        self.all.sort_unstable_by_key(|member| (member.place(), member.serials, member.led));
        self.all.dedup_by(|a, b| {
            matches!(a.what, What::Scope) && (a.place(), a.serials) == (b.place(), b.serials)
        });
    }

    fn add(&mut self, scene: &Scene, source: (bool, u32), member: Member) -> Result<(), Error> {
        let first = self.sources.partition_point(|&(kind, id, _)| (kind, id) < source);
        let count = self.sources[first..].iter().take_while(|&&(kind, id, _)| (kind, id) == source).count();
        (first..first + count).try_for_each(|at| self.add_through(scene, self.sources[at].2, &member))?;
        if count == 0 { self.push(member) } else { Ok(()) }
    }

    fn add_through(&mut self, scene: &Scene, id: u32, source: &Member) -> Result<(), Error> {
        let Some(parallax) = scene.parallaxes.get(id).filter(|parallax| parallax.set.enabled != Some(false))
        else {
            return Ok(());
        };
        let (set, look) = (&parallax.set, source.look);
        let blend = if set.blend == 0 { look.blend } else { Look::new(None, set.blend()).blend };
        self.push(Member {
            layer: set.layer.unwrap_or(source.layer),
            serials: (source.serials.0, parallax.serial),
            parallax: Some(id),
            look: Look { blend, ..look }.with_tint(set.tint.unwrap_or(u32::MAX)),
            ..source.clone()
        })
    }

    /// Many parallax layers over a batch in many worlds could multiply without bound.
    fn push(&mut self, member: Member) -> Result<(), Error> {
        self.all.push(member);
        Error::check_limit("render", "batches in all worlds", self.all.len() as u64, limits::SESSION_ROWS)
    }
}

/// A member as it hangs from each node that has an id, or by itself if that is 0.
fn hang(context: Context, member: Member, id: u32, named: bool) -> impl Iterator<Item = Member> {
    let (tree, loose) = (&context.scene.tree, (id == 0).then(|| member.clone()));
    let worlds =
        if tree.find(Name { id, world: NONE }).is_some() { 1 } else { context.scene.settings.worlds };
    let slots =
        (0..worlds).take_while(move |_| id != 0).filter_map(move |world| tree.find(Name { id, world }));
    loose.into_iter().chain(slots.map(move |slot| member.clone().under(context, slot, named)))
}
