use super::Figures;
use crate::prepare::sink::Sink;

pub(super) fn draw(_figures: &Figures, _sink: &mut Sink) {}
