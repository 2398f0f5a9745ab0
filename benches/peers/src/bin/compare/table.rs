//! The result as Markdown. In every list, Multiplane comes first and the peers follow.

use multiplane_workloads::Kind;

use crate::contender::Contender;

/// How many times as fast as the faster peer Multiplane should start.
pub const START_TARGET: f64 = 3.0;

/// How many times as fast as the faster peer Multiplane should draw a scene.
pub fn target(scene: Kind) -> f64 {
    match scene {
        Kind::Flat => 13.0,
        Kind::Spin => 6.0,
        Kind::Haze => 2.0,
    }
}

pub struct Row {
    pub label: String,
    pub target: f64,
    pub cells: Vec<Cell>,
}

/// One contender's medians.
pub struct Cell {
    pub ms: f64,
    /// Time that the contender spent sorting but was not charged for.
    pub free_ms: Option<f64>,
    pub adapter: String,
}

pub fn print(contenders: &[Contender], rows: &[Row]) {
    let names: Vec<&str> = contenders.iter().map(|contender| contender.name.as_str()).collect();
    println!("| Median ms | {} | Ratio | Target | Met |", names.join(" | "));
    println!("|---|{}---|", "--:|".repeat(names.len() + 2));
    for Row { label, target, cells } in rows {
        let ratio = cells[1..].iter().map(|cell| cell.ms).fold(f64::INFINITY, f64::min) / cells[0].ms;
        let met = met(ratio >= *target);
        let times: Vec<String> = cells.iter().map(Cell::text).collect();
        println!("| {label} | {} | {ratio:.2}× | {target}× | {met} |", times.join(" | "));
    }
    println!("\nThe ratio is the faster peer's time (without its sort, in brackets) over ours.\n");
    for (name, Cell { adapter, .. }) in names.iter().zip(&rows[0].cells) {
        println!("{}", adapter_line(name, adapter));
    }
    if !rows[0].cells[1..].iter().all(|cell| is_software(&cell.adapter)) {
        println!("\nThe targets are set against peers on software adapters.");
    }
}

pub fn met(target: bool) -> &'static str {
    if target { "yes" } else { "**no**" }
}

pub fn adapter_line(name: &str, adapter: &str) -> String {
    let mark = if is_software(adapter) { " — **software adapter, not a GPU**" } else { "" };
    format!("- {name}: {adapter}{mark}")
}

impl Cell {
    fn text(&self) -> String {
        match self.free_ms {
            Some(free_ms) => format!("{:.2} (+{free_ms:.2})", self.ms),
            None => format!("{:.2}", self.ms),
        }
    }
}

fn is_software(adapter: &str) -> bool {
    const NAMES: [&str; 6] = ["llvmpipe", "lavapipe", "softpipe", "swiftshader", "basic render", "software"];
    let adapter = adapter.to_lowercase();
    NAMES.iter().any(|name| adapter.contains(name))
}
