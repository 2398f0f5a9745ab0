//! Timing things against each other, so that a slow spell of the machine falls on all of them.

use std::time::Instant;

const ROUNDS: usize = 7;

/// The median of each round's median, in seconds.
pub fn take_turns<const N: usize>(calls: usize, mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    let mut time = |at: usize| {
        let started = Instant::now();
        contenders[at]();
        started.elapsed().as_secs_f64()
    };
    let rounds: Vec<[f64; N]> = (0..ROUNDS)
        .map(|_| std::array::from_fn(|at| median((0..calls).map(|_| time(at)).collect())))
        .collect();
    std::array::from_fn(|at| median(rounds.iter().map(|round| round[at]).collect()))
}
