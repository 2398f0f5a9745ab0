//! Finding the boxes of the tree that touch a volume.
//!
//! After a frame has been drawn the tree is out of the caches, and waiting for memory is most of the cost. So the walk is
//! breadth first, which tells it early what to ask for.

use fearless_simd::Simd;

use super::super::Object;
use super::super::block::{ones, prefetch_all};
use super::super::planes::Planes;
use super::Tree;
use super::node::{Contents, WIDTH};

/// The nodes that can wait to be visited, and how many of those have been asked for.
const QUEUE: usize = 128;
const AHEAD: usize = 12;

/// A node, and in the low bits the planes that may cut it. It is inside of the others.
#[derive(Clone, Copy)]
struct Visit(u32);

impl Visit {
    #[inline(always)]
    fn new(node: usize, planes: u8) -> Visit {
        Visit((node as u32) << Planes::MOST | u32::from(planes))
    }

    #[inline(always)]
    fn open(self) -> (usize, u8) {
        (self.0 as usize >> Planes::MOST, self.0 as u8 % (1 << Planes::MOST))
    }
}

impl Tree {
    /// Returns how many boxes it tested.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, planes: &Planes, home: u32, found: &mut Vec<Object>) -> u64 {
        let root = self.roots.get(home as usize).copied().flatten();
        root.map_or(0, |root| self.walk(simd, planes, Visit::new(root as usize, planes.all()), found))
    }

    fn walk<S: Simd>(&self, simd: S, planes: &Planes, top: Visit, found: &mut Vec<Object>) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let (nodes, mut queue, mut tested) = (&self.nodes[..], [top; QUEUE], 0);
                let (mut next, mut asked, mut end) = (0, 0, 1);
                while next < end {
                    while asked < end.min(next + AHEAD) {
                        match queue[asked % QUEUE].open() {
                            (node, 0) => prefetch_all(&nodes[node].contents),
                            (node, _) => prefetch_all(&nodes[node]),
                        }
                        asked += 1;
                    }
                    let visit = queue[next % QUEUE];
                    let (node, cutting) = visit.open();
                    let (blocks, contents) = (&nodes[node].blocks, &nodes[node].contents);
                    next += 1;
                    if !contents.is_leaf() && end - next > QUEUE - WIDTH {
                        tested += self.walk(simd, planes, visit, found);
                        continue;
                    }
                    let mut touched = contents.used.into();
                    if cutting != 0 {
                        tested += u64::from(contents.used.count_ones());
                        touched = planes.touch(simd, cutting, blocks);
                    }
                    if contents.is_leaf() {
                        take(contents, touched, found);
                        continue;
                    }
                    // All that are cut get the same planes, so that the loop over those is foreseen.
                    let (mut cut, mut still_cutting) = (0, 0);
                    for plane in ones(cutting) {
                        let lanes = touched & !planes.hold(simd, 1 << plane, blocks);
                        (cut, still_cutting) = (cut | lanes, still_cutting | u8::from(lanes != 0) << plane);
                    }
                    for (lanes, planes) in [(cut, still_cutting), (touched & !cut, 0)] {
                        for lane in ones(lanes) {
                            queue[end % QUEUE] = Visit::new(contents.entries[lane].row as usize, planes);
                            end += 1;
                        }
                    }
                }
                tested
            },
        )
    }
}

/// Adds the objects in some lanes of a leaf, with no branch on each.
#[inline(always)]
fn take(leaf: &Contents, lanes: u64, found: &mut Vec<Object>) {
    let first = found.len();
    found.extend_from_slice(&leaf.entries);
    let mut count = lanes.trailing_ones() as usize;
    if lanes >> count != 0 {
        let room = &mut found[first..][..WIDTH];
        count = 0;
        for (lane, &object) in leaf.entries.iter().enumerate() {
            room[count] = object;
            count += (lanes >> lane & 1) as usize;
        }
    }
    found.truncate(first + count);
}
