//! Instanced quads with a readback, on OpenGL. All state is bound once.

mod context;
mod program;

use std::mem::offset_of;

use anyhow::{Error, Result, ensure};
use glow::{HasContext, PixelPackData, PixelUnpackData};
use multiplane_peers::atlas;
use multiplane_peers::instance::{INDICES, Instance};
use multiplane_peers::load::{self, PICTURE_BYTES, Peer, Setup};
use multiplane_workloads::VIEW;

fn main() -> Result<()> {
    load::main::<Quads>()
}

struct Quads {
    gl: glow::Context,
    pixels: Vec<u8>,
}

impl Peer for Quads {
    fn new(setup: &Setup) -> Result<Quads> {
        let gl = context::open()?;
        let program = program::link(&gl, setup.tinted)?;
        let target = bind_texture(&gl, VIEW, None, glow::NEAREST)?;
        let filter = if setup.bilinear { glow::LINEAR } else { glow::NEAREST };
        bind_texture(&gl, [atlas::SIDE; 2], Some(&atlas::texels()), filter)?;
        bind_buffers(&gl, setup.sprites)?;
        // SAFETY: the context is current, and the objects are its own.
        unsafe {
            gl.use_program(Some(program));
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer().map_err(Error::msg)?));
            gl.framebuffer_texture(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, Some(target), 0);
            gl.viewport(0, 0, VIEW[0] as i32, VIEW[1] as i32);
            gl.clear_color(0.0, 0.0, 0.0, 1.0);
            gl.disable(glow::DITHER);
            gl.enable(glow::BLEND);
            gl.blend_func(glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
        }
        Ok(Quads { gl, pixels: vec![0; PICTURE_BYTES] })
    }

    fn adapter(&self) -> String {
        // SAFETY: the context is current.
        let [renderer, version] =
            [glow::RENDERER, glow::VERSION].map(|name| unsafe { self.gl.get_parameter_string(name) });
        format!("{renderer}, OpenGL {version}")
    }

    fn draw(&mut self, instances: &[Instance], read: impl FnOnce(&[u8])) -> Result<()> {
        let (gl, [width, height]) = (&self.gl, VIEW.map(|side| side as i32));
        let count = instances.len().try_into()?;
        // Straight into our memory: with one frame in flight, a pixel buffer gains nothing.
        let pixels = PixelPackData::Slice(Some(&mut self.pixels));
        // SAFETY: the context is current, the draw reads only instances whose upload succeeded, and
        // `pixels` holds a whole picture.
        unsafe {
            gl.buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, 0, bytemuck::cast_slice(instances));
            check(gl)?;
            gl.clear(glow::COLOR_BUFFER_BIT);
            gl.draw_elements_instanced(glow::TRIANGLES, INDICES.len() as i32, glow::UNSIGNED_SHORT, 0, count);
            gl.read_pixels(0, 0, width, height, glow::BGRA, glow::UNSIGNED_BYTE, pixels);
        }
        check(gl)?;
        read(&self.pixels);
        Ok(())
    }
}

fn check(gl: &glow::Context) -> Result<()> {
    // SAFETY: the context is current.
    let error = unsafe { gl.get_error() };
    ensure!(error == glow::NO_ERROR, "OpenGL error {error:#x}");
    Ok(())
}

fn bind_texture(
    gl: &glow::Context,
    size: [u32; 2],
    bgra: Option<&[u8]>,
    filter: u32,
) -> Result<glow::Texture> {
    assert!(bgra.is_none_or(|bgra| bgra.len() == (size[0] * size[1] * 4) as usize));
    let ([width, height], texels) = (size.map(|side| side as i32), PixelUnpackData::Slice(bgra));
    // An unsized format lets Mesa store BGRA, which llvmpipe's path for rectangles needs.
    let stored = glow::RGBA as i32;
    // SAFETY: the context is current, and the texels fill the texture.
    unsafe {
        let texture = gl.create_texture().map_err(Error::msg)?;
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        gl.tex_image_2d(
            glow::TEXTURE_2D,
            0,
            stored,
            width,
            height,
            0,
            glow::BGRA,
            glow::UNSIGNED_BYTE,
            texels,
        );
        for (name, value) in [
            (glow::TEXTURE_MIN_FILTER, filter),
            (glow::TEXTURE_MAG_FILTER, filter),
            (glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE),
            (glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE),
        ] {
            gl.tex_parameter_i32(glow::TEXTURE_2D, name, value as i32);
        }
        Ok(texture)
    }
}

fn bind_buffers(gl: &glow::Context, sprites: usize) -> Result<()> {
    let stride = size_of::<Instance>();
    let attributes = [
        (2, glow::FLOAT, false, offset_of!(Instance, center)),
        (2, glow::FLOAT, false, offset_of!(Instance, axis)),
        (4, glow::UNSIGNED_BYTE, false, offset_of!(Instance, cell)),
        (4, glow::UNSIGNED_BYTE, true, offset_of!(Instance, tint)),
    ];
    // SAFETY: the context is current, and the attributes lie within an instance.
    unsafe {
        gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(Error::msg)?));
        for target in [glow::ELEMENT_ARRAY_BUFFER, glow::ARRAY_BUFFER] {
            gl.bind_buffer(target, Some(gl.create_buffer().map_err(Error::msg)?));
        }
        gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytemuck::bytes_of(&INDICES), glow::STATIC_DRAW);
        gl.buffer_data_size(glow::ARRAY_BUFFER, (sprites * stride).try_into()?, glow::STREAM_DRAW);
        for (location, (size, kind, normalized, offset)) in (0..).zip(attributes) {
            gl.enable_vertex_attrib_array(location);
            gl.vertex_attrib_pointer_f32(location, size, kind, normalized, stride as i32, offset as i32);
            gl.vertex_attrib_divisor(location, 1);
        }
    }
    Ok(())
}
