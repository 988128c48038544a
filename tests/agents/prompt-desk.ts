// The two places where the owner answers a session's prompts: the Inbox, and its terminal.
import { digestPrompt } from "@handback/protocol/sessions/prompt-digest";
import { expect, onTestFinished } from "vitest";
import { listPrompts } from "../../apps/cloud/src/core/inbox/prompts.ts";
import { requireKeeper } from "../../apps/relay/src/keeper/client.ts";
import { readRecords } from "../../apps/relay/src/sessions/records.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { PATIENCE_MILLISECONDS } from "./bench.ts";

/** For the only session of a workbench. */
export async function openPromptDesk(bench, browserKey) {
  const paths = relayPaths(bench.system.home);
  const [{ commandId: id, sessionId }] = readRecords(paths, console.error);
  const terminal = await requireKeeper(paths);
  onTestFinished(() => terminal.close());
  terminal.serve({ reset: () => {}, ended: () => {} });
  await terminal.call("watch", { id });
  const waiting = () => listPrompts(bench.user.ctx);
  async function promptFor(words: string) {
    const find = async () => (await waiting()).find(({ input }) => input.includes(words));
    await expect.poll(find).toBeDefined();
    return find();
  }
  const order = async (prompt, answer) => ({
    type: "answer_prompt" as const,
    sessionId,
    promptId: prompt.id,
    shown: await digestPrompt(prompt),
    answer,
  });
  const give = async (prompt, verdict, answers?) =>
    bench.order(bench.user.ctx, await order(prompt, { verdict, answers }), browserKey);
  /** A dialog may ignore keys for its first moments. Where a second press could do harm, give a long pause. */
  async function pressUntil(key: string, isDone: () => unknown, pauseMilliseconds = 700) {
    let pressedAt = Number.NEGATIVE_INFINITY;
    async function press() {
      if (await isDone()) return true;
      if (performance.now() - pressedAt < pauseMilliseconds) return false;
      await terminal.call("type", { text: key });
      pressedAt = performance.now();
      return false;
    }
    await expect.poll(press, { timeout: PATIENCE_MILLISECONDS }).toBe(true);
  }

  const screen = async () => (await terminal.call("read", { id, lines: 200 })).lines.join("\n");
  return { paths, id, waiting, promptFor, order, give, pressUntil, screen };
}
