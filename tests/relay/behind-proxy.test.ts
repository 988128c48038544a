// A relay whose only way to its server is a proxy that wants a password.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { uploadImage } from "../../apps/relay/src/images/upload-image.ts";
import { addOperated } from "../support/beside-server.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { prepareSystem } from "../support/system.ts";
import { prepareTlsProxy } from "../support/tls-proxy.ts";
import { startWebProxy } from "../support/web-proxy.ts";
import { shareServer } from "./computer.ts";

const PASSWORD = "s3cret";
const server = await shareServer();

async function setUp() {
  const front = await prepareTlsProxy();
  front.handleHost("hidden");
  await front.start(Number(new URL(server.url).port));
  onTestFinished(front.close);
  const proxy = await startWebProxy({ port: Number(new URL(front.url).port), credentials: `me:${PASSWORD}@` });
  // Nothing listens on this port, so only the proxy leads to the server.
  const url = Object.assign(new URL(front.url), { port: "1" }).origin;
  const system = await prepareSystem({ environment: { SHELL: "/bin/sh", NODE_EXTRA_CA_CERTS: front.certificate } });
  onTestFinished(system.stop);
  const code = await (await addOperated(server.services)).newPairingCode();
  const run = (environment: Record<string, string>, ...words: string[]) => system.handback(words, { environment });
  const HTTPS_PROXY = `http://me:${PASSWORD}%40@${proxy.host}`;
  return { system, proxy, HTTPS_PROXY, run, pair: (environment) => run(environment, "pair", url, code) };
}

test("pair and doctor name a proxy that fails, and never its password", async () => {
  const { proxy, HTTPS_PROXY, run, pair } = await setUp();
  const failures = {
    [`me:${PASSWORD}@${proxy.host}`]: `The proxy ${proxy.host}, from HTTPS_PROXY, failed: it answered HTTP 407`,
    [`http://me:1/${PASSWORD}@${proxy.host}`]: "HTTPS_PROXY is not the address of an HTTP proxy",
  };
  for (const [value, message] of Object.entries(failures)) {
    const { stderr } = await pair({ HTTPS_PROXY: value, DEBUG: "*" });
    expect(stderr).toContain(message);
    expect(stderr).not.toContain(PASSWORD);
  }
  await outputOf(pair({ HTTPS_PROXY }));
  proxy.close();
  const { stdout } = await run({ HTTPS_PROXY }, "doctor");
  expect(stdout).toContain(`The proxy ${proxy.host}, from HTTPS_PROXY, failed: connect ECONNREFUSED`);
  expect(stdout).not.toContain(PASSWORD);
});

test("a service links through the proxy of the terminal that installed it, or of the profile", async () => {
  const { system, proxy, HTTPS_PROXY, run, pair } = await setUp();
  await outputOf(pair({ HTTPS_PROXY }));
  const PATH = makeScratchFolder("tools");
  for (const tool of ["systemctl", "launchctl"]) {
    writeFileSync(join(PATH, tool), '#!/bin/sh\n[ "$1" != print ]\n', { mode: 0o755 });
  }
  const install = async () => JSON.parse(await outputOf(run({ PATH, HTTPS_PROXY }, "service", "install", "--json")));
  async function expectLink() {
    const service = startProgram(process.execPath, [system.programs.relay, "service", "run"], {
      env: system.environment,
    });
    onTestFinished(() => void service.child.kill());
    expect((await service.waitFor(/(Not c|C)onnected to/))[0]).toBe("Connected to");
    service.child.kill();
    await service.finished;
  }
  const kept = () => statSync(join(system.home, "relay", "proxy.json"), { throwIfNoEntry: false })?.mode;

  expect(readFileSync((await install()).file, "utf8")).not.toContain(PASSWORD);
  expect(kept()).toBe(0o100600);
  await expectLink();

  writeFileSync(join(system.environment.HOME, ".profile"), `export https_proxy='${HTTPS_PROXY}'\n`, { flag: "a" });
  await install();
  expect(kept()).toBeUndefined();
  await expectLink();
  expect(new Set(proxy.asked)).toEqual(new Set(["CONNECT handback.localhost:1"]));
});

test("an image goes to the proxy too", async () => {
  const proxy = await startWebProxy();
  vi.stubEnv("https_proxy", proxy.url);
  vi.stubEnv("no_proxy", "elsewhere.invalid");
  const pairing = { url: "https://handback.localhost:1" };
  const link = { call: async () => "/upload", pairing, ended: new AbortController().signal };
  await expect(uploadImage(link, {}, import.meta.filename)).rejects.toThrow(`The proxy ${proxy.host}`);
  expect(proxy.asked).toEqual(["CONNECT handback.localhost:1"]);
});
