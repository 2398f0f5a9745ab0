//! On seeded scenes and edits, the tree finds what the scan does, and both find what f64 says that they should.

use glam::{BVec3, DVec3};
use multiplane_proto::columns::Attribute::{Visible, World};
use multiplane_proto::command::Kind;
use multiplane_proto::{BatchKind, Culling, Error, Frame, SetScene};

use self::random_space::RandomSpace;
use super::*;
use crate::Transaction;
use crate::space::{Bounds, Extent, Rows};
use crate::state::pages::read;
use crate::state::{Batch, NONE};

#[allow(dead_code, reason = "the end-to-end tests use the rest of it")]
#[path = "../../../../../tests/support/random_space.rs"]
mod random_space;

struct Trial {
    stage: Stage,
    space: RandomSpace,
    searches: usize,
}

impl Trial {
    fn new(seed: u64, size: usize, wild: bool, culling: Culling) -> Trial {
        let (space, commands) = RandomSpace::new(seed, size, wild);
        let mut trial = Trial { stage: Stage::default(), space, searches: 3 };
        trial.apply([commands, vec![set_culling(culling)]].concat());
        trial
    }

    fn apply(&mut self, commands: Vec<Kind>) {
        self.stage.apply(transaction(commands, 1.0), |_| Ok(())).unwrap();
    }

    /// Applies a frame and checks some searches. Returns what the update did, and how much they found and tested.
    fn draw(&mut self, commands: Vec<Kind>, fraction: f64) -> (Update, [u64; 2]) {
        let Trial { stage, space, searches } = self;
        stage.apply(transaction(commands, fraction), |stage| Ok(check(stage, space, *searches))).unwrap()
    }

    /// Draws a frame that is then taken back.
    fn reject(&mut self) {
        let mut space = self.space.clone();
        space.rng = self.space.rng.fork();
        let result = self.stage.apply(transaction(space.edits(), 1.0), |stage| {
            check(stage, &mut space, self.searches);
            Err::<(), _>(Error::missing("luck"))
        });
        assert_eq!(result.unwrap_err().field, "luck");
    }

    fn index(&self) -> std::sync::MutexGuard<'_, Index> {
        self.stage.scene(0).unwrap().index.lock().unwrap()
    }

    /// Draws frames until the tree is in use with nothing left to do, and returns the last.
    fn settle(&mut self, mut frame: impl FnMut(&mut RandomSpace) -> Vec<Kind>) -> (Update, [u64; 2]) {
        for _ in 0..10_000 {
            let commands = frame(&mut self.space);
            let drawn = self.draw(commands, 1.0);
            if drawn.0.culling == Culling::Bvh && !self.index().keeper.is_busy() {
                return drawn;
            }
        }
        panic!("the tree was never ready");
    }
}

fn set_culling(culling: Culling) -> Kind {
    Kind::SetScene(SetScene { culling: culling.into(), ..SetScene::default() })
}

fn transaction(commands: Vec<Kind>, fraction: f64) -> Transaction {
    let commands = commands.into_iter().map(Into::into).collect();
    Transaction::decode(Frame { commands, fraction: Some(fraction), ..Frame::default() }).unwrap()
}

fn check(stage: &Stage, space: &mut RandomSpace, searches: usize) -> (Update, [u64; 2]) {
    let scene = stage.scene(0).unwrap();
    let (places, mut index, mut totals) = (scene.places(), scene.index.lock().unwrap(), [0; 2]);
    let update = index.update(stage, scene, &places, searches);
    assert_eq!(update.objects, space.batches.range(2..).map(|(_, it)| it.rows.len() as u64).sum::<u64>());
    let world = space.rng.u32(..space.worlds);
    let exact: Vec<_> = batches(scene).flat_map(|batch| exact_boxes(stage, &places, batch, world)).collect();
    for planes in [0, space.rng.usize(1..6), 6] {
        let (volume, mut found) = (volume(space, planes), Vec::new());
        let tested = index.search(world, &volume, &mut found);
        found.sort_unstable();
        assert!(found == scan_all(&index, world, &volume), "the tree and the scan differ");
        assert!(found.is_sorted_by(|a, b| a < b), "an object was found twice");
        let mut rest = found.iter().peekable();
        for (object, extent) in &exact {
            // Ten million units out, a box that was measured from the origin would be loose by ten.
            let loose = Extent { half: extent.half + 0.01, ..*extent };
            match rest.next_if_eq(&object) {
                Some(_) => assert!(space.wild || volume.touches(&loose), "{object:?} is far outside"),
                None => assert!(!volume.touches(extent), "{object:?} was missed: {extent:?}"),
            }
        }
        assert_eq!(rest.next(), None, "it is hidden, or in another world");
        totals = [found.len() as u64, tested];
    }
    (update, totals)
}

