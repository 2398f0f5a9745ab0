// The names in capitals are defined by program.rs.

layout(location = 0) in vec2 center;
layout(location = 1) in vec2 axis;
layout(location = 2) in vec3 cell;
layout(location = 3) in vec4 straight_tint;

INTERPOLATION out vec2 uv;
flat out vec4 tint;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 side = corner * 2.0 - 1.0;
    vec2 pixel = center + side.x * axis + side.y * vec2(-axis.y, axis.x);
    // OpenGL reads back the row at y = -1 first, so y down needs no flip.
    gl_Position = vec4(pixel * 2.0 / VIEW - 1.0, 0.0, 1.0);
    uv = (cell.xy * PITCH + 1.0 + corner * CELL) / SIDE;
    tint = vec4(straight_tint.rgb, cell.z) * straight_tint.a;
}
