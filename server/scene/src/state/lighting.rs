//! The settings of a scene's 3D.

use std::sync::Arc;

use multiplane_proto::{Error, SetLighting};

use super::Scene;
use super::effect::or;
use crate::decode::{between, not_negative, positive};

impl Scene {
    pub fn set_lighting(&mut self, set: SetLighting) -> Result<(), Error> {
        for (field, list) in [("sky", &set.sky), ("ground", &set.ground)] {
            self.check_list(field, list, |[_]| Ok(()))?;
        }
        for (field, list) in [("ambient", &set.ambient), ("exposure", &set.exposure)] {
            self.check_list(field, list, |[value]| not_negative(field, value.into()).map(drop))?;
        }
        if set.shadow_size() != 0 {
            between("shadow_size", set.shadow_size().into(), 16.0, 8192.0)?;
        }
        between("cascades", set.cascades().into(), 0.0, 4.0)?;
        if let Some(distance) = set.shadow_distance.filter(|&distance| distance != f64::INFINITY) {
            positive("shadow_distance", distance)?;
        }
        let old = SetLighting::clone(self.lighting());
        let lighting = SetLighting {
            sky: or(set.sky, old.sky),
            ground: or(set.ground, old.ground),
            ambient: or(set.ambient, old.ambient),
            exposure: or(set.exposure, old.exposure),
            shadow_size: set.shadow_size.or(old.shadow_size),
            cascades: set.cascades.or(old.cascades),
            shadow_distance: set.shadow_distance.or(old.shadow_distance),
        };
        self.work +=
            lighting.sky.len() + lighting.ground.len() + lighting.ambient.len() + lighting.exposure.len();
        self.lighting.insert((), Arc::new(lighting), "lightings")
    }

    /// As it was set and changed.
    pub fn lighting(&self) -> &SetLighting {
        static UNSET: SetLighting = SetLighting {
            sky: Vec::new(),
            ground: Vec::new(),
            ambient: Vec::new(),
            exposure: Vec::new(),
            shadow_size: None,
            cascades: None,
            shadow_distance: None,
        };
        self.lighting.get(()).map_or(&UNSET, |lighting| lighting)
    }
}
