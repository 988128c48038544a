import { randomUUID } from "node:crypto";
import { hostedContext } from "../../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { formatDownloads } from "../../../apps/cloud/src/core/attachments/downloads.ts";
import { hostedUploadPath } from "../../../apps/cloud/src/core/reports/uploads.ts";
import { IMAGES } from "../../cloud/bench.ts";
import { addsAgain, at, type Entries, here, own, proven, readable, shared } from "../rules.ts";
import type { Scene } from "../scene.ts";
import { waitingRequest } from "./computers.ts";

const task = "SEC-1";
const reply = { kind: "changes", text: "Taken" };
const usage = { inputTokens: 1, cachedTokens: 1, outputTokens: 1, workingMilliseconds: 1 };
const changes = { totals: { files: 0, added: 0, removed: 0 }, files: [] };

const place = { path: "a.ts", side: "new", line: 1, version: "1" };
const notes = [
  { type: "comment", place, text: "Taken", was: "", round: 1 },
  { type: "mark", ...place },
];

const running = (s: Scene) => ({ session: s.running.run.sessionId });
const ofRun = (rest: object) => (s: Scene) => ({ ...s.running.run, ...rest });

/** So that the call has no need to wait. */
async function answeredAsk(s: Scene) {
  await s.database.query("UPDATE questions SET answer = 'Yes'");
  return { task: "SEC-2", ask: s.questionId.slice(0, 8) };
}

async function asHosted(s: Scene) {
  const token = { id: await s.idIn("agent_tokens"), userId: s.member.userId, workspaceId: s.workspaceId, name: "Test" };
  return hostedContext(s.services, token);
}

async function upload(s: Scene) {
  return { path: await hostedUploadPath(await asHosted(s), { task }), method: "PUT", body: IMAGES.png };
}

async function download(s: Scene) {
  const told = formatDownloads(await asHosted(s), [{ id: s.imageId, name: "shot.png", size: 1 }]);
  return { path: /\/api\/downloads\/\S+/.exec(told)[0] };
}

export const sessions: Entries = {
  tools: {
    list_sessions: readable({ project: "SEC" }),
    start_session: addsAgain("Only one of a task's starts can claim its run.", shared({ task: "SEC-5" })),
    close_session: shared((s) => s.idIn("sessions", "place IS NULL").then((session) => ({ session }))),
    request_changes: shared({ task: "SEC-3", changes: "Taken" }),
    start_task: own({ task }),
    report_progress: own({ task, message: "Taken" }),
    attach_image: own({ task, path: "shot.png" }),
    ask_user: own(answeredAsk),
    finish_task: own({ task, summary: "Taken" }),
  },
  actions: {
    cancelLaunchAction: own(here(async (s) => ({ commandId: (await waitingRequest(s)).id }))),
    closeSessionAction: shared(here(running)),
    markSessionFinishedAction: shared(here(running)),
    answerQuestionAction: own(here((s) => ({ questionId: s.questionId, text: "Taken" }))),
    changeNotesAction: own(here((s) => ({ sessionId: s.finished.run.sessionId, changes: notes }))),
    // For a session that ran on their own computer, a person sends an order instead.
    writeBackAction: {
      ...shared(here(async (s) => ({ task: "SEC-3", reportId: await s.idIn("reports", "true"), reply }))),
      allowed: "admin",
    },
  },
  calls: {
    prepare_start: shared((s) => ({ task: "SEC-5", workspace: s.workspaceId })),
    claim_run: shared((s) => ({ ...s.running.claim, commandId: randomUUID(), taskId: s.free.task.id })),
    session_states: readable((s) => ({ workspaceId: s.workspaceId, sessionIds: [s.running.run.sessionId] })),
    call_tool: own((s) => ({ caller: s.running.caller, tool: "list_tasks", arguments: {} })),
    upload_path: shared((s) => ({ workspaceId: s.workspaceId, imageId: randomUUID() })),
    download_path: shared((s) => ({ workspaceId: s.workspaceId, attachmentId: randomUUID() })),
    close_session: shared((s) => s.running.run),
  },
  facts: {
    opened: own((s) => ({ ...s.shell, ...s.opened, run: 2 })),
    deleted: own(ofRun({})),
    revised: own((s) => ({ ...s.running.run, brief: s.running.start.task })),
    worktree_renamed: readable((s) => ({
      workspaceId: s.workspaceId,
      projectId: s.project.id,
      from: "old",
      to: "new",
    })),
    question: own((s) => ({ caller: s.running.caller, id: randomUUID(), text: "Taken?" })),
    answered: own(ofRun({ questionId: randomUUID(), text: "Taken", by: "Someone" })),
    usage: own(ofRun({ usage })),
    environment: own(ofRun({ servers: [] })),
    activity: own(ofRun({ activity: "idle" })),
    typing: own(ofRun({})),
    supervision: own(ofRun({ supervision: "silent" })),
    ended: own(ofRun({ how: "exited" })),
    image_refused: readable((s) => ({ workspaceId: s.workspaceId, imageId: randomUUID(), reason: "lost" })),
    changes: own((s) => ({ ...s.finished.run, changes })),
    opinion: own((s) => ({
      ...s.reviewer,
      opinion: { tree: "0".repeat(40), isStale: false, summary: "Taken", items: [], findings: [] },
    })),
    standing: own((s) => ({ ...s.finished.run, standing: { workState: "merged", worktreeState: "present" } })),
    conflicts: own((s) => ({ ...s.finished.run, sessionIds: [s.finished.run.sessionId] })),
    outdated: own((s) => ({ ...s.finished.run, prerequisites: [{ task: "DEV-1", state: "changed" }] })),
    checked_merge: own((s) => ({
      ...s.finished.run,
      merge: { id: randomUUID(), target: "main", state: "stopped", checks: null },
    })),
    checks: own((s) => ({ ...s.finished.run, checks: null })),
    pull_request: own((s) => ({
      ...s.finished.run,
      status: {
        ...{ url: "https://github.com/example/shop/pull/1", state: "merged", isDraft: false, head: "0".repeat(40) },
        ...{ results: null, unsent: { failures: 0, changeRequests: 0, threads: 0 } },
      },
    })),
    delivered: own((s) => ({ ...s.finished.run, how: "merged", text: "Taken" })),
    tool: own((s) => s.running.queued("report_progress", { message: "Taken" })),
  },
  pages: {
    "/w/[workspace]/queue": readable(at("/queue?add=SEC-1&ready=SEC")),
    "/w/[workspace]/sessions": readable(at("/sessions?project=SEC")),
    "/w/[workspace]/sessions/usage": readable(at("/sessions/usage?project=SEC")),
    "/w/[workspace]/sessions/[session]": readable((s) => at(`/sessions/${s.shell.sessionId}`)(s)),
  },
  routes: {
    "PUT /api/uploads/:ticket": proven(upload, { path: "/api/uploads/guessed" }),
    "GET /api/downloads/:ticket": proven(download, { path: "/api/downloads/guessed" }),
    "PUT /api/images/:workspaceId/:imageId": shared((s) => ({
      path: `/api/images/${s.workspaceId}/${randomUUID()}?name=a.log`,
      method: "PUT",
      body: "Taken",
    })),
    "GET /api/images/:workspaceId/:imageId": readable((s) => `/api/images/${s.workspaceId}/${s.imageId}`),
  },
};
