//! The memory of a tree's nodes. A large tree has huge pages, since a search would otherwise wait for the page tables at
//! nearly every node.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use super::node::Node;

const HUGE_PAGE: usize = 2 << 20;

pub(super) enum Arena {
    Small(Vec<Node>),
    /// With how many of its bytes are in use.
    Large(MmapMut, usize),
}

impl Arena {
    pub fn with_room(nodes: usize) -> Arena {
        let bytes = nodes * size_of::<Node>();
        // With less, rounding up to a page would waste too much of it.
        match (bytes >= 2 * HUGE_PAGE).then(|| MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))) {
            Some(Ok(memory)) => {
                #[cfg(target_os = "linux")]
                let _ = memory.advise(memmap2::Advice::HugePage);
                Arena::Large(memory, 0)
            }
            _ => Arena::Small(Vec::with_capacity(nodes)),
        }
    }

    pub fn push(&mut self, node: Node) {
        match self {
            Arena::Small(nodes) => nodes.push(node),
            Arena::Large(memory, used) if *used < memory.len() => {
                memory[*used..][..size_of::<Node>()].copy_from_slice(bytemuck::bytes_of(&node));
                *used += size_of::<Node>();
            }
            Arena::Large(..) => {
                let mut larger = Arena::with_room(2 * self.len());
                self.iter().chain([&node]).for_each(|&node| larger.push(node));
                *self = larger;
            }
        }
    }
}

impl Default for Arena {
    fn default() -> Arena {
        Arena::Small(Vec::new())
    }
}

impl Deref for Arena {
    type Target = [Node];

    #[inline(always)]
    fn deref(&self) -> &[Node] {
        match self {
            Arena::Small(nodes) => nodes,
            Arena::Large(memory, used) => bytemuck::cast_slice(&memory[..*used]),
        }
    }
}

impl DerefMut for Arena {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Node] {
        match self {
            Arena::Small(nodes) => nodes,
            Arena::Large(memory, used) => bytemuck::cast_slice_mut(&mut memory[..*used]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::node::Seat;
    use super::*;

    #[test]
    fn a_large_one_keeps_its_nodes_when_it_grows() {
        let mut arena = Arena::with_room(9000);
        (0..20_000).for_each(|home| arena.push(Node::new(true, Seat::root_of(home))));
        assert!(matches!(arena, Arena::Large(..)));
        assert!(arena.iter().map(|node| node.contents.above.home()).eq(0..20_000));
    }
}
