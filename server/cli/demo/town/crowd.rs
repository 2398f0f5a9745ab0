//! The townsfolk. Each walks from one crossing to the next, and the daemon plays their steps.

use fastrand::Rng;
use glam::{IVec2, Vec2, ivec2, vec2};
use multiplane_client::{BatchOptions, Clip, Error, Play, Rows, Scene, Select, Server, Sprites};

use super::plan::{self, BLOCK, REACH};
use crate::demo::models;
use crate::demo::models::people::{LOOKS, STRIDES, person};

/// The id and the row of the one whom the camera follows, who has the first look and a balloon.
pub const HERO: u32 = 0;
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::NEG_Y, IVec2::Y, IVec2::NEG_X];

struct Walker {
    /// The block whose crossing it has left, its place in `WAYS`, and the cells that it has come.
    from: IVec2,
    way: usize,
    walked: f32,
    /// Cells a tick.
    pace: f32,
    /// From the middle of the street.
    lane: Vec2,
    look: usize,
}

impl Walker {
    fn at(&self) -> Vec2 {
        (self.from * BLOCK + BLOCK - 1).as_vec2() + WAYS[self.way].as_vec2() * self.walked + self.lane
    }

    fn ground(&self) -> f32 {
        plan::street(self.at().floor().as_ivec2()).unwrap_or_default()
    }

    fn clip(&self) -> i32 {
        (self.look * WAYS.len() + self.way) as i32
    }

    /// It turns back only at a dead end. The hero goes right where it can, so as to see the whole town.
    fn turn(&mut self, rng: &mut Rng) {
        let open = (0..WAYS.len()).filter(|&way| in_town(self.from + WAYS[way]));
        let dislike = |&way: &usize| (WAYS[way] == -WAYS[self.way], self.look == 0 && way >= 2, rng.u8(..));
        self.way = open.min_by_key(dislike).unwrap_or(self.way);
    }
}

fn in_town(block: IVec2) -> bool {
    (block.x - block.y).abs() <= REACH && plan::terrace(block).is_some()
}

pub struct Crowd {
    pub sprites: Sprites,
    walkers: Vec<Walker>,
    heights: Vec<f32>,
    rng: Rng,
}

impl Crowd {
    pub fn new(server: &Server, scene: &Scene, count: usize) -> Result<Crowd, Error> {
        let poses = || (0..LOOKS.len()).flat_map(|look| WAYS.map(|way| (look, way)));
        let frames =
            poses().flat_map(|(look, way)| STRIDES.map(|stride| person(1.0, look, way, stride).draw(true)));
        let firsts = (0..).step_by(STRIDES.len()).take(poses().count());
        let clips = firsts.map(|first| Clip::new("", (first..).take(STRIDES.len())).ticks([4.0]));
        let sheet =
            clips.fold(models::sheet(frames.collect()), |sheet, clip| sheet.clip(clip.play(Play::PingPong)));
        let sprites = scene.sprites(&server.sheet(sheet).wait()?, BatchOptions::new()).wait()?;

        let mut rng = Rng::with_seed(3);
        let blocks = (-REACH..REACH).flat_map(|x| (-REACH..REACH).map(move |y| ivec2(x, y)));
        let crossings: Vec<_> =
            blocks.filter(|&block| in_town(block) && WAYS.iter().any(|way| in_town(block + way))).collect();
        let walker = |row| {
            let hero = row == HERO as usize;
            let mut walker = Walker {
                from: if hero { ivec2(1, 2) } else { crossings[rng.usize(..crossings.len())] },
                way: rng.usize(..WAYS.len()),
                walked: rng.f32() * BLOCK as f32,
                pace: 0.011 + 0.008 * rng.f32(),
                lane: (vec2(rng.f32(), rng.f32()) - 0.5) * 1.6,
                look: if hero { 0 } else { rng.usize(1..LOOKS.len()) },
            };
            walker.turn(&mut rng);
            walker
        };
        let walkers: Vec<_> = (0..count).map(walker).collect();
        let (ids, clips): (Vec<u32>, Vec<_>) = (0..).zip(walkers.iter().map(Walker::clip)).unzip();
        // They began at different ticks, or they would march in step.
        let starts: Vec<_> = ids.iter().map(|_| rng.i64(-32..=0)).collect();
        sprites.set(Rows::new().count(count as u32).id(&ids).clip(&clips).start(&starts));
        Ok(Crowd { sprites, heights: walkers.iter().map(Walker::ground).collect(), walkers, rng })
    }

    /// Sends everyone's place, and a new clip for those who turn.
    pub fn walk(&mut self) {
        let (mut turned, mut clips) = (Vec::new(), Vec::new());
        for ((walker, height), row) in self.walkers.iter_mut().zip(&mut self.heights).zip(0..) {
            walker.walked += walker.pace;
            if walker.walked >= BLOCK as f32 {
                (walker.from, walker.walked) = (walker.from + WAYS[walker.way], 0.0);
                walker.turn(&mut self.rng);
                turned.push(row);
                clips.push(walker.clip());
            }
            *height += (walker.ground() - *height).clamp(-0.03, 0.03);
        }
        let places: Vec<_> = self.walkers.iter().map(|walker| walker.at().to_array()).collect();
        self.sprites.set(Rows::new().xy(&places).z(&self.heights));
        self.sprites.patch(Select::Rows(&turned), Rows::new().clip(&clips));
    }
}
