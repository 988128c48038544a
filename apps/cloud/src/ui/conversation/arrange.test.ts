import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { z } from "zod";
import { countLines, describeWork, groupWork, matchMessages, unreadMessages } from "./arrange.ts";
import { messageIdOf } from "./message-id.ts";

const call = (kind, summary, result = {}) => ({
  type: "tool_call",
  id: randomUUID(),
  kind,
  summary,
  result: { edits: [], ...result },
});

test("the work between two sayings is one group, in which a file counts once and a failed edit not at all", () => {
  const work = [
    { type: "thinking", id: "thought" },
    ...[call("read", "a"), call("read", "a"), call("edit", "b"), call("edit", "c", { isError: true })],
    ...[call("command", "ls"), call("command", "ls"), call("mcp", "")],
  ];
  const blocks = groupWork([{ type: "user" }, ...work, { type: "agent" }, call("web", "")]);
  expect(blocks.map(({ type }) => type)).toEqual(["user", "work", "agent", "work"]);
  expect(describeWork(blocks[1].steps)).toBe("Edited 1 file, ran 2 commands, read 1 file, used 1 other tool");
  expect(countLines([{ patch: "@@ -1,2 +1,3 @@\n a + b\n-c\n+d\n++e\n" }])).toEqual({ added: 2, removed: 1 });
});

test("a message is read once the record has it, and an earlier one with the same words does not count", () => {
  const said = (id, at) => ({ type: "user", id, at, text: "Go\non" });
  const sent = (id, waitsFor) => ({ id, text: "Go on", sentAt: 50_000, state: "waiting", waitsFor });
  const messages = [sent("queued", "earlier"), sent("first", "step"), sent("second", "step")];
  const matched = matchMessages([said("old", 1000), said("new", 51_000)], messages);
  expect([...matched]).toEqual([["new", messages[1]]]);
  expect(unreadMessages(messages, matched).map(({ id }) => id)).toEqual(["queued", "second"]);
});

test("a draft that is sent again keeps its id, unless it was edited", async () => {
  const draft = { draftId: "one", text: "Yes", files: [] };
  const changes = [{}, {}, { text: "No" }, { draftId: "two" }, { files: [new File(["x"], "a.png")] }];
  const ids = await Promise.all(changes.map((change) => messageIdOf({ ...draft, ...change })));
  expect(ids[0]).toBe(ids[1]);
  expect(new Set(z.array(z.uuid()).parse(ids)).size).toBe(4);
});
