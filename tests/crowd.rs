//! The work that the benchmark scene `crowd` takes, counted and not timed.

use multiplane_scene::{DrawList, Preparer};
use multiplane_workloads::Scene;

use crate::support::staged::Staged;

#[test]
fn only_the_bodies_are_sorted_and_only_when_they_have_moved() {
    let mut staged = Staged::new(Scene::Crowd);
    let (mut preparer, mut list) = (Preparer::default(), DrawList::default());
    let mut work = |staged: &Staged| {
        let stats = preparer.prepare(&staged.stage, 0, &[0], &mut list).unwrap();
        assert_eq!(stats.tested, 30_000);
        (stats.transformed, stats.sorted)
    };
    for _ in 0..3 {
        staged.advance();
        // A few bodies are just out of view.
        assert!(matches!(work(&staged), (10_000, 9_900..=10_000)));
    }
    for _ in 0..8 {
        staged.rest();
        assert_eq!(work(&staged), (0, 0));
    }
}
