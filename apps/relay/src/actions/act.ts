/** What each allowed command does on this computer. */

import { ACTIONS, type ActionOf, type ActionType, type ResultOf } from "@handback/protocol/commands/actions";
import type { CommandOutcome } from "@handback/protocol/commands/outcome";
import { Refusal } from "@handback/protocol/refusal";
import { checkMessage } from "../keeper/message.ts";
import type { LaunchJob } from "../launches/open-run.ts";
import type { Job } from "../policy/ledger.ts";
import type { Relay } from "../relay.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { acceptAuthenticator, requirePairing } from "../store/pairing.ts";
import { merge, push, showDiff } from "./review.ts";
import { deleteSession, interruptSession, sendFirstPrompt } from "./sessions.ts";
import { reviewTrust } from "./trust.ts";
import { createWorktree, deleteWorktree, inspectWorktree, renameWorktree } from "./worktrees.ts";

type Handler<Type extends ActionType> = (
  relay: Relay,
  job: Job & { action: ActionOf<Type> },
  wasInterrupted: boolean,
) => ResultOf<Type> | Promise<ResultOf<Type>>;

async function launch(relay: Relay, job: LaunchJob, wasInterrupted: boolean): Promise<ResultOf<"start">> {
  const { action } = job;
  const prompt = action.type === "new_session" && action.prompt !== undefined ? checkMessage(action.prompt) : undefined;
  const wasLaunched = relay.records.launchedBy(job.id) !== undefined;
  const record = await relay.launcher.launch(job, wasInterrupted).finally(() => void relay.describer.rescan());
  const { sessionId } = record;
  if (!prompt) return { sessionId, promptProblem: null };
  const unsure = "The relay restarted meanwhile, so the prompt may not have been sent.";
  return { sessionId, promptProblem: wasLaunched ? unsure : await sendFirstPrompt(relay, record, prompt) };
}

/** The server can hold a launch up, and meanwhile the job's key may have been removed. */
async function awaitLaunches({ launcher, proofs }: Relay, job: Job): Promise<void> {
  await launcher.settled();
  proofs.checkStillAllowed(job);
}

async function liveSession(relay: Relay, job: Job & { action: { sessionId: string } }): Promise<SessionRecord> {
  const { records } = relay;
  const { sessionId } = job.action;
  if (records.get(sessionId)?.process !== "live") await awaitLaunches(relay, job);
  const record = records.get(sessionId);
  if (record?.process !== "live") throw new Refusal("not_found", "That session's terminal has ended.");
  return record;
}

const HANDLERS: { [Type in ActionType]: Handler<Type> } = {
  start: launch,
  send_back: launch,
  new_session: launch,
  resume: launch,
  async stop({ records, launcher, processes }, { action }) {
    // The server knows of a session from its claim, which is before it has a process.
    const known = records.get(action.sessionId);
    if (known?.process !== "live" || known.run !== action.run) await launcher.settled();
    const record = records.get(action.sessionId);
    if (record?.run === action.run) await processes.stop(record);
  },
  async close({ link }, { action }) {
    await link.call("close_session", { workspaceId: action.project.workspaceId, sessionId: action.sessionId });
  },
  interrupt: async (relay, job) => interruptSession(relay, await liveSession(relay, job)),
  open_input: async (relay, job) =>
    relay.terminals.openInput(job.action, (await liveSession(relay, job)).commandId, job.askedBy),
  async delete_session(relay, job, wasInterrupted) {
    const { sessionId } = job.action;
    await awaitLaunches(relay, job);
    if (!wasInterrupted && !relay.records.get(sessionId)) {
      throw new Refusal("not_found", "This computer has no such session.");
    }
    await deleteSession(relay, sessionId, job.askedBy.name);
  },
  answer: ({ questions }, { id, action, askedBy }) => questions.answer(id, action, askedBy.name ?? "The owner"),
  async answer_prompt(relay, job) {
    const record = await liveSession(relay, job);
    await relay.prompts.answer((await relay.processes.reachKeeper()).keeper, record, job.action);
  },

  view_terminal: async (relay, job) => relay.terminals.open(job, (await liveSession(relay, job)).commandId),
  view_diff: (relay, job) => relay.channels.open(job, (channel) => showDiff(relay, job.action.sessionId, channel)),
  begin_viewing() {},
  merge: (relay, { action, askedBy }, wasInterrupted) => merge(relay, action, askedBy.name, wasInterrupted),
  push: (relay, { action, askedBy }) => push(relay, action, askedBy.name),

  create_worktree: async (relay, { action }) => void (await createWorktree(relay, action.project, action)),
  rename_worktree: async (relay, { action }) => void (await renameWorktree(relay, action)),
  inspect_worktree: (relay, { action }) => inspectWorktree(relay, action.project, action.worktree),
  delete_worktree: (relay, { action }) => deleteWorktree(relay, action),

  // The tool call that waits for this does the rest.
  confirm() {},
  async allow({ requests }, { id, action, askedBy }) {
    const {
      state,
      reason = "",
      sessionId,
    } = await requests.allow(action.requestId, action.action, { id, by: askedBy });
    if (state !== "done") throw new Refusal(state === "refused" ? "refused" : "conflict", reason);
    return { sessionId };
  },
  deny: ({ requests }, { id, action, askedBy }) =>
    requests.deny(action.requestId, { id, by: askedBy }, action.withdrawal),

  async set_folder({ projects, repositories, describer }, { action }) {
    await projects.set(action.project, action.folder);
    await repositories.follow();
    void describer.rescan();
  },
  async set_trust(relay, { action: { trust } }) {
    await relay.settings.change({ "two-factor": trust.twoFactor, "remote-start": trust.remoteStart });
    reviewTrust(relay);
  },
  async accept_authenticator({ paths, describer }, { action }) {
    await acceptAuthenticator(paths, action.authenticator);
    describer.describe();
  },
  async link_browser({ browsers, paths, program, describer }, { action }) {
    if (!(await browsers.link(requirePairing(paths).computerId, action))) {
      throw new Refusal("refused", `That link has expired or was used. For a new one, run:\n${program} open`);
    }
    describer.describe();
  },
};

export async function act(relay: Relay, job: Job, wasInterrupted: boolean): Promise<CommandOutcome["result"]> {
  const { action } = job;
  if (wasInterrupted && !ACTIONS[action.type].isRepeatable) {
    throw new Refusal("unavailable", "The relay restarted meanwhile. If this has not taken effect, send it again.");
  }
  if ("sessionId" in action && action.type !== "close" && relay.records.isOfEndedPairing(action.sessionId)) {
    throw new Refusal("refused", "That session was launched under an earlier pairing of this computer.");
  }
  return (HANDLERS[action.type] as Handler<ActionType>)(relay, job, wasInterrupted);
}
