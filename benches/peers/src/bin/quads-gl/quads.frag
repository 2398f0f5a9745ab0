uniform sampler2D atlas;

INTERPOLATION in vec2 uv;
flat in vec4 tint;

out vec4 color;

void main() {
#if TINTED
    color = texture(atlas, uv) * tint;
#else
    color = texture(atlas, uv);
#endif
}
