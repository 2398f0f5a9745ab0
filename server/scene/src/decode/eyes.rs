//! A change to some of a view's eyes.

use multiplane_proto::{Error, ErrorCode, Eye, SetEye};

use super::cameras::Doubles;

/// Its values are checked once they are in an eye, since most rules tie several together.
pub(crate) struct EyeChange {
    pub view: u32,
    pub cameras: Vec<u32>,
    pub eye: Eye,
    pub position: Doubles<3>,
    pub target: Doubles<3>,
    pub orientation: Doubles<4>,
    pub fov: Doubles<1>,
    pub teleport: bool,
}

pub(super) fn decode(set: SetEye) -> Result<EyeChange, Error> {
    if set.target.is_some() && set.orientation.is_some() {
        return Err(Error::new(
            ErrorCode::Conflict,
            "orientation",
            "give a target or an orientation, not both",
        ));
    }
    Ok(EyeChange {
        view: set.view,
        cameras: set.cameras,
        eye: set.eye.unwrap_or_default(),
        position: Doubles::decode("position", set.position, |_| Ok(()))?,
        target: Doubles::decode("target", set.target, |_| Ok(()))?,
        orientation: Doubles::decode("orientation", set.orientation, |_| Ok(()))?,
        fov: Doubles::decode("fov", set.fov, |_| Ok(()))?,
        teleport: set.teleport,
    })
}
