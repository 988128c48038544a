// A relay reaches its server through a proxy that records the link, which carries every order and every channel's frames.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startTestCloud } from "../support/cloud.ts";
import { prepareRecordingProxy } from "../support/recording-proxy.ts";
import { openWorkbench } from "./workbench.ts";

const SECRETS = {
  asked: "OnlyTheUserTypedThis",
  command: "OnlyInACommand",
  output: "OnlyAtTheEndOfAnOutput",
  said: "OnlyTheAgentSaidThis",
  message: "OnlyInAWaitingMessage",
  fileName: "OnlyInTheNameOfAFile",
  file: "OnlyInAnAttachedFile",
};
const TITLE = "AnOpenTitleOfATask";

const cloud = await startTestCloud();
afterAll(cloud.close);

async function everythingStored(): Promise<string> {
  const tables = await cloud.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  const everyRow = tables.map(({ tablename }) => `SELECT to_jsonb(t) FROM "${tablename}" t`).join(" UNION ALL ");
  return JSON.stringify(await cloud.sql(everyRow));
}

test("the server carries and stores no word of a conversation or of a message", async () => {
  const proxy = await prepareRecordingProxy();
  onTestFinished(proxy.close);
  await proxy.start(cloud.platform.config.port);
  const bench = await openWorkbench(cloud);
  await bench.killRelay();
  bench.line.routeTo(Number(new URL(proxy.url).port));
  await bench.startRelay();
  const browserKey = await bench.linkBrowser();
  const { sessionId } = await bench.order(bench.user.ctx, await bench.addTask({ title: TITLE }), browserKey);

  // The script in the CLI's place writes no transcript, and is never ready for a message.
  await expect.poll(() => bench.callsOf("claude")).toHaveLength(1);
  const [args] = bench.callsOf("claude");
  const rows = [
    ["user", SECRETS.asked],
    ["assistant", [{ type: "tool_use", id: "a", name: "Bash", input: { command: SECRETS.command } }]],
    ["user", [{ tool_use_id: "a", content: `${"Long. ".repeat(2000)}${SECRETS.output}` }]],
    ["assistant", [{ type: "text", text: SECRETS.said }]],
  ].map(([type, content]) => `${JSON.stringify({ type, message: { content } })}\n`);
  const folder = join(bench.home, ".claude", "projects", "code");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${args[args.indexOf("--session-id") + 1]}.jsonl`), rows.join(""));

  const viewer = await bench.watchConversation(browserKey, sessionId);
  await expect.poll(() => viewer.state.events).toHaveLength(rows.length);
  viewer.loadWhole(viewer.state.events[2].id);
  const files = [{ name: SECRETS.fileName, type: "text/plain", bytes: Buffer.from(SECRETS.file) }];
  await bench.sendMessage(browserKey, sessionId, SECRETS.message, { files });
  const unseen = () => Object.values(SECRETS).filter((secret) => !JSON.stringify(viewer.state).includes(secret));
  await expect.poll(unseen).toEqual([SECRETS.file]);

  // What is not sealed is found in both.
  const stored = await everythingStored();
  expect(proxy.pathsWith(TITLE)).toContain("/api/relay/link");
  expect(stored).toContain(TITLE);
  for (const secret of Object.values(SECRETS)) {
    expect(proxy.pathsWith(secret), secret).toEqual([]);
    expect(stored + bench.log()).not.toContain(secret);
  }
});
