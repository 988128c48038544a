// The bytes that a computer has to install. Node is not among Handback's.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY_ROOT } from "../../../infra/test-programs.mjs";
import type { Measure } from "../measure.ts";
import { HAPI_PACKAGES } from "../sides/hapi.ts";

const RELAY = join(REPOSITORY_ROOT, "apps/relay");

function bytesOf(path: string): number {
  const found = statSync(path);
  return found.isFile() ? found.size : readdirSync(path).reduce((sum, name) => sum + bytesOf(join(path, name)), 0);
}

function manifestIn(folder: string) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

/** Of the optional ones, npm has installed those for this platform. */
function dependenciesOf(folder: string): string[] {
  const { dependencies, optionalDependencies } = manifestIn(folder);
  return Object.keys({ ...dependencies, ...optionalDependencies })
    .map((name) => join(REPOSITORY_ROOT, "node_modules", name))
    .filter((installed) => statSync(installed, { throwIfNoEntry: false }))
    .flatMap((installed) => [installed, ...dependenciesOf(installed)]);
}

export const installedSize: Measure = async (bench) => {
  const packed = execFileSync("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], {
    cwd: RELAY,
    encoding: "utf8",
  });
  const [{ unpackedSize }] = JSON.parse(packed);
  const bytes = dependenciesOf(RELAY).reduce((sum, path) => sum + bytesOf(path), unpackedSize);
  const peer = { name: "HAPI", value: (await bench.hapi()) && bytesOf(HAPI_PACKAGES) / 1e6 };
  return [
    {
      name: "Installed on the computer",
      unit: "MB",
      handback: bytes / 1e6,
      peer,
      target: { of: "ratio", atMost: 0.1 },
    },
  ];
};
