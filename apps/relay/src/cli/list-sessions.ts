/** `handback sessions`. */
import { verdictOf } from "@handback/protocol/checks/verdict";
import {
  ACTIVITY_WORDS,
  CHECK_IN_MILLISECONDS,
  hasHandedBack,
  shortId,
  stateInWords,
} from "@handback/protocol/sessions/vocabulary";
import { excerpt, paragraphs } from "@handback/protocol/wording";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import { commandLine, type JsonOption, show, table, warn } from "./context.ts";
import { read } from "./read.ts";
import type { KnownSession } from "./sessions.ts";

const TITLE_CHARACTERS = 50;
const OUTPUT_LINES = 15;

function describeState({ state, live, activity, checks }: KnownSession): string {
  const terminal = live && (activity ? ACTIVITY_WORDS[activity] : "terminal open");
  return [stateInWords(state), terminal, checks && `checks ${verdictOf(checks)}`].filter(Boolean).join(", ");
}

function titleOf({ brief, label }: KnownSession): string {
  return brief?.title ?? label ?? "no task";
}

function advice(session: KnownSession): string {
  const { sessionId, brief, live, activity, state, reason, lastOutput } = session;
  const subject = `${shortId(sessionId)} (${brief?.key ?? titleOf(session)})`;
  const attach = (): string => commandLine(`attach ${shortId(sessionId)}`);
  if (live && activity?.startsWith("waiting")) {
    return `${subject} is ${ACTIVITY_WORDS[activity]}. To answer, run:\n  ${attach()}`;
  }
  if (live && state === "starting" && Date.now() - session.startedAt > CHECK_IN_MILLISECONDS) {
    return `${subject} has not taken up its task. To see why, run:\n  ${attach()}`;
  }
  if (!reason) return "";
  const lines = lastOutput?.split("\n").filter(Boolean).slice(-OUTPUT_LINES) ?? [];
  return [
    `${subject} failed${state === "failed" ? "" : " to start again"}. ${reason}`,
    ...lines.map((line) => `  | ${line}`),
  ].join("\n");
}

function asData(session: KnownSession): object {
  return {
    session: shortId(session.sessionId),
    id: session.sessionId,
    project: session.project.key,
    task: session.brief?.key ?? null,
    title: titleOf(session),
    agent: session.agent,
    state: session.state,
    live: session.live,
    activity: (session.live && session.activity) || null,
    outcome: (hasHandedBack(session.state) && session.outcome) || null,
    checks: verdictOf(session.checks),
    checkResults: session.checks?.checks ?? [],
    folder: session.folder,
    worktree: session.worktree ?? DEFAULT_WORKTREE,
    startedAt: new Date(session.startedAt).toISOString(),
    exitCode: session.exitCode ?? null,
    reason: session.reason ?? null,
    lastOutput: session.lastOutput ?? null,
  };
}

export async function listSessions(options: JsonOption & { all?: boolean }): Promise<void> {
  const { sessions, faults } = await read("sessions", options);
  for (const fault of faults) warn(fault);
  const rows = sessions.map((session) => [
    shortId(session.sessionId),
    session.brief?.key ?? "-",
    session.agent,
    describeState(session),
    excerpt(titleOf(session), TITLE_CHARACTERS),
  ]);
  const latest = sessions.filter(
    (session) => !session.brief || sessions.find(({ brief }) => brief?.id === session.brief?.id) === session,
  );
  const text =
    rows.length > 0
      ? paragraphs(table([["SESSION", "TASK", "AGENT", "STATE", "TITLE"], ...rows]), ...latest.map(advice))
      : `No session has run on this computer. To start one: ${commandLine("start TASK")}`;
  show(options, sessions.map(asData), text);
}
