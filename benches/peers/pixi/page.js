// The frame loop, which runs in the browser.

import { VERSION, WebGLRenderer } from "pixi.js";
import { Crowd } from "./crowd.js";

/** How many of the last ticks are timed as whole frames, which in software are slow. */
const DRAWN = 5;

/** The scene, as src/bin/columns.rs writes it. */
async function fetchScene() {
  const bytes = await (await fetch("/columns")).arrayBuffer();
  let at = new Uint8Array(bytes).indexOf("\n".charCodeAt(0)) + 1;
  /** @type {{view: number[], characters: number, parts: Omit<import("./crowd.js").Part, "rgba" | "frame">[]}} */
  const { view, characters, parts } = JSON.parse(new TextDecoder().decode(bytes.slice(0, at)));
  const words = (/** @type {number} */ count) => bytes.slice(at, (at += 4 * count));
  return {
    view,
    parts: parts.map((part) => ({
      ...part,
      rgba: new Uint8ClampedArray(words(part.size[0] * part.size[1])),
      frame: new Uint32Array(words(characters)),
    })),
    nextTick: () => new Float32Array(words(2 * characters)),
  };
}

/**
 * Keeps the total time spent inside WebGL's calls. Any of them may wait for the process that draws, which
 * is no fault of the script's.
 * @param {any} gl
 */
function timeCalls(gl) {
  const total = { ms: 0 };
  for (const name in gl) {
    if (typeof gl[name] !== "function") continue;
    const call = gl[name].bind(gl);
    gl[name] = (/** @type {unknown[]} */ ...args) => {
      const start = performance.now();
      const result = call(...args);
      total.ms += performance.now() - start;
      return result;
    };
  }
  return total;
}

/**
 * @param {number} warmup
 * @param {number} frames
 */
export async function measure(warmup, frames) {
  const { view, parts, nextTick } = await fetchScene();
  const [[width, height], renderer] = [view, new WebGLRenderer()];
  // Rounding places a sprite as sampling the nearest texel does, whatever the rasteriser's precision.
  await renderer.init({ width, height, antialias: false, roundPixels: true, gcActive: false });
  // Each layer has one texture, and a shader that chooses among many is slow in software.
  renderer.limits.maxBatchableTextures = 1;
  const [gl, crowd] = [renderer.gl, new Crowd(parts)];
  const [inCalls, pixels] = [timeCalls(gl), new Uint8Array(4 * width * height)];
  const run = async (/** @type {Float32Array[]} */ ticks, /** @type {number[]} */ [across, down]) => {
    const samples = [];
    for (const xy of ticks) {
      await new Promise((resolve) => setTimeout(resolve));
      inCalls.ms = 0;
      const start = performance.now();
      crowd.move(xy);
      renderer.render(crowd.stage);
      const script = performance.now() - start - inCalls.ms;
      // This also leaves nothing running beside the next frame's script.
      gl.readPixels(0, 0, across, down, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
      samples.push({ script, whole: performance.now() - start });
    }
    return samples;
  };

  // The script is timed with nothing drawn, so that a software GPU takes neither its core nor its caches.
  const [ticks, drawElements] = [Array.from({ length: warmup + frames }, nextTick), gl.drawElements];
  gl.drawElements = () => {};
  const script = (await run(ticks, [1, 1])).slice(warmup).map(({ script }) => script);
  gl.drawElements = drawElements;
  // The first to be drawn compiles the shaders.
  const whole = (await run([ticks[0], ...ticks.slice(-DRAWN)], view)).slice(1).map(({ whole }) => whole);

  const name = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
  const adapter = `PixiJS ${VERSION} on ${gl.getParameter(name)}`;
  return { adapter, script, whole, png: renderer.canvas.toDataURL() };
}
