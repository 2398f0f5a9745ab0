// Draws `crowd` with PixiJS in Chromium, and prints the report of src/report.rs. Its flags are those of the
// other peers. `prepare_ms` is the script's time, and `composite_ms` the rest of the frame.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";

const { values: args } = parseArgs({
  options: {
    columns: { type: "string", default: "columns" },
    scene: { type: "string", default: "crowd" },
    sprites: { type: "string", default: "10000" },
    warmup: { type: "string", default: "20" },
    frames: { type: "string", default: "30" },
    json: { type: "boolean" },
    out: { type: "string" },
  },
});
if (args.scene !== "crowd") throw new Error("this draws only crowd");
const [warmup, frames] = [args.warmup, args.frames].map(Number);

function findChromium() {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const path = process.env.CHROMIUM ?? paths.find(existsSync);
  if (!path) throw new Error("chromium is not on the PATH: install it, or set CHROMIUM to a browser's path");
  return path;
}

/** Serves the page and the scene on the loopback interface. */
async function serve() {
  const flags = ["--scene=crowd", `--sprites=${args.sprites}`, `--ticks=${warmup + frames}`];
  const script = (/** @type {string} */ path) => readFileSync(new URL(path, import.meta.url));
  const files = new Map(
    /** @type {[string, [string, string | Buffer]][]} */ ([
      ["/", ["text/html", '<script type="importmap">{"imports": {"pixi.js": "/pixi.js"}}</script>']],
      ["/pixi.js", ["text/javascript", script("node_modules/pixi.js/dist/pixi.min.mjs")]],
      ["/page.js", ["text/javascript", script("page.js")]],
      ["/crowd.js", ["text/javascript", script("crowd.js")]],
      ["/columns", ["application/octet-stream", execFileSync(args.columns, flags, { maxBuffer: Infinity })]],
    ]),
  );
  const server = createServer((request, response) => {
    const [type, body] = files.get(request.url ?? "") ?? ["text/plain"];
    // Unless a page is isolated, its clock is rounded to a tenth of a millisecond.
    const isolation = {
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    };
    response.writeHead(body ? 200 : 404, { "Content-Type": type, ...isolation }).end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`;
}

/** @param {number[]} samples */
function percentiles(samples) {
  const [sorted, last] = [Float64Array.from(samples).sort(), samples.length - 1];
  const p50 = (sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2;
  return { p50, p99: sorted[Math.ceil(last * 0.99)] };
}

const address = await serve();
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: [
    "--enable-gpu",
    "--enable-unsafe-swiftshader",
    // The browser has no business with any other host.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
try {
  const page = await browser.newPage();
  await page.goto(address);
  /** @type {Awaited<ReturnType<typeof import("./page.js").measure>>} */
  const { adapter, script, whole, png } = await page.evaluate(
    `import("/page.js").then((page) => page.measure(${warmup}, ${frames}))`,
  );
  if (args.out) writeFileSync(args.out, Buffer.from(png.split(",")[1], "base64"));
  const [prepare_ms, round_trip_ms] = [script, whole].map(percentiles);
  const report = {
    adapter: `${adapter}, in Chromium ${browser.version()}`,
    fps: (1e3 * whole.length) / whole.reduce((sum, ms) => sum + ms),
    round_trip_ms,
    prepare_ms,
    composite_ms: percentiles(whole.map((ms) => ms - prepare_ms.p50)),
  };
  const summary = `${prepare_ms.p50.toFixed(2)} ms of script, ${round_trip_ms.p50.toFixed(2)} ms in all`;
  console.log(args.json ? JSON.stringify(report) : `${report.adapter}: ${summary}`);
} finally {
  await browser.close();
}
