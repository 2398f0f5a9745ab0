// A ringed planet, over one gRPC stream. Usage: node planet.js SOCKET

import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const [WIDTH, HEIGHT, CELL, ROCKS, TICKS] = [960, 540, 256, 40_000, 60];
const [SHEET, BATCH, VIEW] = [0, 0, 0];

class Rejection extends Error {}

/** A session that sends a frame and waits for its answer. */
function connect(socket) {
  const includeDirs = [fileURLToPath(new URL("../../../proto", import.meta.url))];
  const definition = protoLoader.loadSync("multiplane/v1/service.proto", { includeDirs, longs: Number });
  const { RenderService } = grpc.loadPackageDefinition(definition).multiplane.v1;
  const stream = new RenderService(`unix:${socket}`, grpc.credentials.createInsecure()).stream();
  const responses = stream[Symbol.asyncIterator]();
  const next = async () => {
    const { done, value } = await responses.next();
    if (done) throw new Error("the daemon ended the session");
    return value;
  };
  return {
    async submit(frame) {
      stream.write({ frame });
      const { outcome, data = Buffer.alloc(0) } = await next();
      if (outcome.error) throw new Rejection(`${outcome.error.field}: ${outcome.error.rule}`);
      // A payload of over 1 MiB goes on in further responses.
      const pieces = [data];
      for (let missing = (outcome.payloadBytes ?? 0) - data.length; missing > 0; ) {
        pieces.push((await next()).data);
        missing -= pieces.at(-1).length;
      }
      return Buffer.concat(pieces);
    },
    close: () => stream.end(),
  };
}

/** A banded ball, lit from the upper left. It is grey, so that a tint can colour it. */
function ball() {
  const rgba = new Uint8ClampedArray(CELL * CELL * 4);
  for (let at = 0; at < CELL * CELL; at++) {
    const [x, y] = [at % CELL, Math.floor(at / CELL)].map((texel) => (2 * texel + 1) / CELL - 1);
    const z = Math.sqrt(Math.max(0, 1 - x * x - y * y));
    const light = Math.max(0.1, -0.5 * x - 0.35 * y + 0.79 * z) * (0.92 + 0.08 * Math.sin(22 * (y - 0.25 * z)));
    rgba.set([255 * light, 255 * light, 255 * light, (1 - Math.hypot(x, y)) * 128 * CELL], at * 4);
  }
  return { width: CELL, height: CELL, rgba: Buffer.from(rgba.buffer) };
}

// Typed arrays are columns as they stand, on a little-endian machine.
const each = (values) => ({ each: Buffer.from(values.buffer) });
const setRows = (columns) => ({ setRows: { batch: BATCH, count: bodies.length, columns } });

const bodies = [
  { orbit: 0, phase: 0, size: 250, tint: [255, 205, 140, 255] },
  { orbit: 430, phase: 0, size: 40, tint: [90, 170, 255, 255] },
];
for (let rock = 0; rock < ROCKS; rock++) {
  const orbit = 170 + (200 * rock) / ROCKS;
  const alpha = 140 + 70 * Math.sin(orbit / 3) + 45 * Math.sin(orbit / 11);
  if (Math.abs(orbit - 300) > 7) bodies.push({ orbit, phase: rock * 2.39996, size: 3, tint: [255, 240, 225, alpha] });
}

function positions(tick) {
  const xy = new Float32Array(bodies.length * 2);
  bodies.forEach(({ orbit, phase }, row) => {
    const angle = phase + (orbit && (tick * 120) / orbit ** 1.5);
    xy.set([orbit * Math.cos(angle), 0.26 * orbit * Math.sin(angle)], row * 2);
  });
  return each(xy);
}

if (process.argv.length !== 3) {
  console.error("usage: node planet.js SOCKET");
  process.exit(2);
}
const session = connect(process.argv[2]);

await session.submit({
  keepTick: true,
  commands: [
    { setSheet: { id: SHEET, raw: ball(), filter: "FILTER_LINEAR" } },
    // Sorting by y puts the far side of the rings behind the planet.
    { setBatch: { id: BATCH, sheet: SHEET, sort: "SORT_Y" } },
    setRows({
      scale: each(Float32Array.from(bodies, ({ size }) => size / CELL)),
      tint: each(Uint8Array.from(bodies.flatMap(({ tint }) => tint))),
    }),
    { setView: { id: VIEW, width: WIDTH, height: HEIGHT, background: 0x080a1cff, encoding: "ENCODING_PNG" } },
    { setCamera: { view: VIEW, camera: { center: { x: 0, y: 0 }, rotation: 0.25 } } },
  ],
});

// The sheet has no frame 7. The daemon says so, changes nothing, and the session goes on.
try {
  await session.submit({ commands: [setRows({ frame: { all: Buffer.of(7), width: 1 } })] });
} catch (error) {
  if (!(error instanceof Rejection)) throw error;
  console.log(`rejected: ${error.message}`);
}

let png;
for (let tick = 0; tick < TICKS; tick++) {
  png = await session.submit({ commands: [setRows({ xy: positions(tick) })], render: [VIEW] });
}
session.close();
writeFileSync("planet.png", png);
console.log("wrote planet.png");
