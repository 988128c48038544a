// Installs what the tests need beyond the root packages, or says what to install. With the argument `services`, that
// includes what `npm run test:services`, the fault run and the benchmark need.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run, whenLockChanged } from "./checkout.mjs";
import { CLIS_FOLDER, findChromium, findProgram, findService, SERVICES, serviceFolder } from "./test-programs.mjs";

/** macOS and any desktop Linux have these. A container may not, so each has its package in Debian. */
const BASE_TOOLS = { git: "git", ps: "procps", curl: "curl", openssl: "openssl" };

const isRootOnDebian = process.getuid?.() === 0 && existsSync("/etc/debian_version");

function installFromDebian(packages) {
  console.log(`Installing Debian's ${packages.join(", ")}…`);
  const unattended = { DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update", "-qq"], unattended);
  run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...packages], unattended);
}

function installFromCondaForge(name) {
  const [folder, { conda }] = [serviceFolder(name), SERVICES[name]];
  console.log(`Installing conda-forge's ${conda}…`);
  const verb = existsSync(join(folder, "conda-meta")) ? "install" : "create";
  run("micromamba", [verb, "-yq", "-p", folder, "--override-channels", "-c", "conda-forge", conda]);
}

function setUpBaseTools() {
  const missing = Object.keys(BASE_TOOLS).filter((name) => !findProgram([name]));
  if (missing.length === 0) return;
  if (!isRootOnDebian) throw new Error(`They need ${missing.join(", ")} on PATH.`);
  installFromDebian(missing.map((name) => BASE_TOOLS[name]));
}

function setUpAgentClis() {
  whenLockChanged(CLIS_FOLDER, () => {
    console.log("Installing the agent CLIs…");
    // On an older Node, npm would warn at length about Pi, which only the tests with services run.
    run("npm", ["ci", "--prefix", CLIS_FOLDER, "--loglevel=error"]);
  });
}

async function setUpChromium() {
  if (findChromium()) return;
  const { chromium } = await import("@playwright/test");
  if (existsSync(chromium.executablePath())) return;
  // Ubuntu has a debian_version too, but its chromium package only points to a snap.
  if (isRootOnDebian && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"))) {
    installFromDebian(["chromium-headless-shell"]);
    return;
  }
  console.log("Installing Playwright's Chromium. To use a browser you already have, set CHROMIUM_PATH.");
  run("npx", ["--no", "playwright", "install", "chromium"]);
}

function setUpServices() {
  const listMissing = () => Object.keys(SERVICES).filter((name) => !findService(name));
  const fromDebian = listMissing().flatMap((name) => SERVICES[name].debian ?? []);
  if (isRootOnDebian && fromDebian.length > 0) installFromDebian(fromDebian);
  const missing = listMissing();
  const unfetchable = missing.find((name) => !SERVICES[name].conda);
  if (unfetchable) throw new Error(`${SERVICES[unfetchable].title} is not on PATH. Install it.`);
  if (missing.length > 0 && !findProgram(["micromamba"])) {
    const titles = missing.map((name) => SERVICES[name].title).join(", ");
    throw new Error(`These are not on PATH: ${titles}. Install them, or install micromamba, which fetches them.`);
  }
  for (const name of missing) installFromCondaForge(name);
}

try {
  setUpBaseTools();
  if (process.argv[2] === "services") setUpServices();
  await setUpChromium();
  setUpAgentClis();
} catch (error) {
  console.error(`The tests could not be set up. ${error.message}`);
  process.exitCode = 1;
}
