// Brings a checkout up to date: packages, then the build. It runs before any package is installed, so it uses none.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = resolve(fileURLToPath(import.meta.url), "../..");
export const MANIFEST = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

const NO_TELEMETRY = { TURBO_TELEMETRY_DISABLED: "1", NEXT_TELEMETRY_DISABLED: "1", DO_NOT_TRACK: "1" };

const PARENT_POLL_MS = 250;

/** npm passes on every signal but SIGKILL. After that one, this process finds itself with another parent. */
export function endWithParent() {
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.kill(process.pid, "SIGTERM"), PARENT_POLL_MS).unref();
}

/** Runs a program in the checkout, and exits if it fails. Its output goes to standard error, as progress. */
export function run(program, args, variables = {}) {
  const env = { ...process.env, ...NO_TELEMETRY, ...variables };
  const { status, error } = spawnSync(program, args, { cwd: ROOT, env, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`\`${[program, ...args].join(" ")}\` failed${error ? `: ${error.message}` : ""}.`);
  process.exit(status ?? 1);
}

export function runTool(name, args) {
  run(join(ROOT, "node_modules/.bin", name), args);
}

/** Calls `installThere` unless the folder's packages were installed from its present lock file, on this platform. */
export function whenLockChanged(folder, installThere) {
  const stamp = join(folder, "node_modules/.installed-lock");
  const lock = readFileSync(join(folder, "package-lock.json"));
  const digest = createHash("sha256").update(lock).update(`${process.platform}-${process.arch}`).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  installThere();
  writeFileSync(stamp, digest);
}

export function install() {
  const oldest = MANIFEST.engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
    console.error(`Handback needs Node ${oldest} or later. This is ${process.versions.node}.`);
    process.exit(1);
  }
  whenLockChanged(ROOT, () => {
    console.error("Installing packages. The first time, this takes a minute or so…");
    // No package needs its install script. The rest undoes what an outer npm, or NODE_ENV, may have set.
    const flags = ["--no-save", "--ignore-scripts", "--include=dev", "--include=optional", "--loglevel=error"];
    const undo = [
      "--global=false",
      "--location=project",
      "--dry-run=false",
      "--install-links=false",
      `--prefix=${ROOT}`,
    ];
    run("npm", ["install", ...flags, ...undo]);
  });
}

export function build() {
  console.error("Building what has changed…");
  runTool("turbo", ["run", "build", "build:dashboard", "--output-logs=new-only"]);
}
