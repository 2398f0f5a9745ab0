//! The options that choose what a picture shows.

use glam::DVec2;

use crate::options;

#[derive(clap::Args)]
pub struct Choice {
    /// The size of the picture. Given alone, it fits everything in [default: a map's, times the zoom, or 1024x768]
    #[arg(long, value_name = "WxH", value_parser = options::size)]
    pub size: Option<[u32; 2]>,
    /// What is in the middle, in pixels of a whole map's picture. Parallax follows it
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    pub center: Option<DVec2>,
    /// Pixels of the picture to a pixel of a map, or how much larger a model is than fits [default: 1]
    #[arg(long, value_name = "Z", value_parser = zoom, allow_negative_numbers = true)]
    pub zoom: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
pub struct Pose {
    /// Where it is seen from, in degrees: round from its front (+z) towards +x, and up [default: 35,20]
    #[arg(long, value_name = "ROUND,UP", value_parser = angle, allow_hyphen_values = true)]
    pub angle: Option<DVec2>,
    /// The animation to show, by name or by number from 0 [default: none, or with --time the first]
    #[arg(long, value_name = "NAME")]
    pub clip: Option<String>,
    /// How far into the clip, which repeats [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = time, allow_negative_numbers = true)]
    pub time: Option<f64>,
}

impl Pose {
    /// One of these options that was given, if any.
    pub fn given(&self) -> Option<&'static str> {
        let all = [
            self.angle.map(|_| "--angle"),
            self.clip.as_ref().map(|_| "--clip"),
            self.time.map(|_| "--time"),
        ];
        all.into_iter().flatten().next()
    }
}

fn number(text: &str, least: f64, most: f64) -> Option<f64> {
    text.trim().parse().ok().filter(|value| (least..=most).contains(value))
}

fn pair(text: &str, most: [f64; 2]) -> Option<DVec2> {
    let (x, y) = text.split_once(',')?;
    Some(DVec2::new(number(x, -most[0], most[0])?, number(y, -most[1], most[1])?))
}

fn point(text: &str) -> Result<DVec2, &'static str> {
    pair(text, [1e12; 2]).ok_or("write two numbers, as in 320,240")
}

fn angle(text: &str) -> Result<DVec2, &'static str> {
    pair(text, [1e12, 90.0]).ok_or("write two angles in degrees, the second from -90 to 90, as in 90,20")
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    number(text, 1e-6, 1e6).ok_or("write a number from 0.000001 to 1000000, such as 0.5")
}

fn time(text: &str) -> Result<f64, &'static str> {
    number(text, 0.0, 1e6).ok_or("write seconds from 0 to 1000000, such as 0.5")
}