/// Some of the sides of a box, each of which may be tilted.
fn volume(space: &mut RandomSpace, planes: usize) -> Volume {
    let far = space.wild && space.rng.bool();
    let size = if far { 10f64.powi(space.rng.i32(0..45)) } else { f64::from(space.reach) * 0.3 };
    let (origin, rng) = (space.point() + if far { size } else { 0.0 }, &mut space.rng);
    let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
    let plane = |side: &DVec3| {
        let tilt = DVec3::from_array([(); 3].map(|()| rng.f64() - 0.5)) * f64::from(rng.u8(..2));
        (side + tilt).extend(size * rng.f64() * if far { 4.0 } else { 1.0 })
    };
    Volume::new(origin, sides[..planes].iter().map(plane))
}

fn scan_all(index: &Index, world: u32, volume: &Volume) -> Vec<Object> {
    let (planes, mut groups, mut found) = (Planes::new(volume, index.anchor), Vec::new(), Vec::new());
    list_groups(index.mirrors.iter().map(|mirror| &mirror.boxes).enumerate(), &mut groups);
    for Group { batch, places, .. } in groups.iter().filter(|it| [world, index.worlds].contains(&it.home)) {
        let (boxes, places) =
            (&index.mirrors[*batch as usize].boxes, places.start as usize..places.end as usize);
        dispatch!(Level::new(), simd => scan::scan(simd, &planes, boxes, places, &mut found));
    }
    found.sort_unstable();
    found
}

/// Of the rows of a batch that are shown in a world, one at a time, from the corners of their meshes.
fn exact_boxes(
    stage: &Stage,
    places: &Places,
    (id, batch): (u32, &Batch),
    world: u32,
) -> Vec<(Object, Extent)> {
    let (scene, mut buffers) = (stage.scene(0).unwrap(), Default::default());
    let word = |attribute, row| batch.column(attribute).get(row)[0];
    let is_shown = |&row: &usize| word(Visible, row) == 1 && (batch.all_worlds || word(World, row) == world);
    let world = if batch.all_worlds { NONE } else { world };
    let exact = |row: usize| {
        let pages =
            read(batch.kind, &batch.columns, &[], row..row + 1, scene.gliding(batch, world), &mut buffers);
        let rows = Rows { pages: &pages, origin: scene.origin_3d(batch, world) };
        let parent = places.of(scene.links.get(id).map_or(NONE, |links| links.nodes[row]));
        let object = Object { batch: id, row: row as u32 };
        if batch.kind == BatchKind::Lamps {
            let [position, direction] = rows.aim(0, parent);
            return Some((object, rows.shine(0).extent(position, direction)));
        }
        let (mesh, transform) = (stage.mesh_of(batch)?, *parent * rows.transform(0));
        let corners = |(Bounds { least, most }, radius): (Bounds, f32)| {
            (0..8).map(move |at| {
                let corner =
                    glam::Vec3::select(BVec3::new(at & 1 == 0, at & 2 == 0, at & 4 == 0), least, most);
                [-radius, radius].map(|it| transform.transform_point3(corner.as_dvec3()) + f64::from(it))
            })
        };
        let pieces =
            [(mesh.bounds, 0.0)].into_iter().chain(mesh.lamps).filter(|(bounds, _)| !bounds.is_empty());
        let [least, most] = pieces.flat_map(corners).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some((object, Extent { middle: (least + most) / 2.0, half: (most - least) / 2.0 }))
    };
    (0..batch.rows()).filter(is_shown).filter_map(exact).collect()
}

/// Returns how many frames used the tree and the scan, and how much the narrowest searches found.
fn run(trial: &mut Trial, frames: usize) -> [u64; 3] {
    let mut totals = [0; 3];
    for _ in 0..frames {
        let rng = &mut trial.space.rng;
        let (choice, fraction) = (rng.u8(..30), if rng.u8(..4) == 0 { rng.f64() } else { 1.0 });
        match choice {
            0..=2 => trial.reject(),
            3..=7 => {
                let commands = trial.space.edits();
                trial.apply(commands);
            }
            8 => {
                let culling = [Culling::Auto, Culling::Bvh, Culling::Scan][trial.space.rng.usize(..3)];
                trial.apply(vec![set_culling(culling)]);
            }
            _ => {
                let commands = trial.space.edits();
                let (update, [found, _]) = trial.draw(commands, fraction);
                totals[usize::from(update.culling == Culling::Scan)] += 1;
                totals[2] += found;
            }
        }
    }
    totals
}

