// `crowd` in PixiJS: a container for each character, whose three sprites are attached to three RenderLayers.

import { CanvasSource, Container, Rectangle, RenderLayer, Sprite, Texture } from "pixi.js";

/**
 * As in benches/workloads/src/crowd.rs.
 * @typedef {object} Part
 * @property {number[]} size
 * @property {number[]} cell
 * @property {Uint8ClampedArray<ArrayBuffer>} rgba
 * @property {number[]} offset
 * @property {boolean} sorted
 * @property {Uint32Array} frame
 */

/** @param {Part} part */
function cut({ size: [width, height], cell, rgba }) {
  const resource = new OffscreenCanvas(width, height);
  resource.getContext("2d")?.putImageData(new ImageData(rgba, width, height), 0, 0);
  const source = new CanvasSource({ resource, scaleMode: "nearest" });
  const frames = [];
  for (let y = 0; y < height; y += cell[1]) {
    for (let x = 0; x < width; x += cell[0]) {
      frames.push(new Texture({ source, frame: new Rectangle(x, y, cell[0], cell[1]) }));
    }
  }
  return frames;
}

export class Crowd {
  stage = new Container({ isRenderGroup: true });
  /** @type {{layer: RenderLayer, sprites: Sprite[]}[]} */
  sorted = [];

  /** @param {Part[]} parts */
  constructor(parts) {
    const world = this.stage.addChild(new Container());
    // All that it holds is drawn through a layer, so walking it would find nothing.
    world.includeInBuild = false;
    this.characters = Array.from(parts[0].frame, () => world.addChild(new Container()));
    // A part at a time, so that each layer's sprites are together in memory.
    for (const part of parts) {
      const [layer, frames, [x, y]] = [this.stage.addChild(new RenderLayer()), cut(part), part.offset];
      const sprites = this.characters.map((character, row) =>
        layer.attach(character.addChild(new Sprite({ texture: frames[part.frame[row]], anchor: 0.5, x, y }))),
      );
      if (part.sorted) this.sorted.push({ layer, sprites });
    }
    this.keys = new BigUint64Array(this.characters.length);
  }

  /** @param {Float32Array} xy */
  move(xy) {
    const { characters, keys } = this;
    // Sorting a typed array is faster than a layer's own sort, by `zIndex` or by a `sortFunction`. No y is
    // negative, so its bits are in its order.
    const [words, bits] = [new Uint32Array(keys.buffer), new Uint32Array(xy.buffer)];
    for (let row = 0; row < characters.length; row++) {
      characters[row].position.set(xy[2 * row], xy[2 * row + 1]);
      words[2 * row] = row;
      words[2 * row + 1] = bits[2 * row + 1];
    }
    keys.sort();
    for (const { layer, sprites } of this.sorted) {
      for (let at = 0; at < sprites.length; at++) layer.renderLayerChildren[at] = sprites[words[2 * at]];
    }
    this.stage.renderGroup.structureDidChange = true;
  }
}
