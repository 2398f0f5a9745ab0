//! Everything that one session holds, and the transaction on it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use multiplane_proto::{Error, ErrorCode, SetBatch, limits};

use super::meshes::{Materials, Meshes};
use super::scene::{Scene, Sheets};
use super::{Edit, Fonts, Selection};
use crate::decode::{Change, Transaction};

/// What all of a session's scenes may hold together.
const TOTALS: [(&str, u64); 3] = [
    ("rows and cameras in a session", limits::SESSION_ROWS),
    ("cells in a session", limits::SESSION_CELLS),
    ("bytes of text, points and values in a session", limits::SESSION_LIST_BYTES),
];

/// A session's sheets, fonts, meshes, materials and scenes.
pub struct Stage {
    pub(crate) sheets: Sheets,
    pub(crate) fonts: Fonts,
    pub(crate) meshes: Meshes,
    pub(crate) materials: Materials,
    pub(crate) scenes: BTreeMap<u32, Scene>,
    /// It changes with the sheets, fonts and meshes.
    pub(crate) version: u64,
    /// Each of [`TOTALS`], as of the last transaction.
    totals: [u64; 3],
}

/// A number that has not been given out before.
pub(super) fn new_version() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// What a transaction did to the existence of its scene.
#[derive(Default)]
struct Life {
    made: bool,
    freed: bool,
}

impl Default for Stage {
    fn default() -> Stage {
        Stage {
            sheets: Sheets::default(),
            scenes: BTreeMap::from([(0, Scene::default())]),
            fonts: Fonts::default(),
            meshes: Meshes::default(),
            materials: Materials::default(),
            version: 0,
            totals: [0; 3],
        }
    }
}

impl Stage {
    /// Applies a transaction and then calls `then`, which may look at the result. If either fails,
    /// the stage is as it was.
    pub fn apply<T>(
        &mut self,
        transaction: Transaction,
        then: impl FnOnce(&Stage) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let id = transaction.scene;
        let mut life = Life::default();
        let own = |stage: &Stage| {
            stage
                .scenes
                .get(&id)
                .map_or([0; 3], |scene| [scene.settings.size(), scene.cells(), scene.settings.list_bytes])
        };
        let (totals, before) = (self.totals, own(self));
        let totals = |stage: &Stage| std::array::from_fn(|at| totals[at] - before[at] + own(stage)[at]);
        let result = self.run(transaction, &mut life).and_then(|()| {
            let totals: [u64; 3] = totals(self);
            TOTALS
                .iter()
                .zip(totals)
                .try_for_each(|(&(what, most), total)| Error::check_limit("commands", what, total, most))?;
            then(self)
        });
        let keep = result.is_ok();
        if !keep && self.assets_have_changed() {
            self.version = new_version();
        }
        self.sheets.finish(keep);
        self.fonts.finish(keep);
        self.meshes.finish(keep);
        self.materials.finish(keep);
        let gone = if keep { life.freed } else { life.made };
        if gone {
            self.scenes.remove(&id);
        } else if let Some(scene) = self.scenes.get_mut(&id) {
            scene.finish(keep);
        }
        self.totals = totals(self);
        result
    }

    /// A scene's tick: 0 until a frame has ended one.
    pub fn tick(&self, scene: u32) -> u64 {
        self.scenes.get(&scene).map_or(0, |scene| scene.settings.clock.tick())
    }

    pub fn has_view(&self, scene: u32, view: u32) -> bool {
        self.scenes.get(&scene).is_some_and(|scene| scene.views.get(view).is_some())
    }

    pub(crate) fn scene(&self, id: u32) -> Result<&Scene, Error> {
        self.scenes.get(&id).ok_or_else(|| Error::unknown("scene", "scene", id))
    }

    fn assets_have_changed(&self) -> bool {
        self.sheets.changes().count() + self.fonts.changes().count() + self.meshes.changes().count() > 0
    }

    fn run(&mut self, transaction: Transaction, life: &mut Life) -> Result<(), Error> {
        let Transaction { scene: id, changes, render, picks, visible, tick, fraction, .. } = transaction;
        let makes_it = changes.iter().any(|(_, change)| matches!(change, Change::SetScene(_)));
        if makes_it && !self.scenes.contains_key(&id) {
            Error::check_limit("scene", "scenes", self.scenes.len() as u64 + 1, limits::OBJECTS)?;
            self.scenes.insert(id, Scene::default());
            life.made = true;
        }
        let scene = self.scenes.get_mut(&id).ok_or_else(|| Error::unknown("scene", "scene", id))?;
        scene.begin_frame(tick, !changes.is_empty());
        let changes_sheets = |change: &Change| match change {
            Change::SetTilemap(set) => set.sheet.is_some(),
            _ => matches!(change, Change::SetSheet(..) | Change::SetBatch(SetBatch { sheet: Some(_), .. })),
        };
        let last_of_sheets = changes.iter().rposition(|(_, change)| changes_sheets(change));
        for (at, (command, change)) in changes.into_iter().enumerate() {
            let assets = (&mut self.sheets, &mut self.fonts, &mut self.meshes, &mut self.materials);
            change_one(scene, assets, change, Some(at) > last_of_sheets, life)
                .and_then(|()| scene.charge(0))
                .map_err(|error| error.within(command))?;
        }
        if life.freed && (id == 0 || !render.is_empty() || !picks.is_empty() || !visible.is_empty()) {
            let rule = if id == 0 {
                "scene 0 cannot be freed"
            } else {
                "a frame cannot draw the scene that it frees, or pick in it"
            };
            return Err(Error::new(ErrorCode::Conflict, "scene", rule));
        }
        scene.end_frame(tick, fraction)?;
        if let Some(at) = render.iter().position(|&view| scene.views.get(view).is_none()) {
            return Err(Error::unknown("render", "view", render[at]).at_row(at));
        }
        if self.assets_have_changed() {
            self.version = new_version();
        }
        self.check_references(id, life.freed)
    }
}

