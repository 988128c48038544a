/** What makes a launch that of a task's app: a shell session that runs the project's `run` line in the task's folder. */
import type { LaunchAction } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import type { Environment } from "../agents/adapter.ts";
import type { App, SessionRecord, SessionRecords } from "../sessions/records.ts";
import { requireProject } from "../store/project-folders.ts";
import { firstFreePort } from "../worktrees/ports.ts";
import type { WorktreeParts } from "../worktrees/repositories.ts";

type Parts = { records: SessionRecords };

/** The session in whose folder the launch is to run, if it names one. */
export function hostOf({ records }: Parts, action: LaunchAction): SessionRecord | undefined {
  if (!("beside" in action && action.beside)) return undefined;
  const host = records.get(action.beside);
  const isNamed = action.type !== "run_app" || host?.brief?.key === action.taskKey;
  if (host?.project.id === action.project.id && isNamed && !records.isOfEndedPairing(host.sessionId)) return host;
  throw new Refusal("not_found", "This computer no longer has that session, so it does not know its folder.");
}

/** The task whose app the launch runs. Undefined for any other launch. */
export function appTaskOf(parts: Parts, action: LaunchAction): App["task"] | undefined {
  if (action.type === "resume") return parts.records.get(action.sessionId)?.app?.task;
  const task = action.type === "run_app" && hostOf(parts, action)?.brief;
  return task ? { id: task.id, key: task.key } : undefined;
}

/** The session that the launch gives a further run, if it has no task. A task's app has one session for all its runs. */
export function continuedBy(parts: Parts, action: LaunchAction): SessionRecord | undefined {
  const { records } = parts;
  if (action.type === "resume") return records.get(action.sessionId);
  const task = appTaskOf(parts, action);
  return (
    task &&
    records.list().find(({ app, sessionId }) => app?.task.id === task.id && !records.isOfEndedPairing(sessionId))
  );
}

export function requireRunLine(parts: WorktreeParts, action: LaunchAction): string {
  const { key, run } = requireProject(parts, action.project);
  if (run) return run;
  const mend = `${parts.program} project set ${key} run 'npm run dev'`;
  throw new Refusal("conflict", `${key} has no run line on this computer. Set one that listens on $PORT:\n${mend}`);
}

/** The agent may have left a server of its own on the folder's first port, which must not be taken for the app. */
export async function planApp(parts: Parts, action: LaunchAction, environment: Environment): Promise<App | undefined> {
  const task = appTaskOf(parts, action);
  return task && { task, port: await firstFreePort(Number(environment.HANDBACK_PORT)), state: "starting" };
}
