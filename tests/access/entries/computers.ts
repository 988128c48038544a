import { generateKeyPairSync, randomUUID } from "node:crypto";
import { exportPublicKey } from "@handback/protocol/commands/signatures";
import { createPairingCode } from "../../../apps/cloud/src/core/computers/pairing.ts";
import { at, type Entries, lists, open, own, proven, readable, self } from "../rules.ts";
import { MEMBERS_WORD, type Scene } from "../scene.ts";

const computer =
  (rest = {}) =>
  (s: Scene) => ({ computerId: s.computerId, ...rest });
const session =
  (rest = {}) =>
  (s: Scene) => ({ sessionId: s.running.run.sessionId, ...rest });
const project = (rest: object) => (s: Scene) => ({ project: s.project, ...rest });

const commit = "0".repeat(40);
const reviewed = { sessionId: randomUUID(), shown: { base: commit, head: commit, tree: commit }, target: "main" };
const pushed = { branch: "work", remote: { name: "origin", address: "" }, title: "Taken", body: "" };
const prompt = { promptId: randomUUID(), shown: "0".repeat(64), answer: { verdict: "allow" } };
const publicKey = exportPublicKey(generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey);

async function sendBack(s: Scene) {
  const task = { ...s.finished.start.task, reply: { kind: "changes", text: "Taken" } };
  return { project: s.project, task, agent: "claude", ...s.finished.run, reportId: await s.idIn("reports", "true") };
}

export async function waitingRequest(s: Scene) {
  const request = {
    id: randomUUID(),
    action: s.free,
    askedBy: MEMBERS_WORD,
    proof: "agent_here",
    expiresAt: Date.now() + 600_000,
  };
  await s.member.link.tell({ type: "request", request });
  return request;
}

async function pairing(s: Scene) {
  const { code } = await createPairingCode(s.member.ctx);
  return { path: "/api/relay/pair", method: "POST", json: { code, name: "new", publicKey } };
}

export const computers: Entries = {
  tools: {
    list_computers: lists(),
  },
  actions: {
    sendOrderAction: own((s) => s.member.computer.order({ type: "interrupt", ...session()(s) })),
    createPairingCodeAction: self(),
    renameComputerAction: own(computer({ name: "Taken" })),
    makeDefaultComputerAction: own(computer()),
    removeComputerAction: own(computer()),
  },
  orders: {
    start: own((s) => s.free),
    send_back: own(sendBack),
    resume: own((s) => ({ project: s.project, sessionId: s.failed.run.sessionId, task: s.failed.start.task })),
    second_opinion: own((s) => ({
      project: s.project,
      sessionId: s.finished.run.sessionId,
      taskKey: s.finished.start.task.key,
      agent: "codex",
    })),
    new_session: own(project({ worktree: "default", agent: "shell" })),
    run_app: own(project({ beside: randomUUID(), taskKey: "DEV-1" })),
    stop: own(session({ run: 1 })),
    interrupt: own(session()),
    send_message: own(session()),
    withdraw_message: own(session({ messageId: randomUUID() })),
    send_message_now: own(session({ messageId: randomUUID() })),
    carry_on: own(session()),
    revise_task: own((s) => ({ project: s.project, ...session()(s), brief: s.free.task })),
    delete_session: own(session()),
    view_terminal: own(session()),
    open_input: own(session({ channel: randomUUID(), binding: "AAAA" })),
    answer: own(session({ questionId: randomUUID(), question: "Which?", text: "Taken" })),
    answer_prompt: own(session(prompt)),
    view_conversation: own(session()),
    view_diff: own(session()),
    check_pull_request: own(session()),
    view_feedback: own(session()),
    run_checks: own(session()),
    view_check_output: own(session({ runId: randomUUID(), name: "test" })),
    merge: own(project(reviewed)),
    withdraw_merge: own(session({ mergeId: randomUUID() })),
    update_from_base: own(project(reviewed)),
    update_from_prerequisites: own((s) => ({ project: s.project, ...session()(s) })),
    push: own(project({ ...reviewed, ...pushed })),
    create_worktree: own(project({ branch: "taken", mode: "new" })),
    rename_worktree: own(project({ worktree: "old", name: "new" })),
    inspect_worktree: own(project({ worktree: "old" })),
    restore_worktree: own(project({ deleted: "old-12345678" })),
    delete_worktree: own(project({ worktree: "old", keepBranch: false, stopSessions: true })),
    allow: own((s) => ({ requestId: randomUUID(), action: s.free })),
    deny: own({ requestId: randomUUID() }),
    set_folder: own(project({ folder: "/taken" })),
    set_trust: own({ trust: { twoFactor: "off", remoteStart: "auto" } }),
    accept_authenticator: own({ authenticator: { id: "AAAA", name: "Taken" } }),
    link_browser: own({ publicKey, proof: "AAAA", label: "Taken" }),
    begin_viewing: own(),
  },
  calls: {
    list_authenticators: lists(),
    list_passkeys: lists(),
    unpair: self(),
  },
  facts: {
    request: lists(async (s) => ({ request: { ...(await waitingRequest(s)), askedBy: "Someone" } })),
    outcome: lists(async (s) => ({ commandId: (await waitingRequest(s)).id, outcome: { state: "denied" } })),
  },
  pages: {
    "/w/[workspace]/computers": readable((s) => waitingRequest(s).then(() => at("/computers")(s))),
    "/link": open("/link"),
  },
  routes: {
    "POST /api/relay/pair": proven(pairing, { json: { code: "AAAA-AAAA-AAAA", name: "new", publicKey } }),
  },
};
