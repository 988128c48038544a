/** The actions that launch a session, or act on one. */

import type { ResultOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { carryOnMessage } from "@handback/protocol/sessions/guidance";
import { attachmentsOf } from "@handback/protocol/tasks/brief";
import pLimit from "p-limit";
import type { Channels } from "../channels/channels.ts";
import { takeMessage } from "../channels/message-channel.ts";
import type { TerminalChannels } from "../channels/terminal-channels.ts";
import { type FetchParts, fetchAttachments } from "../images/fetch-attachments.ts";
import { checkMessage } from "../keeper/message.ts";
import type { Launcher } from "../launches/launcher.ts";
import type { LaunchJob } from "../launches/open-run.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import type { Describer } from "../link/describer.ts";
import { postFirstPrompt } from "../messages/first-prompt.ts";
import type { Mailbox, NewMessage } from "../messages/mailbox.ts";
import { reviseTask } from "../messages/revisions.ts";
import type { Job } from "../policy/ledger.ts";
import type { Proofs } from "../policy/proofs.ts";
import type { PullRequests } from "../pull-requests/pull-requests.ts";
import type { Prompts } from "../sessions/prompts.ts";
import type { Questions } from "../sessions/questions.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { ActionHandlers } from "./act.ts";
import { type DeletionParts, deleteSession, interruptSession, sendMessage } from "./steering.ts";

/** For the screen of an agent whose turn is over to settle. */
const CARRY_ON_MILLISECONDS = 5000;

interface Parts extends FetchParts, DeletionParts {
  launcher: Launcher;
  mailbox: Mailbox;
  pullRequests: Pick<PullRequests, "checkSendable">;
  proofs: Pick<Proofs, "checkStillAllowed">;
  describer: Pick<Describer, "rescan">;
  link: Pick<CloudLink, "call" | "connection">;
  channels: Pick<Channels, "open">;
  terminals: Pick<TerminalChannels, "open" | "openEnded" | "openInput">;
  questions: Pick<Questions, "answer">;
  prompts: Pick<Prompts, "answer">;
}

function senderOf({ askedBy }: Job): Pick<NewMessage, "from" | "provedBy"> {
  return { from: { kind: "person", name: askedBy.name }, provedBy: askedBy };
}

export function sessionActions(parts: Parts) {
  const { records, mailbox, launcher, processes, proofs, describer, link, terminals, questions, prompts } = parts;
  /** An edit whose files are slow to arrive must not replace a later one. */
  const revisions = pLimit(1);

  async function launch(job: LaunchJob, wasInterrupted: boolean): Promise<ResultOf<"start">> {
    const { action } = job;
    const prompt =
      action.type === "new_session" && action.prompt !== undefined ? checkMessage(action.prompt) : undefined;
    if (action.type === "send_back" && action.feedback && !records.launchedBy(job.id)) {
      parts.pullRequests.checkSendable(action.sessionId, action.feedback);
    }
    const record = await launcher.launch(job, wasInterrupted).finally(() => void describer.rescan());
    const { sessionId } = record;
    if (!prompt) return { sessionId, promptProblem: null };
    return { sessionId, promptProblem: await postFirstPrompt(mailbox, record, prompt, senderOf(job).from) };
  }

  /** The server can hold a launch up, and meanwhile the job's key may have been removed. */
  async function awaitLaunches(job: Job): Promise<void> {
    await launcher.settled();
    proofs.checkStillAllowed(job);
  }

  async function liveSession(job: Job & { action: { sessionId: string } }): Promise<SessionRecord> {
    const { sessionId } = job.action;
    if (records.get(sessionId)?.process !== "live") await awaitLaunches(job);
    const record = records.get(sessionId);
    if (record?.process !== "live") throw new Refusal("not_found", "That session's terminal has ended.");
    return record;
  }

  return {
    start: launch,
    send_back: launch,
    new_session: launch,
    run_app: launch,
    resume: launch,
    second_opinion: launch,
    async stop({ action }) {
      // The server knows of a session from its claim, which is before it has a process.
      const known = records.get(action.sessionId);
      if (known?.process !== "live" || known.run !== action.run) await launcher.settled();
      const record = records.get(action.sessionId);
      if (record?.run === action.run) await processes.stop(record);
    },
    async close({ action }) {
      await link.call("close_session", { workspaceId: action.project.workspaceId, sessionId: action.sessionId });
    },
    async interrupt(job) {
      const record = await liveSession(job);
      await interruptSession(parts, record);
      records.change(record, { touchedAt: Date.now() });
    },
    open_input: async (job) => terminals.openInput(job.action, (await liveSession(job)).commandId, job.askedBy),
    async send_message(job) {
      const record = await liveSession(job);
      await parts.channels.open(job, (channel) =>
        takeMessage(channel, (message) => {
          proofs.checkStillAllowed(job);
          mailbox.post(record, { ...message, ...senderOf(job) });
        }),
      );
    },
    withdraw_message: ({ action }) => mailbox.withdraw(action.sessionId, action.messageId),
    send_message_now: async (job) => mailbox.sendNow(await liveSession(job), job.action.messageId, job.askedBy),
    revise_task: (job) =>
      revisions(async () => {
        await fetchAttachments(parts, await liveSession(job), attachmentsOf(job.action.brief));
        proofs.checkStillAllowed(job);
        reviseTask(parts, await liveSession(job), job);
      }),
    async carry_on(job) {
      const record = await liveSession(job);
      if (record.agent === "shell") throw new Refusal("refused", "A shell would run those words as a command.");
      // Those words are for an agent that has stopped, so they are not kept for a later moment.
      const message = { id: job.id, text: carryOnMessage(record.brief !== null), isAfterTurn: true, ...senderOf(job) };
      await sendMessage(parts, record, message, CARRY_ON_MILLISECONDS);
    },
    async delete_session(job, wasInterrupted) {
      const { sessionId } = job.action;
      await awaitLaunches(job);
      if (!wasInterrupted && !records.get(sessionId)) {
        throw new Refusal("not_found", "This computer has no such session.");
      }
      await deleteSession(parts, sessionId, job.askedBy.name);
    },
    answer: ({ id, action, askedBy }) => questions.answer(id, action, askedBy.name ?? "The owner"),
    async answer_prompt(job) {
      const record = await liveSession(job);
      await prompts.answer((await processes.reachKeeper()).keeper, record, job.action);
    },
    async view_terminal(job) {
      const record = records.get(job.action.sessionId);
      if (record?.app && record.process === "ended") return terminals.openEnded(job, record.lastOutput ?? "");
      return terminals.open(job, (await liveSession(job)).commandId);
    },
    begin_viewing() {},
  } satisfies Partial<ActionHandlers>;
}