/// `sheets_final` says that no later command changes which frames a batch or tilemap has.
fn change_one(
    scene: &mut Scene,
    (sheets, fonts, meshes, materials): (&mut Sheets, &mut Fonts, &mut Meshes, &mut Materials),
    change: Change,
    sheets_final: bool,
    life: &mut Life,
) -> Result<(), Error> {
    // Removals by id can wait for one another, so that many cost one search for what hung from them.
    if !matches!(change, Change::Rows(_, Edit::Remove(Selection::Ids(_)), _)) {
        scene.remove_doomed()?;
    }
    if !matches!(
        change,
        Change::SetCamera(_)
            | Change::SetCameras(..)
            | Change::Steer(_)
            | Change::SetEye(_)
            | Change::Rows(..)
    ) {
        scene.settings.version = new_version();
    }
    match change {
        _ if life.freed => {
            return Err(Error::new(ErrorCode::Conflict, "", "no command may follow `free_scene`"));
        }
        Change::SetScene(set) => scene.set(set)?,
        Change::ResetWorlds(reset) => scene.reset_worlds(reset)?,
        Change::FreeScene => life.freed = true,
        Change::SetSheet(id, sheet) => sheets.insert(id, sheet, "sheets")?,
        Change::FreeSheet(id) if sheets.remove(id) => {}
        Change::FreeSheet(id) => return Err(Error::unknown("id", "sheet", id)),
        Change::SetView(set) => scene.set_view(set)?,
        Change::FreeView(id) => scene.free_view(id)?,
        Change::SetCamera(set) => scene.set_camera(set)?,
        Change::SetCameras(view, columns) => scene.set_cameras(view, &columns)?,
        Change::SetLayer(set) => scene.set_layer(set)?,
        Change::SetBatch(set) => scene.set_batch(set, sheets, meshes, materials)?,
        Change::FreeBatch(id) => scene.free_batch(id)?,
        Change::Rows(id, edit, rows) => scene.edit_rows(id, edit, rows, sheets_final.then_some(sheets))?,
        Change::SetTilemap(set) => scene.set_tilemap(*set, sheets)?,
        Change::FreeTilemap(id) => scene.free_tilemap(id)?,
        Change::Tiles(id, tiles) => scene.edit_tiles(id, *tiles, sheets_final.then_some(sheets))?,
        Change::SetParallax(set) => scene.set_parallax(*set, sheets)?,
        Change::ChangeParallax(change) => scene.change_parallax(change)?,
        Change::FreeParallax(id) if scene.parallaxes.remove(id) => {}
        Change::FreeParallax(id) => return Err(Error::unknown("id", "parallax layer", id)),
        Change::Steer(steer) => scene.steer(*steer)?,
        Change::SetGroup(set) => scene.set_group(set)?,
        Change::SetEffect(set) => scene.set_effect(*set)?,
        Change::SetLayerCamera(set) => scene.set_layer_camera(*set)?,
        Change::SetStyle(set) => scene.set_style(*set, fonts)?,
        Change::SetFont(id, font) => fonts.insert(id, font, "fonts")?,
        Change::FreeFont(id) if fonts.remove(id) => {}
        Change::FreeFont(id) => return Err(Error::unknown("id", "font", id)),
        Change::SetMesh(id, mesh) => meshes.insert(id, mesh, "meshes")?,
        Change::FreeMesh(id) if meshes.remove(id) => {}
        Change::FreeMesh(id) => return Err(Error::unknown("id", "mesh", id)),
        Change::SetMaterial(id, material) => materials.insert(id, material, "materials")?,
        Change::FreeMaterial(id) if materials.remove(id) => {}
        Change::FreeMaterial(id) => return Err(Error::unknown("id", "material", id)),
        Change::SetEye(change) => scene.set_eye(&change)?,
        Change::SetLighting(set) => scene.set_lighting(*set)?,
        Change::Claim(ids) => check_unused(scene, sheets, ids)?,
    }
    Ok(())
}

fn check_unused(scene: &Scene, sheets: &Sheets, ids: RangeInclusive<u32>) -> Result<(), Error> {
    let first = *ids.start();
    let next_in_use = [
        ("sheet", sheets.from(first).next().map(|(id, _)| id)),
        ("batch", scene.batches.from(first).next().map(|(id, _)| id)),
        ("tilemap", scene.tilemaps.from(first).next().map(|(id, _)| id)),
        ("parallax layer", scene.parallaxes.from(first).next().map(|(id, _)| id)),
    ];
    match next_in_use.into_iter().find_map(|(what, id)| Some((what, id.filter(|id| ids.contains(id))?))) {
        Some((what, id)) => {
            let rule = format!("the map needs ids {first} to {}, and {what} {id} is in use", ids.end());
            Err(Error::new(ErrorCode::Conflict, "first_id", rule))
        }
        None => Ok(()),
    }
}
