//! The shaders, compiled for one scene.

use anyhow::{Error, Result, ensure};
use glow::HasContext;
use multiplane_peers::atlas::{PITCH, SIDE};
use multiplane_workloads::{CELL, VIEW};

pub fn link(gl: &glow::Context, tinted: bool) -> Result<glow::Program> {
    // llvmpipe's path for rectangles takes only the default. Off that path, this saves a division.
    let interpolation = if tinted { "noperspective" } else { "smooth" };
    let ([width, height], tinted) = (VIEW, u8::from(tinted));
    let header = format!(
        "#version 330 core
        #define VIEW vec2({width}, {height})
        #define CELL {CELL}.0
        #define PITCH {PITCH}.0
        #define SIDE {SIDE}.0
        #define INTERPOLATION {interpolation}
        #define TINTED {tinted}\n"
    );
    let stages = [
        (glow::VERTEX_SHADER, include_str!("quads.vert")),
        (glow::FRAGMENT_SHADER, include_str!("quads.frag")),
    ];
    // SAFETY: the context is current, and every object is made here.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        for (stage, source) in stages {
            let shader = gl.create_shader(stage).map_err(Error::msg)?;
            gl.shader_source(shader, &format!("{header}{source}"));
            gl.compile_shader(shader);
            ensure!(gl.get_shader_compile_status(shader), gl.get_shader_info_log(shader));
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), gl.get_program_info_log(program));
        Ok(program)
    }
}
