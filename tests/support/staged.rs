//! A benchmark scene on a stage of its own, with no daemon.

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
        let (mut stage, script) = (Stage::default(), Script::new(scene, scene.sprites()));
        apply(&mut stage, [vec![script.scene()], script.set_up(0), script.moves(0)].concat());
        Staged { stage, script, tick: 0 }
    }

    /// Moves every sprite and camera on by a tick.
    pub fn advance(&mut self) {
        self.tick += 1;
        self.script.seek(self.tick);
        apply(&mut self.stage, self.script.moves(0));
    }
}

pub fn set_rows(batch: u32, rows: Rows) -> Command {
    Command::SetRows(SetRows { batch, ..rows.into() })
}

pub fn apply(stage: &mut Stage, commands: Vec<Command>) {
    let frame = Frame { commands: commands.into_iter().map(Into::into).collect(), ..Frame::default() };
    stage.apply(Transaction::decode(frame).unwrap(), |_| Ok(())).unwrap();
}