fn run_all(seeds: std::ops::Range<u64>, size: usize, wild: bool, frames: usize) {
    let totals = seeds.fold([0; 3], |sum, seed| {
        println!("seed {seed}");
        let mut trial = Trial::new(seed, size, wild, [Culling::Bvh, Culling::Auto][seed as usize / 4 % 2]);
        trial.searches = 3 * trial.space.worlds as usize;
        let totals = run(&mut trial, frames);
        [0, 1, 2].map(|at| sum[at] + totals[at])
    });
    assert!(totals.iter().all(|&total| total > 20), "{totals:?}");
}

#[test]
fn small_scenes_are_searched_rightly() {
    run_all(0..48, 300, false, 120);
}

#[test]
fn any_finite_numbers_are_searched_rightly() {
    run_all(100..148, 200, true, 60);
}

/// These have several pages, and their trees are built in the background.
#[test]
fn large_scenes_are_searched_rightly() {
    run_all(200..208, 9000, false, 60);
}

#[test]
fn a_batch_that_is_shared_among_threads_is_searched_rightly() {
    let mut trial = Trial::new(0, SHARED_ROWS + 5000, false, Culling::Bvh);
    assert!(run(&mut trial, 20)[2] > 1000);
}

#[test]
fn only_what_has_changed_is_worked_out_again() {
    let mut trial = Trial::new(0, 9000, false, Culling::Bvh);
    let first = trial.draw(Vec::new(), 1.0).0;
    assert_eq!((first.moved, trial.draw(Vec::new(), 1.0).0.moved), (first.objects, 0));
    for (stride, distance, moved) in [(1, 0.0, 0), (100, 1.0, 90), (1, 1.0, 9000)] {
        let command = trial.space.stir(2, stride, distance);
        assert_eq!(trial.draw(vec![command], 1.0).0.moved, moved);
    }
    // The rows after those that go are the same, even if several frames go by unseen.
    for rows in [vec![7, 4095, 8000], vec![0, 7, 8], vec![5000]] {
        let command = trial.space.remove(2, rows);
        trial.apply(vec![command]);
    }
    let command = trial.space.append(2, 5);
    assert_eq!(trial.draw(vec![command], 1.0).0.moved, 5);
}

#[test]
fn auto_keeps_in_the_tree_what_is_still() {
    let mut trial = Trial::new(0, 9000, false, Culling::Auto);
    for id in 3..7 {
        let command = trial.space.remove(id, (200..trial.space.batches[&id].rows.len() as u32).collect());
        trial.apply(vec![command]);
    }
    let in_tree = |trial: &Trial, id: usize| trial.index().mirrors[id - 2].in_tree;
    let stir = |trial: &mut Trial, id, stride| {
        for _ in 0..30 {
            let command = trial.space.stir(id, stride, 0.1);
            trial.draw(vec![command], 1.0);
        }
    };
    trial.settle(|_| Vec::new());
    stir(&mut trial, 2, 100);
    assert!(in_tree(&trial, 2));

    stir(&mut trial, 3, 1);
    let (update, [_, tested]) = trial.settle(|space| vec![space.stir(3, 1, 0.1)]);
    assert!(in_tree(&trial, 2) && !in_tree(&trial, 3) && tested < update.objects / 2);

    stir(&mut trial, 2, 1);
    assert!(!in_tree(&trial, 2));
    trial.settle(|_| Vec::new());
    assert!(in_tree(&trial, 2) && in_tree(&trial, 3));
}

#[test]
fn a_tree_that_has_decayed_is_replaced() {
    let mut trial = Trial::new(0, 9000, false, Culling::Bvh);
    let tested = |trial: &mut Trial| (0..20).map(|_| trial.draw(Vec::new(), 1.0).1[1]).sum::<u64>();
    let fresh = tested(&mut trial);
    let command = trial.space.patch(
        2,
        &(0..9000).collect::<Vec<_>>(),
        &[multiplane_proto::columns::Attribute::Position],
    );
    let (update, [_, decayed]) = trial.draw(vec![command], 1.0);
    assert!(update.culling == Culling::Bvh && 20 * decayed > 3 * fresh, "{decayed}, {fresh}");
    trial.settle(|_| Vec::new());
    assert!(tested(&mut trial) < 2 * fresh);
}

#[test]
fn a_search_tests_only_its_own_world() {
    for culling in [Culling::Bvh, Culling::Scan] {
        let mut trial = Trial::new(3, 2000, false, culling);
        for id in 3..7 {
            let command = trial.space.remove(id, (0..trial.space.batches[&id].rows.len() as u32).collect());
            trial.apply(vec![command]);
        }
        assert!(!trial.space.batches[&2].all_worlds);
        let (update, [_, tested]) = trial.draw(Vec::new(), 1.0);
        assert!(update.culling == culling && (1..100).contains(&tested), "{tested}");
    }
}
