// Installs what the tests need beyond the root packages: the agent CLIs, Chromium, Redis, a newer Node and other services.
import { existsSync, readFileSync } from "node:fs";
import { run, whenLockChanged } from "./checkout.mjs";
import {
  CLIS_FOLDER,
  CONDA_PREFIX,
  findChromium,
  findNewerNode,
  findProgram,
  findRedisServer,
  findService,
  NEWER_NODE,
  NODE_PREFIX,
  SERVICE_PACKAGES,
  SERVICES_PREFIX,
} from "./test-programs.mjs";

const isRootOnDebian = process.getuid?.() === 0 && existsSync("/etc/debian_version");

function installDebianPackage(name) {
  console.log(`Installing Debian's ${name}…`);
  const unattended = { DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update", "-qq"], unattended);
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", name], unattended);
}

function setUpAgentClis() {
  whenLockChanged(CLIS_FOLDER, () => {
    console.log("Installing the agent CLIs…");
    run("npm", ["ci", "--prefix", CLIS_FOLDER]);
  });
}

async function setUpChromium() {
  if (findChromium()) return;
  const { chromium } = await import("@playwright/test");
  if (existsSync(chromium.executablePath())) return;
  // Ubuntu has a debian_version too, but its chromium package only points to a snap.
  if (isRootOnDebian && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"))) {
    installDebianPackage("chromium-headless-shell");
    return;
  }
  console.log("Installing Playwright's Chromium. To use a browser you already have, set CHROMIUM_PATH.");
  run("npx", ["--no", "playwright", "install", "chromium"]);
}

function setUpRedis() {
  if (findRedisServer()) return;
  if (isRootOnDebian) {
    installDebianPackage("redis-server");
    return;
  }
  if (!findProgram(["micromamba"])) {
    throw new Error(
      "Neither redis-server nor valkey-server is on PATH. " +
        "Install one (`sudo apt-get install redis-server`, or `brew install valkey`) and run the tests again.",
    );
  }
  console.log("Installing conda-forge's valkey-server…");
  run("micromamba", ["create", "-yq", "-p", CONDA_PREFIX, "--override-channels", "-c", "conda-forge", "valkey-server"]);
}

function setUpNewerNode() {
  if (findNewerNode()) return;
  if (!findProgram(["micromamba"])) {
    throw new Error(
      `Some tests need Node ${NEWER_NODE} or later. Run them with it, or install micromamba, which fetches it.`,
    );
  }
  console.log("Installing conda-forge's Node…");
  run("micromamba", [
    "create",
    "-yq",
    "-p",
    NODE_PREFIX,
    "--override-channels",
    "-c",
    "conda-forge",
    `nodejs>=${NEWER_NODE}`,
  ]);
}

function setUpServices() {
  const missing = Object.keys(SERVICE_PACKAGES).filter((name) => !findService(name));
  if (missing.length === 0) return;
  if (!findProgram(["micromamba"])) {
    throw new Error(`Some tests need ${missing.join(", ")} on PATH. Install them, or micromamba, which fetches them.`);
  }
  const packages = Object.values(SERVICE_PACKAGES);
  console.log(`Installing conda-forge's ${packages.join(", ")}…`);
  run("micromamba", ["create", "-yq", "-p", SERVICES_PREFIX, "--override-channels", "-c", "conda-forge", ...packages]);
}

try {
  setUpNewerNode();
  setUpRedis();
  setUpServices();
  await setUpChromium();
  setUpAgentClis();
} catch (error) {
  console.error(`The tests could not be set up. ${error.message}`);
  process.exitCode = 1;
}
