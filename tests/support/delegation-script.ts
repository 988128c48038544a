// The model's part when one agent puts Codex to work in a new worktree. One script plays both conversations.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "./model/conversation.ts";
import type { Script } from "./model/scripted-model.ts";

export const DELEGATION = {
  /** The first prompt for the agent that leads. */
  prompt: "Have Codex write the guide.",
  /** With these Codex may do no more unasked than the agent that leads, so the user is not asked about it. */
  codexArguments: '["--sandbox", "read-only"]',
  worktree: "guide",
  label: "Guide writer",
  helperPrompt: "Write the guide.",
  helperAnswer: "The guide has three chapters.",
  followUp: "Add an index.\nKeep it short.",
  followUpAnswer: "The index is added.",
};

const READ_AGAIN_MILLISECONDS = 250;

async function lead(agent: Agent, beforeStop?: () => Promise<unknown>): Promise<void> {
  const call = async (tool: string, input: Record<string, unknown>) => {
    const { text, isError } = await agent.callTool(`mcp__handback__${tool}`, input);
    assert.ok(!isError, text);
    return JSON.parse(/\{.*\}/.exec(text)?.[0] ?? text);
  };
  const { worktree } = await call("create_worktree", { branch: DELEGATION.worktree });
  const { label, helperPrompt: prompt } = DELEGATION;
  const { session, ...created } = await call("create_session", { worktree, agent: "codex", label, prompt });
  assert.ok(created.prompt_delivered, created.prompt_reason);
  const readUntil = async (words: string) => {
    while (!(await call("read_session_output", { session })).lines.join("\n").includes(words)) {
      await sleep(READ_AGAIN_MILLISECONDS);
    }
  };
  await readUntil(DELEGATION.helperAnswer);
  await call("send_session_input", { session, text: DELEGATION.followUp });
  await readUntil(DELEGATION.followUpAnswer);
  // Codex fills the screen, so the lines are its conversation's.
  const { lines, screen } = await call("read_session_output", { session });
  assert.equal(lines[0], `> ${prompt}`);
  assert.ok(screen.length > 0);
  await beforeStop?.();
  assert.equal((await call("stop_session", { session })).state, "stopped");
  await agent.say("Codex wrote the guide, and is stopped.");
}

async function help(agent: Agent): Promise<void> {
  await agent.say(DELEGATION.helperAnswer);
  assert.equal(await agent.nextMessage(), DELEGATION.followUp);
  await agent.say(DELEGATION.followUpAnswer);
}

/** Both runs finish once the user has allowed the stop, which is asked for when `beforeStop` has resolved. */
export function delegationScript(beforeStop?: () => Promise<unknown>): Script {
  return (agent) => (agent.firstMessage.includes(DELEGATION.helperPrompt) ? help(agent) : lead(agent, beforeStop));
}
