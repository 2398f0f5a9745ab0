//! Finding the boxes of the tree that touch a volume.
//!
//! After a frame has been drawn the tree is out of the caches, and waiting for memory is most of the cost. So all children
//! that will be visited are asked for before the first is.

use fearless_simd::Simd;

use super::super::Object;
use super::super::block::{ones, prefetch_all};
use super::super::planes::Planes;
use super::Tree;
use super::node::{Contents, Node, WIDTH};

impl Tree {
    /// Returns how many boxes it tested.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, planes: &Planes, home: u32, found: &mut Vec<Object>) -> u64 {
        let root = self.roots.get(home as usize).copied().flatten();
        root.map_or(0, |root| self.visit(simd, planes, &self.nodes[root as usize], found))
    }

    fn visit<S: Simd>(&self, simd: S, planes: &Planes, node: &Node, found: &mut Vec<Object>) -> u64 {
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut tested, touched) =
                    (node.contents.used.count_ones().into(), planes.touch(simd, &node.blocks));
                if node.contents.is_leaf {
                    take(&node.contents, touched, found);
                    return tested;
                }
                let inside = planes.hold(simd, &node.blocks) & touched;
                let children = |lanes: u64| ones(lanes).map(|lane| &self.nodes[node.child(lane)]);
                children(inside).for_each(|child| prefetch_all(&child.contents));
                children(touched & !inside).for_each(prefetch_all);
                children(inside).for_each(|child| self.take_all(&child.contents, found));
                for child in children(touched & !inside) {
                    tested += self.visit(simd, planes, child, found);
                }
                tested
            },
        )
    }

    fn take_all(&self, contents: &Contents, found: &mut Vec<Object>) {
        if contents.is_leaf {
            return take(contents, contents.used.into(), found);
        }
        let children =
            || ones(contents.used).map(|lane| &self.nodes[contents.entries[lane].row as usize].contents);
        children().for_each(prefetch_all);
        children().for_each(|child| self.take_all(child, found));
    }
}

/// Adds the objects in some lanes of a leaf, with no branch on each.
#[inline(always)]
fn take(leaf: &Contents, lanes: u64, found: &mut Vec<Object>) {
    let first = found.len();
    found.extend_from_slice(&leaf.entries);
    let mut count = lanes.trailing_ones() as usize;
    if lanes >> count != 0 {
        count = 0;
        for (lane, &object) in leaf.entries.iter().enumerate() {
            found[first..first + WIDTH][count] = object;
            count += (lanes >> lane & 1) as usize;
        }
    }
    found.truncate(first + count);
}
