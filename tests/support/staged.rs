//! A benchmark scene on a stage of its own, with no daemon.

use std::time::{Duration, Instant};

use multiplane_client::Rows;
use multiplane_proto::command::Kind as Command;
use multiplane_proto::{Frame, SetRows};
use multiplane_scene::{Stage, Transaction};
use multiplane_workloads::{Scene, Script};

/// Scene 0, with view 0.
pub struct Staged {
    pub stage: Stage,
    script: Script,
    tick: u64,
}

impl Staged {
    pub fn new(scene: Scene) -> Staged {
        Staged::with_sprites(scene, scene.sprites())
    }

    pub fn with_sprites(scene: Scene, sprites: usize) -> Staged {
        let (mut stage, script) = (Stage::default(), Script::new(scene, sprites));
        apply(&mut stage, [vec![script.scene()], script.set_up(0), script.moves(0)].concat());
        Staged { stage, script, tick: 0 }
    }

    /// Moves every sprite and camera on by a tick, and returns how long decoding and applying that took.
    pub fn advance(&mut self) -> Duration {
        self.tick += 1;
        self.script.seek(self.tick);
        self.timed(self.script.moves(0))
    }

    /// The same for a tick in which nothing changes.
    pub fn rest(&mut self) -> Duration {
        self.timed(Vec::new())
    }

    fn timed(&mut self, commands: Vec<Command>) -> Duration {
        let started = Instant::now();
        apply(&mut self.stage, commands);
        started.elapsed()
    }
}

pub fn set_rows(batch: u32, rows: Rows) -> Command {
    Command::SetRows(SetRows { batch, ..rows.into() })
}

pub fn apply(stage: &mut Stage, commands: Vec<Command>) {
    let frame = Frame { commands: commands.into_iter().map(Into::into).collect(), ..Frame::default() };
    stage.apply(Transaction::decode(frame).unwrap(), |_| Ok(())).unwrap();
}
