//! Schools of fish over a reef.

mod art;
mod cast;
mod scenery;
mod schools;

use multiplane_client::{Error, Server, View};

pub use self::cast::Cast;
use self::scenery::Scenery;
use self::schools::Schools;
use super::{Show, TICKS_A_SECOND, VIEW, paint};

/// The scene's layers, from the back.
enum Layer {
    Water,
    FarFish,
    FarReef,
    MiddleFish,
    Light,
    NearFish,
    NearReef,
    Leaders,
}

pub fn open(server: &Server, cast: Cast, sprites: usize) -> Result<(View, Show), Error> {
    let scene = server.scene().wait()?;
    let view = scene.view((VIEW.x as u32, VIEW.y as u32)).wait()?;
    let scenery = Scenery::new(server, &scene)?;
    let mut schools = Schools::new(server, &scene, cast, sprites)?;
    let advance = move |tick: u32| {
        let time = tick as f32 / TICKS_A_SECOND;
        scenery.sway(time);
        schools.swim(time);
    };
    Ok((view, Box::new(advance)))
}
