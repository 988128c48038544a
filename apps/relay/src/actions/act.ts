/** What each allowed command does on this computer. */
import type { CommandOutcome } from "@handback/protocol/commands/outcome";
import { opensChannel } from "@handback/protocol/link/channel";
import { Refusal } from "@handback/protocol/refusal";
import { checkMessage } from "../keeper/message.ts";
import type { LaunchJob } from "../launches/open-run.ts";
import type { Job } from "../policy/ledger.ts";
import type { Relay } from "../relay.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { acceptAuthenticator, requirePairing } from "../store/pairing.ts";
import { describeDeletion, describeInspection } from "../worktrees/wording.ts";
import { merge, push, showDiff } from "./review.ts";
import { deleteSession, interruptSession, sendFirstPrompt } from "./sessions.ts";
import { reviewTrust } from "./trust.ts";
import { createWorktree, deleteWorktree, inspectWorktree, renameWorktree } from "./worktrees.ts";

/** After a crash these may be done already, and a repeat would do them twice or undo what the owner has changed since. */
const NEVER_REPEATED: Job["action"]["type"][] = [
  "set_folder",
  "set_trust",
  "accept_authenticator",
  "open_input",
  "interrupt",
  "answer_prompt",
  "create_worktree",
  "rename_worktree",
  "delete_worktree",
  "push",
  "confirm",
];

async function launch(relay: Relay, job: LaunchJob, wasInterrupted: boolean): Promise<Partial<CommandOutcome>> {
  const { action } = job;
  const prompt = action.type === "new_session" && action.prompt !== undefined ? checkMessage(action.prompt) : undefined;
  const wasLaunched = relay.records.launchedBy(job.id) !== undefined;
  const record = await relay.launcher.launch(job, wasInterrupted).finally(() => void relay.describer.rescan());
  const { sessionId } = record;
  if (!prompt) return { sessionId };
  if (wasLaunched) return { sessionId, reason: "The relay restarted meanwhile, so the prompt may not have been sent." };
  return { sessionId, reason: (await sendFirstPrompt(relay, record, prompt)) ?? undefined };
}

/** The server can hold a launch up, and meanwhile the job's key may have been removed. */
async function awaitLaunches({ launcher, proofs }: Relay, job: Job): Promise<void> {
  await launcher.settled();
  proofs.checkStillAllowed(job);
}

async function liveSession(relay: Relay, job: Job, sessionId: string): Promise<SessionRecord> {
  const { records } = relay;
  if (records.get(sessionId)?.process !== "live") await awaitLaunches(relay, job);
  const record = records.get(sessionId);
  if (record?.process !== "live") throw new Refusal("not_found", "That session's terminal has ended.");
  return record;
}

export async function act(relay: Relay, job: Job, wasInterrupted: boolean): Promise<Partial<CommandOutcome>> {
  const { action, askedBy } = job;
  if (wasInterrupted && (opensChannel(action) || NEVER_REPEATED.includes(action.type))) {
    throw new Refusal("unavailable", "The relay restarted meanwhile. If this has not taken effect, send it again.");
  }
  if ("sessionId" in action && action.type !== "close" && relay.records.isOfEndedPairing(action.sessionId)) {
    throw new Refusal("refused", "That session was launched under an earlier pairing of this computer.");
  }
  switch (action.type) {
    case "start":
    case "send_back":
    case "new_session":
    case "resume":
      return launch(relay, { ...job, action }, wasInterrupted);
    case "stop": {
      // The server knows of a session from its claim, which is before it has a process.
      const known = relay.records.get(action.sessionId);
      if (known?.process !== "live" || known.run !== action.run) await relay.launcher.settled();
      const record = relay.records.get(action.sessionId);
      if (record?.run === action.run) await relay.processes.stop(record);
      return {};
    }
    case "view_terminal":
      await relay.terminals.open(job, (await liveSession(relay, job, action.sessionId)).commandId);
      return {};
    case "view_diff":
      await relay.channels.open(job, (channel) => showDiff(relay, action.sessionId, channel));
      return {};
    case "merge":
      return { reason: await merge(relay, action, askedBy.name, wasInterrupted) };
    case "push":
      return { reason: await push(relay, action, askedBy.name) };
    case "begin_viewing":
      return {};
    case "open_input":
      relay.terminals.openInput(action, (await liveSession(relay, job, action.sessionId)).commandId, askedBy);
      return {};
    case "interrupt":
      await interruptSession(relay, await liveSession(relay, job, action.sessionId));
      return {};
    case "delete_session":
      await awaitLaunches(relay, job);
      if (!wasInterrupted && !relay.records.get(action.sessionId)) {
        throw new Refusal("not_found", "This computer has no such session.");
      }
      await deleteSession(relay, action.sessionId, askedBy.name);
      return {};
    case "create_worktree":
      await createWorktree(relay, action.project, action);
      return {};
    case "rename_worktree":
      await renameWorktree(relay, action);
      return {};
    case "inspect_worktree":
      return { reason: describeInspection(await inspectWorktree(relay, action.project, action.worktree)) };
    case "delete_worktree":
      return { reason: describeDeletion(action.worktree, await deleteWorktree(relay, action)) };
    case "confirm":
      // The tool call that waits for this does the rest.
      return {};
    case "set_folder":
      await relay.projects.set(action.project, action.folder);
      await relay.repositories.follow();
      void relay.describer.rescan();
      return {};
    case "link_browser":
      if (!(await relay.browsers.link(requirePairing(relay.paths).computerId, action))) {
        throw new Refusal("refused", `That link has expired or was used. For a new one, run:\n${relay.program} open`);
      }
      relay.describer.describe();
      return {};
    case "answer":
      relay.questions.answer(job.id, action, askedBy.name ?? "The owner");
      return {};
    case "answer_prompt": {
      const record = await liveSession(relay, job, action.sessionId);
      await relay.prompts.answer((await relay.processes.reachKeeper()).keeper, record, action);
      return {};
    }
    case "allow":
      return relay.requests.allow(action.requestId, action.action, { id: job.id, by: askedBy });
    case "deny":
      relay.requests.deny(action.requestId, { id: job.id, by: askedBy });
      return {};
    case "close":
      await relay.link.call("close_session", { workspaceId: action.project.workspaceId, sessionId: action.sessionId });
      return {};
    case "set_trust":
      await relay.settings.change({ "two-factor": action.trust.twoFactor, "remote-start": action.trust.remoteStart });
      reviewTrust(relay);
      return {};
    case "accept_authenticator":
      await acceptAuthenticator(relay.paths, action.authenticator);
      relay.describer.describe();
      return {};
  }
}
