//! What a layer has from its own attributes and from the groups round it.

use glam::{DVec2, DVec4};
use multiplane_proto::{Blend, Error};

use super::element::Node;

#[derive(Clone)]
pub struct Style {
    pub path: String,
    pub offset: DVec2,
    /// As Tiled counts it: 1 is fixed in the world.
    pub parallax: DVec2,
    pub visible: bool,
    pub blend: Blend,
    opacity: f64,
    tint: DVec4,
}

impl Style {
    pub const MAP: Style = Style {
        path: String::new(),
        offset: DVec2::ZERO,
        parallax: DVec2::ONE,
        visible: true,
        blend: Blend::Normal,
        opacity: 1.0,
        tint: DVec4::ONE,
    };

    /// That of a layer within this one.
    pub fn within(&self, layer: Node) -> Result<Style, Error> {
        // Before Tiled 0.15, an image layer's x and y were its offset.
        let old = layer.name() == "imagelayer" && layer.get("offsetx").or(layer.get("offsety")).is_none();
        let offset = layer.pair(if old { ["x", "y"] } else { ["offsetx", "offsety"] }, 0.0)?;
        // Tiled does not take a tint with no "#" as a colour.
        let tint = layer.color("tintcolor")?.filter(|_| layer.string("tintcolor").starts_with('#'));
        let tint = DVec4::from(tint.unwrap_or(u32::MAX).to_be_bytes().map(f64::from)) / 255.0;
        let visible = self.visible & layer.flag("visible")?.unwrap_or(true);
        let blend = match layer.get("mode").unwrap_or("normal") {
            "normal" => self.blend,
            "add" => Blend::Additive,
            "multiply" => Blend::Multiply,
            "screen" => Blend::Screen,
            _ if !visible => self.blend,
            mode => {
                let rule = format!(
                    "the blend mode \"{mode}\" cannot be drawn, only normal, add, multiply and screen"
                );
                return Err(layer.bad(rule));
            }
        };
        let slash = if self.path.is_empty() { "" } else { "/" };
        Ok(Style {
            path: format!("{}{slash}{}", self.path, layer.string("name")),
            offset: self.offset + offset,
            parallax: self.parallax * layer.pair(["parallaxx", "parallaxy"], 1.0)?,
            visible,
            blend,
            opacity: self.opacity * layer.number("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0),
            tint: self.tint * tint,
        })
    }

    pub fn is_tinted(&self) -> bool {
        self.tint != DVec4::ONE
    }

    /// As 0xRRGGBBAA, for something in the layer that has an opacity of its own.
    pub fn tint(&self, opacity: f64) -> u32 {
        // Tiled rounds an opacity down twice, which shows where faint layers pile up.
        let level = ((self.opacity * opacity * 256.0).floor() * 255.0 / 256.0).floor();
        let tint = self.tint * DVec4::ONE.with_w(level / 255.0);
        u32::from_be_bytes(tint.to_array().map(|level| (level * 255.0).round() as u8))
    }
}
