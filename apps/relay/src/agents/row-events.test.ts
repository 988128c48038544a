// Rows that the scripted model cannot bring about, or only with a race. tests/agents/steering.test.ts has the rest.
import { joinResults } from "@handback/protocol/conversation/events";
import { expect, test } from "vitest";
import { AGENT_ADAPTERS } from "./adapters.ts";

const stepsOf = (agent, rows) => joinResults(rows.flatMap((row) => AGENT_ADAPTERS[agent].conversation.readRow(row)));

const claudeUser = (content, fields = {}) => ({ type: "user", message: { content }, ...fields });
const queued = (prompt, kind) => ({
  type: "attachment",
  attachment: { type: "queued_command", commandMode: "prompt", origin: { kind }, prompt },
});
const codex = (type, fields = {}) => ({ payload: { type, ...fields } });
const item = (type, fields = {}) => codex("item_completed", { item: { type, ...fields } });
const pi = (role, fields) => ({ type: "message", message: { role, ...fields } });

/** Each has a message, a thought, an interruption and a compaction, among rows that must not be shown. */
const ROWS = {
  claude: [
    queued("Mid-turn.", "human"),
    queued("Another session speaks.", "peer"),
    claudeUser("A skill's text.", { isMeta: true }),
    claudeUser("A command has ended.", { origin: { kind: "task-notification" } }),
    claudeUser("To a subagent.", { isSidechain: true }),
    claudeUser("<local-command-stdout>Set.</local-command-stdout>"),
    { type: "api-request-blob", message: { role: "user", content: "The whole prompt." } },
    { type: "assistant", message: { content: [{ type: "thinking", thinking: "Hm." }] } },
    {
      type: "assistant",
      message: { model: "<synthetic>", content: [{ type: "text", text: "No response requested." }] },
    },
    claudeUser([{ type: "text", text: "[Request interrupted by user]" }], { rowSource: "harness" }),
    { type: "system", subtype: "compact_boundary" },
    claudeUser("The summary.", { isCompactSummary: true }),
  ],
  codex: [
    codex("message", { role: "user", content: [{ type: "input_text", text: "<environment_context>" }] }),
    item("UserMessage", { content: [{ type: "text", text: "Mid-turn." }] }),
    item("Reasoning", { summary_text: ["Hm."] }),
    codex("turn_aborted", { reason: "interrupted" }),
    item("ContextCompaction"),
    codex("task_complete"),
  ],
  copilot: [
    { type: "user.message", data: { content: "Mid-turn.", transformedContent: "<current_datetime>" } },
    { type: "user.message", data: { content: "A skill's text.", source: "skill-pdf" } },
    { type: "assistant.message", agentId: "helper", data: { content: "From a subagent." } },
    { type: "assistant.message", data: { content: "", reasoningText: "Hm." } },
    { type: "abort", data: { reason: "user_initiated" } },
    { type: "session.compaction_complete", data: { success: false } },
    { type: "session.compaction_complete", data: { success: true } },
  ],
  pi: [
    pi("system", { content: "The whole prompt." }),
    pi("user", { content: [{ type: "text", text: "Mid-turn." }] }),
    pi("assistant", { content: [{ type: "thinking", thinking: "Hm." }], stopReason: "aborted" }),
    { type: "compaction", summary: "The summary." },
  ],
};

test.each(Object.entries(ROWS))(
  "%s shows what happened, and nothing that it adds in the user's name",
  (agent, rows) => {
    expect(stepsOf(agent, rows)).toEqual([
      { type: "user", text: "Mid-turn." },
      { type: "thinking", text: "Hm." },
      { type: "interrupted" },
      { type: "compacted" },
    ]);
  },
);

test("Claude Code's slash command is a notice, and a file that it makes is a diff", () => {
  const rows = [
    claudeUser("<command-name>/model</command-name>\n<command-args>opus</command-args>"),
    {
      type: "assistant",
      message: { content: [{ type: "tool_use", id: "a", name: "Write", input: { file_path: "b" } }] },
    },
    claudeUser([{ tool_use_id: "a", content: [{ type: "image", source: { data: "AAAA" } }] }], {
      toolUseResult: { type: "create", filePath: "b", content: "new\n", structuredPatch: [] },
    }),
  ];
  expect(stepsOf("claude", rows)).toMatchObject([
    { type: "notice", text: "/model opus" },
    { kind: "edit", result: { text: "[Image]", edits: [{ path: "b", patch: "@@ -0,0 +1,1 @@\n+new\n" }] } },
  ]);
});

test("each of Codex's calls is one step, whether it has an item, an answer or both, in either order", () => {
  const call = (id) => codex("function_call", { call_id: id, name: "exec_command", arguments: `{"cmd":"${id}"}` });
  const answer = (id, output) => codex("function_call_output", { call_id: id, output });
  const done = (id, status) =>
    item("CommandExecution", { id, status, command: ["/bin/bash", "-lc", id], aggregated_output: "All of it.\n" });
  const rows = [
    ...[call("quick"), done("quick", "completed"), answer("quick", "Wall time: 0 seconds\nOutput:\nAll of")],
    ...[call("slow"), answer("slow", "Process running with session ID 7\nOutput:\n"), done("slow", "failed")],
    ...[call("refused"), answer("refused", "exec_command failed: rejected by user")],
    done("scripted", "completed"),
  ];
  expect(stepsOf("codex", rows).map(({ summary, result }) => [summary, result.text, result.isError])).toEqual([
    ["quick", "All of it.", false],
    ["slow", "All of it.", true],
    ["refused", "exec_command failed: rejected by user", true],
    ["scripted", "All of it.", false],
  ]);
});
