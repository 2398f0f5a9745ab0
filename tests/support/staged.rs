//! A benchmark scene on a stage of its own, with no daemon.

use multiplane_client::Rows;
use multiplane_proto::command::Kind as Command;
use multiplane_proto::set_sheet::Image;
use multiplane_proto::{Blend, Filter, Frame, Grid, RawImage, SetBatch, SetRows, SetSheet, SetView, Sort};
use multiplane_scene::{Stage, Transaction};
use multiplane_workloads::{self as workloads, CELL, Kind, SHEET_SIDE, VIEW, Workload};

/// Scene 0, with view 0.
pub struct Staged {
    pub stage: Stage,
    workload: Workload,
    tick: u64,
}

impl Staged {
    pub fn new(kind: Kind, sprites: usize) -> Staged {
        let workload = Workload::new(kind, sprites);
        let sheet = SetSheet {
            image: Some(Image::Raw(RawImage {
                width: SHEET_SIDE,
                height: SHEET_SIDE,
                rgba: workloads::sheet().into(),
            })),
            grid: Some(Grid { cell_width: CELL, cell_height: CELL, ..Grid::default() }),
            filter: if kind.bilinear() { Filter::Linear } else { Filter::Nearest }.into(),
            ..SetSheet::default()
        };
        let view = SetView { width: Some(VIEW[0]), height: Some(VIEW[1]), ..SetView::default() };
        let mut commands = vec![Command::SetSheet(sheet.into()), Command::SetView(view)];
        for ((rows, blend), id) in
            workload.batches().into_iter().zip([Blend::Normal, Blend::Additive]).zip(0..)
        {
            let (sort, blend) = (Sort::Y.into(), blend.into());
            commands.push(Command::SetBatch(SetBatch {
                id,
                sheet: Some(0),
                sort,
                blend,
                ..SetBatch::default()
            }));
            let fixed = Rows::new().xy(&workload.xy[rows.clone()]).frame(&workload.frame[rows.clone()]);
            let fixed = if kind == Kind::Flat {
                fixed
            } else {
                fixed.scale(&workload.scale[rows.clone()]).tint(&workload.tint[rows])
            };
            commands.push(set_rows(id, fixed));
        }
        let mut staged = Staged { stage: Stage::default(), workload, tick: 0 };
        apply(&mut staged.stage, commands);
        staged
    }

    /// Moves every sprite on by a tick.
    pub fn advance(&mut self) {
        self.tick += 1;
        self.workload.seek(self.tick);
        let moves = self.workload.batches().into_iter().zip(0..).map(|(rows, id)| {
            let moved = Rows::new().xy(&self.workload.xy[rows.clone()]);
            set_rows(
                id,
                if self.workload.kind == Kind::Flat {
                    moved
                } else {
                    moved.rotation(&self.workload.rotation[rows])
                },
            )
        });
        apply(&mut self.stage, moves.collect());
    }
}

pub fn set_rows(batch: u32, rows: Rows) -> Command {
    Command::SetRows(SetRows { batch, ..rows.into() })
}

pub fn apply(stage: &mut Stage, commands: Vec<Command>) {
    let frame = Frame { commands: commands.into_iter().map(Into::into).collect(), ..Frame::default() };
    stage.apply(Transaction::decode(frame).unwrap(), |_| Ok(())).unwrap();
}
