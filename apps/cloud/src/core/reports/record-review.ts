/** What a relay says of a session's code: which files changed, what its checks found, and where the work was sent. */
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import { describeMerge, isUnderWay, wasStoppedByChecks } from "@handback/protocol/checks/merge-rules";
import type { FactOf } from "@handback/protocol/link/facts";
import { storeChecks } from "../checks/store-checks.ts";
import { type AccountContext, changeWorkspace } from "../context.ts";
import { lockSession, sessionChange } from "../sessions/find-session.ts";
import { type EventType, recordEvent } from "../sessions/history.ts";
import { changeRun, findOwnSession } from "../sessions/runs.ts";
import type { StoredMerge } from "./checked-merge.ts";

/** It follows the hand-back in the outbox, so it belongs to the session's last report. */
export function recordChanges(ctx: AccountContext, fact: FactOf<"changes">): Promise<void> {
  return changeRun(ctx, fact, async ({ db }, { session }) => {
    const where = { sessionId: session.id };
    const report = await db.report.findFirst({ where, orderBy: { number: "desc" }, select: { id: true } });
    if (report) await db.report.update({ where: report, data: { changes: fact.changes }, select: { id: true } });
  });
}

export function recordChecks(ctx: AccountContext, fact: FactOf<"checks">): Promise<void> {
  return changeRun(ctx, fact, (tx, on) => storeChecks(tx, on, fact.checks));
}

export function recordStanding(ctx: AccountContext, fact: FactOf<"standing">): Promise<void> {
  return changeRun(ctx, fact, ({ db }, { session }) =>
    db.session.updateMany({ where: { id: session.id }, data: fact.standing }),
  );
}

export function recordConflicts(ctx: AccountContext, fact: FactOf<"conflicts">): Promise<void> {
  return changeRun(ctx, fact, ({ db }, { session }) =>
    db.session.updateMany({ where: { id: session.id }, data: { conflictsWith: fact.sessionIds } }),
  );
}

/** The prerequisites' pages show it too, so the whole project is told. */
export function recordOutdated(ctx: AccountContext, fact: FactOf<"outdated">): Promise<void> {
  return changeRun(ctx, fact, ({ db, emit, workspaceId }, { session }) => {
    emit({ kind: "project", workspaceId, projectId: session.projectId });
    return db.session.updateMany({ where: { id: session.id }, data: { outdated: fact.prerequisites } });
  });
}

/** A relay that crashed in the middle of a merge tells of it again, in the same words. */
export function recordDelivery(ctx: AccountContext, fact: FactOf<"delivered">): Promise<void> {
  const { workspaceId, how, text } = fact;
  const actor = { ...ctx.actor, name: fact.by ?? ctx.actor.name };
  return changeWorkspace({ ...ctx, actor, workspaceId }, async (tx) => {
    const session = await findOwnSession(tx, fact.sessionId);
    const { id } = session;
    tx.emit(sessionChange(session));
    const told = await tx.db.sessionEvent.count({ where: { sessionId: id, type: how, text } });
    if (told > 0) return;
    if (fact.despite) await recordEvent(tx, id, "merged_anyway", fact.despite);
    await recordEvent(tx, id, how, text);
  });
}

const MERGE_EVENTS: Partial<Record<CheckedMerge["state"], EventType>> = {
  stopped: "merge_stopped",
  withdrawn: "merge_withdrawn",
};

/** A relay tells of a merge again after a restart. */
export function recordCheckedMerge(ctx: AccountContext, fact: FactOf<"checked_merge">): Promise<void> {
  const { workspaceId, merge } = fact;
  const actor = { ...ctx.actor, name: fact.by ?? ctx.actor.name };
  return changeWorkspace({ ...ctx, actor, workspaceId }, async (tx) => {
    const { session } = await lockSession(tx, (await findOwnSession(tx, fact.sessionId)).id);
    const earlier = session.checkedMerge as StoredMerge | null;
    const isKnown = earlier?.id === merge.id;
    if (isKnown && !isUnderWay(earlier)) return;
    if (!isKnown) await recordEvent(tx, session.id, "merge_queued", `Into ${merge.target}`);
    const ending = MERGE_EVENTS[merge.state];
    if (ending) await recordEvent(tx, session.id, ending, wasStoppedByChecks(merge) ? describeMerge(merge) : "");
    const at = tx.now.getTime();
    const checkedMerge: StoredMerge = { ...merge, at, stoppedAt: merge.state === "stopped" ? at : earlier?.stoppedAt };
    await tx.db.session.updateMany({ where: { id: session.id }, data: { checkedMerge } });
  });
}
