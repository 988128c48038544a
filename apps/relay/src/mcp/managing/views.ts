/** Sessions and worktrees as an agent is shown them. */
import { LIMITS } from "@handback/protocol/limits";
import { ACTIVITY_WORDS, isActive, shortId } from "@handback/protocol/sessions/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import type { SessionData } from "@handback/protocol/tools/outputs";
import { DEFAULT_SESSIONS_LISTED } from "@handback/protocol/tools/session-tools";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import { excerpt, paragraphs } from "@handback/protocol/wording";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import type { SessionRecord } from "../../sessions/records.ts";
import type { Worktree } from "../../worktrees/list.ts";
import { worktreeAt } from "../../worktrees/list.ts";
import { sameName } from "../../worktrees/names.ts";
import { type Call, projectSessions, projectWorktrees } from "./call.ts";

/** Git's word counts, unless the worktree is gone: its folder then lies within `default`. */
function worktreeNameOf({ worktree, folder }: SessionRecord, worktrees: Worktree[]): string {
  const found = worktreeAt(worktrees, folder)?.name ?? DEFAULT_WORKTREE;
  return found === DEFAULT_WORKTREE ? (worktree ?? found) : found;
}

export async function viewSession(call: Call, record: SessionRecord): Promise<Record<string, unknown>> {
  const { sessionId, project, agent, brief, label, state, activity, reason, exitCode } = record;
  return {
    session: shortId(sessionId),
    project: project.key,
    worktree: worktreeNameOf(record, await projectWorktrees(call).catch(() => [])),
    agent,
    task: brief?.key,
    label,
    state,
    live: record.process === "live",
    activity: activity ?? null,
    folder: record.folder,
    started_at: new Date(record.startedAt).toISOString(),
    exit_code: exitCode,
    reason,
  };
}

export function viewWorktree(call: Call, worktree: Worktree, all: Worktree[]): Record<string, unknown> {
  const { name, branch, health, managed, hidden, folder } = worktree;
  const sessions = projectSessions(call)
    .filter((record) => worktreeNameOf(record, all) === name)
    .map(({ sessionId, agent, state, label, brief }) => ({
      session: shortId(sessionId),
      agent,
      state,
      label,
      task: brief?.key,
    }));
  return { name, branch, health, managed, hidden, folder, sessions };
}

/** What `list_sessions` says while the server is out of reach. */
export function listOwnSessions(call: Call, input: ToolInput<"list_sessions">): ToolAnswer {
  const { status = "all", project, task, worktree, limit = DEFAULT_SESSIONS_LISTED } = input;
  const matches = (record: SessionRecord): boolean =>
    (status === "all" || (status === "running" ? isActive(record.state) : record.state === "finished")) &&
    (!project || [record.project.key, record.project.name].some((name) => sameName(name, project))) &&
    (!task || sameName(record.brief?.key ?? "", task)) &&
    (!worktree || sameName(record.worktree ?? DEFAULT_WORKTREE, worktree));
  const asLine = (record: SessionRecord): string =>
    [
      `${shortId(record.sessionId)}${record === call.caller ? " (you)" : ""}`,
      record.brief ? `${record.brief.key}: ${record.brief.title}` : (record.label ?? "no task"),
      record.agent,
      `${record.where} on this computer`,
      record.activity ? `${record.state}, ${ACTIVITY_WORDS[record.activity]}` : record.state,
      record.worktree && `worktree ${record.worktree}`,
      record.reason && excerpt(record.reason, LIMITS.title),
    ]
      .filter(Boolean)
      .join(" · ");
  const asData = (record: SessionRecord): SessionData => ({
    session: shortId(record.sessionId),
    is_you: record === call.caller,
    task: record.brief?.key ?? null,
    title: record.brief?.title ?? record.label ?? null,
    agent: record.agent,
    where: record.where,
    state: record.state,
    doing: record.activity ?? null,
    worktree: record.worktree ?? null,
    note: record.reason ? excerpt(record.reason, LIMITS.title) : null,
  });
  const records = projectSessions(call).filter(matches).slice(0, limit);
  const notice =
    "The Handback server is out of reach, so these are only this computer's sessions, as it last knew them.";
  return {
    text: paragraphs(records.map(asLine).join("\n") || "No session matches.", notice),
    data: { notice, sessions: records.map(asData) },
  };
}
