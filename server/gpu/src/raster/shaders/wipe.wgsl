// Clears as much of the targets of ids as the scissors leave.

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn wipe() -> Marks {
    return Marks(view.no_id, 0x7f800000u);
}
