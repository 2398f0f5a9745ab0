//! Preparing and compositing allocate nothing once they are warm.
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use multiplane_cpu::{Compositor, SimdLevel};
use multiplane_proto::SetEffect;
use multiplane_proto::command::Kind;
use multiplane_proto::set_effect::Of;
use multiplane_scene::{DrawList, Preparer};
use multiplane_workloads::Scene;

use crate::support::staged::{Staged, apply};

/// It counts only on the threads of this test's pool, since other tests run beside it.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
thread_local!(static COUNTED: Cell<bool> = const { Cell::new(false) });

// SAFETY: it passes every call on to the system's allocator. Growing and zeroing go through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if COUNTED.get() {
            ALLOCATIONS.fetch_add(1, Relaxed);
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn warm_frames_allocate_nothing() {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(2).start_handler(|_| COUNTED.set(true)).build().unwrap();
    let of = Some(Of::Layer(0));
    let effect = SetEffect { of, blur: vec![3.0], matrix: vec![0.3; 20], ..SetEffect::default() };
    let plain = Scene::ALL_2D.map(|scene| (scene, Vec::new()));
    for (scene, more) in plain.into_iter().chain([(Scene::Worlds, vec![Kind::SetEffect(effect.into())])]) {
        let mut staged = Staged::new(scene);
        apply(&mut staged.stage, more);
        let (mut preparer, mut list) = (Preparer::default(), DrawList::default());
        let (mut compositor, mut out) = (Compositor::new(SimdLevel::best()), vec![0; 1920 * 1080 * 4]);
        let mut frame = || {
            staged.advance();
            let before = ALLOCATIONS.load(Relaxed);
            pool.install(|| {
                preparer.prepare(&staged.stage, 0, &[0], &mut list).unwrap();
                compositor.draw(&list, &mut out[..list.bytes()]);
            });
            ALLOCATIONS.load(Relaxed) - before
        };
        assert!(frame() + frame() > 0, "the counter does not count");
        assert_eq!((0..12).map(|_| frame()).sum::<usize>(), 0, "{scene:?}");
    }
}
