// Fails if a file of the relay imports from a layer above its own, even a type. Tests may import from any layer.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";

const SOURCE = fileURLToPath(new URL("../apps/relay/src", import.meta.url));

/** Lowest first. Every folder and file at the top of the relay's source is a layer. */
const LAYERS = `
  printable.ts installation.ts store ipc service keeper agents programs awake worktrees link images policy channels
  sessions messages conversations apps launches review pull-requests checks opinions queue actions
  mcp control relay.ts doctor cli
`.match(/\S+/g);

const layerOf = (path) => path.split(sep)[0];

function fail(message) {
  console.error(`apps/relay/src/${message} See infra/check-layers.mjs.`);
  process.exitCode = 1;
}

for (const file of readdirSync(SOURCE, { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name))) {
  const rank = LAYERS.indexOf(layerOf(file));
  if (rank < 0) fail(`${file} is in no layer.`);
  for (const [, path] of readFileSync(join(SOURCE, file), "utf8").matchAll(/(?:from |import[ (])"(\.[^"]+)"/g)) {
    const imported = layerOf(join(dirname(file), path));
    if (LAYERS.indexOf(imported) > rank) fail(`${file} imports from ${imported}, which is a layer above it.`);
  }
}
