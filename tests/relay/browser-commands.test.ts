// What a real relay does with a browser's commands, with a shell script in the CLI's place.
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { linkProof, readLinkOffer } from "@handback/protocol/commands/linking";
import { UNDRAWN_BYTES } from "@handback/protocol/link/terminal";
import { expect, onTestFinished, test } from "vitest";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { outputOf } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { prepareSystem } from "../support/system.ts";
import { PUBLIC_URL, startStandInServer } from "./stand-in-server.ts";

const SCRIPT = `#!/bin/sh
echo ready
until [ -e flood ]; do sleep 0.05; done
yes ${"x".repeat(100)} | head -c ${2 * UNDRAWN_BYTES}
echo flood over
exec sleep 600
`;
const project = { id: randomUUID(), workspaceId: randomUUID(), key: "DEV", name: "Dev" };
const task = { id: randomUUID(), key: "DEV-1", title: "Greet", description: "", doneWhen: [], reply: null };
const START = { type: "start", project, task, agent: "claude", where: "terminal", buildsOn: [] } as const;

/** A running relay with a linked browser, and a folder for the project. */
async function setUp() {
  const server = await startStandInServer();
  const folder = makeScratchFolder();
  const claude = { script: SCRIPT };
  const user = makeClaudeCodeHome({ modelUrl: server.url, trustedFolders: [folder], claude });
  const system = await prepareSystem({ environment: user.environment });
  await outputOf(system.handback(["pair", server.url, "CODE"]));
  system.launchRelay();
  onTestFinished(system.stop);

  const { url } = JSON.parse(await outputOf(system.handback(["open", "--no-browser", "--json"])));
  expect(new URL(url).origin).toBe(PUBLIC_URL);
  expect(await server.order({ type: "set_folder", project, folder })).toMatchObject({ state: "refused" });
  const { publicKey } = server;
  const proof = await linkProof(readLinkOffer(new URL(url).hash)?.secret ?? "", publicKey);
  await server.order({ type: "link_browser", publicKey, proof: Buffer.from(proof).toString("base64url"), label: "" });
  expect(await server.order({ type: "set_folder", project, folder })).toMatchObject({ state: "done" });

  const run = { workspaceId: project.workspaceId, sessionId: randomUUID(), run: 1 };
  async function grantClaim(value = run) {
    const call = await server.nextCall();
    server.send({ type: "answer", id: call.id, answer: { ok: true, value } });
    return call.input;
  }
  const endings = () => server.facts.filter(({ type }) => type === "ended");
  return { server, system, folder, run, grantClaim, endings };
}

test("a linked browser starts a session, watches its terminal without being able to type, and stops it", async () => {
  const { server, folder, run, grantClaim, endings } = await setUp();
  const { sessionId } = run;
  expect(server.messages.findLast(({ type }) => type === "describe")).toMatchObject({
    description: { agents: [{ name: "claude" }], folders: [{ folder }], linkedBrowsers: [server.publicKey] },
  });
  const started = server.order(START);
  expect(await grantClaim()).toMatchObject({ folder, askedBy: { proof: "linked_browser", name: "Owner" } });
  expect(await started).toMatchObject({ state: "done", sessionId });

  const terminal = await server.watch(sessionId);
  await expect.poll(terminal.screen).toContain("ready");
  terminal.tell({ type: "output", bytes: Buffer.from("\x03") });
  await server.order({ type: "stop", sessionId, run: 0 });
  writeFileSync(join(folder, "flood"), "");
  await expect.poll(terminal.screen).toContain("flood over");
  expect(endings()).toEqual([]);

  await server.order({ type: "stop", sessionId, run: 1 });
  expect(endings()).toEqual([{ type: "ended", ...run, how: "stopped" }]);
  await expect.poll(() => server.messages).toContainEqual({ type: "channel_closed", channel: terminal.id });
  await expect.poll(() => terminal.closed).toBe("ended");
  expect(await server.order({ type: "view_terminal", sessionId })).toMatchObject({ state: "failed" });
});

test("a stricter setting closes the terminals that it would have refused", async () => {
  const { server, run, grantClaim } = await setUp();
  await Promise.all([server.order(START), grantClaim()]);
  const { id: channel } = await server.watch(run.sessionId);
  await server.order({ type: "set_trust", trust: { twoFactor: "code", remoteStart: "refuse" } });
  expect(server.messages).not.toContainEqual({ type: "channel_closed", channel });
  await server.order({ type: "set_trust", trust: { twoFactor: "passkey", remoteStart: "refuse" } });
  expect(server.messages).toContainEqual({ type: "channel_closed", channel });
});

test("a browser types only once its input is open, and until a stricter setting", async () => {
  const { server, system, endings } = await setUp();
  // From here on the browser counts as elsewhere, with no second factor.
  await server.order({ type: "set_trust", trust: { twoFactor: "off", remoteStart: "auto" } });
  rmSync(join(system.home, "relay", "browsers.json"));
  const { sessionId } = await server.order({ type: "new_session", project, worktree: "default", agent: "claude" });
  const { type, screen, tell, openInput } = await server.watch(sessionId);
  await expect.poll(screen).toContain("ready");
  type("early");
  await expect.poll(screen).toContain("[input closed]");
  expect(await server.order(openInput())).toMatchObject({ state: "done" });
  tell({ type: "begin_input" });
  type("typed");
  await expect.poll(screen).toMatch(/\[input closed\]typed$/);

  await outputOf(system.handback(["config", "set", "remote-start", "ask"]));
  await expect.poll(screen).toMatch(/typed\[input closed\]$/);
  for (const type of ["open_input", "interrupt"] as const) {
    expect(await server.order({ ...openInput(), type })).toMatchObject({ state: "refused" });
  }

  await outputOf(system.handback(["config", "set", "remote-start", "auto"]));
  await server.order({ type: "interrupt", sessionId });
  await expect.poll(endings).toMatchObject([{ sessionId, how: "exited" }]);
});

test("a new run of a task ends its earlier process", async () => {
  const { server, run, grantClaim, endings } = await setUp();
  await Promise.all([server.order(START), grantClaim()]);
  await Promise.all([server.order(START), grantClaim({ ...run, sessionId: randomUUID() })]);
  expect(endings()).toEqual([{ type: "ended", ...run, how: "stopped" }]);
});

test("a claim whose answer is lost is made again under the same id", async () => {
  const { server, run, grantClaim } = await setUp();
  const started = server.order(START);
  const first = await server.nextCall();
  server.dropLink();
  expect(await grantClaim()).toEqual(first.input);
  expect(await started).toMatchObject({ state: "done", sessionId: run.sessionId });
});

test("if that start can no longer go ahead, its session is not left starting", async () => {
  const { server, folder, run, grantClaim, endings } = await setUp();
  const started = server.order(START);
  await server.nextCall();
  rmSync(folder, { recursive: true });
  server.dropLink();
  await grantClaim();
  expect(await started).toMatchObject({ state: "failed", reason: expect.stringContaining("does not exist") });
  expect(endings()).toMatchObject([{ ...run, how: "unstarted" }]);
});
