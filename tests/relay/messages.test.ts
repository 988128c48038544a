// Messages wait in the relay, and reach an agent once and in order.
import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { exportPublicKey, fingerprint } from "@handback/protocol/commands/signatures";
import { afterAll, expect, test } from "vitest";
import { messageFolder } from "../../apps/relay/src/messages/message-list.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

async function openSession(prompt: string, activity: string) {
  const team = await openTeam(cloud);
  const { project, browserKey, paths } = team;
  const { sessionId } = await team.here({ type: "new_session", project, worktree: "default", agent: "claude", prompt });
  const reaches = (wanted: string) => expect.poll(() => team.recordOf(sessionId).activity).toBe(wanted);
  await reaches(activity);
  const file = messageFolder(paths).file(sessionId);
  return {
    ...{ team, sessionId, reaches, file },
    send: (text: string, more = {}) => team.sendMessage(browserKey, sessionId, text, more),
    order: (type: string, messageId?: string) => team.here({ type, sessionId, messageId }),
    becomes: (id: string, state: string) =>
      expect.poll(() => file.read().find((message) => message.id === id).state).toBe(state),
  };
}

test("messages wait at a prompt, survive kill -9 of the relay, and arrive once and in order", async () => {
  const { team, sessionId, file, send, order, becomes } = await openSession("need a permission", "waiting_permission");
  const bytes = randomBytes(1_500_000);
  const files = [{ name: "../a shot.png", type: "image/png", bytes }];
  const first = await send("Look at this secret", { files });
  const unwanted = await send("Forget it", { files });
  const [unwantedFile] = file.read().find(({ id }) => id === unwanted).files;
  await send("Look at this secret", { id: first });
  const { message: last, ...told } = await team.json("send", sessionId, "!last");
  expect(told).toMatchObject({ state: "waiting", waitsFor: "earlier" });
  expect(await order("withdraw_message", unwanted)).toMatchObject({ state: "done" });
  expect(existsSync(unwantedFile.path)).toBe(false);
  await send("Forget it", { id: unwanted });
  expect((await order("send_message_now", first)).reason).toContain("permission prompt");
  await expect(send("a\x1b[A")).rejects.toThrow("control characters");
  await expect(send(" ")).rejects.toThrow("blank");
  await expect(send("Hello", { id: "../mine" })).rejects.toThrow("UUID");

  await team.killRelay();
  const waiting = readFileSync(file.path);
  await team.startRelay();
  expect(team.messages()).toEqual(["need a permission"]);
  await order("interrupt");
  await expect.poll(team.messages).toHaveLength(4);
  const typed = team.messages();
  expect(typed.slice(1)).toEqual(["Ctrl-C", expect.stringMatching(/^Look at this secret\n/), "Message: !last"]);
  const [, path] = /^- (\S+-a_shot\.png) /m.exec(typed[2]);
  expect(readFileSync(path).equals(bytes)).toBe(true);
  await becomes(last, "read");
  expect((await order("withdraw_message", first)).reason).toContain("already has");
  expect(team.log()).not.toContain("secret");

  // As if the relay had died after the keeper typed them, and before it could note that.
  await team.killRelay();
  writeFileSync(file.path, waiting);
  await team.startRelay();
  await becomes(last, "read");
  expect(team.messages()).toEqual(typed);
});

test("a message goes in mid-turn, and one that outlasts its session or its sender's key is kept undelivered", async () => {
  const { team, sessionId, file, send, order, becomes, reaches } = await openSession("keep working", "working");
  const midTurn = await send("keep working");
  await becomes(midTurn, "taken");
  expect(await order("send_message_now", midTurn)).toMatchObject({ state: "done" });
  await becomes(midTurn, "read");
  expect(team.messages()).toEqual(["keep working", "keep working", "Esc"]);

  await send("open a dialog");
  await reaches("waiting_answer");
  const late = await send("need a permission");
  await team.json("stop", sessionId);
  await becomes(late, "undelivered");
  expect((await team.run("send", sessionId, "Hello")).stderr).toContain("has ended");
  await team.here({ type: "resume", project: team.project, sessionId, task: null });
  await reaches("idle");
  await becomes(late, "undelivered");
  expect(await order("send_message_now", late)).toMatchObject({ state: "done" });
  await reaches("waiting_permission");
  expect((await order("send_message_now", randomUUID())).reason).toContain("no such message");

  const other = await team.linkBrowser();
  const distrusted = await team.sendMessage(other, sessionId, "From a lost phone");
  await team.run("keys", "remove", fingerprint(exportPublicKey(other)));
  await becomes(distrusted, "undelivered");
  expect(team.messages().slice(3)).toEqual(["open a dialog", "need a permission"]);

  await order("delete_session");
  expect(existsSync(file.path)).toBe(false);
});
