/**
 * The transactions that operations run in. An operation takes a context, and input that its entry point has parsed
 * with `parseInput` and the schema exported beside it (or in the protocol package).
 */
import type { LongWork, Transaction } from "@handback/db/database";
import type { Role } from "@handback/db/generated/enums";
import { enterToChange, enterWorkspace, holdWorkspace } from "@handback/db/workspace-scope";
import { Refusal } from "@handback/protocol/refusal";
import type { Actor } from "./actor.ts";
import { type Change, publishChange, topicOf } from "./changes.ts";
import { isId } from "./ids.ts";
import type { Services } from "./services.ts";

/** For what belongs to a person. */
export interface AccountContext {
  services: Services;
  actor: Actor;
  /** The caller chose it, and sends it again when it repeats a creation. See repeatable.ts. */
  requestId?: string | undefined;
}

/** For what belongs to a workspace. Nobody has checked yet that the actor is a member. */
export interface Context extends AccountContext {
  workspaceId: string;
}

interface Open {
  db: Transaction;
  /** When it happens. For an entry from a relay's outbox, when it happened. */
  now: Date;
  /** Runs only if the transaction commits. It must not throw. */
  afterCommit(effect: () => void): void;
  /** Publishes the change if the transaction commits. */
  emit(change: Change): void;
  /** Runs as the last step, once for each name. If it throws, nothing is committed. */
  beforeCommit(name: string, check: () => Promise<void>): void;
}

/** An open transaction is a context too: an operation that is given one joins it. */
export type AccountWork = AccountContext & Open;
export type Work = Context & Open & { entered: string; role: Role; isHeld: boolean };

type Begin = <Result>(work: (db: Transaction) => Promise<Result>) => Promise<Result>;

export function noSuchWorkspace(): Refusal {
  return new Refusal("not_found", "There is no such workspace.");
}

export function isOpen(ctx: AccountContext): ctx is AccountWork {
  return "db" in ctx;
}

async function transact<Result>(
  ctx: AccountContext,
  begin: Begin,
  work: (tx: AccountWork) => Promise<Result>,
): Promise<Result> {
  if (isOpen(ctx)) return work(ctx);
  const effects: (() => void)[] = [];
  const afterCommit = (effect: () => void): void => void effects.push(effect);
  const changes = new Map<string, Change>();
  const emit = (change: Change): void => void changes.set(JSON.stringify(change), change);
  const checks = new Map<string, () => Promise<void>>();
  const beforeCommit = (name: string, check: () => Promise<void>): void => void checks.set(name, check);
  const whole = async (db: Transaction): Promise<Result> => {
    const value = await work({ ...ctx, db, now: ctx.services.now(), afterCommit, emit, beforeCommit });
    for (const check of checks.values()) await check();
    return value;
  };
  const result = await ctx.services.poolShares.run(ctx.actor.userId, () => begin(whole));
  for (const effect of effects) effect();
  for (const change of changes.values()) publishChange(ctx.services, change);
  return result;
}

/** Emits `broad` unless the work tells the same listeners something narrower, so no operation can forget its event. */
async function emitAtLeast<Tx extends Open, Result>(
  broad: Change,
  tx: Tx,
  work: (tx: Tx) => Promise<Result>,
): Promise<Result> {
  let hasEmitted = false;
  const emit = (change: Change): void => {
    hasEmitted ||= topicOf(change) === topicOf(broad);
    tx.emit(change);
  };
  const result = await work({ ...tx, emit });
  if (!hasEmitted) tx.emit(broad);
  return result;
}

export function readAccount<Result>(ctx: AccountContext, work: (tx: AccountWork) => Promise<Result>): Promise<Result> {
  return transact(ctx, (inner) => ctx.services.database.asPerson(ctx.actor.userId, inner), work);
}

/** Like `readAccount`, with the time to go through a whole workspace. */
export function atLength<Result>(
  ctx: AccountContext,
  kind: LongWork,
  work: (tx: AccountWork) => Promise<Result>,
): Promise<Result> {
  return transact(ctx, (inner) => ctx.services.database.atLength(ctx.actor.userId, kind, inner), work);
}

/** All of the person's open pages render again, unless the work emits a narrower change. */
export function changeAccount<Result>(
  ctx: AccountContext,
  work: (tx: AccountWork) => Promise<Result>,
): Promise<Result> {
  return readAccount(ctx, (tx) => emitAtLeast({ kind: "account", userId: tx.actor.userId }, tx, work));
}

function inWorkspace<Result>(ctx: Context, toChange: boolean, work: (tx: Work) => Promise<Result>): Promise<Result> {
  const { workspaceId, actor } = ctx;
  return transact(ctx, ctx.services.database.asNobody, async (tx: AccountWork | Work) => {
    if ("entered" in tx && tx.entered === workspaceId && (tx.isHeld || !toChange)) return work(tx);
    const enter = toChange ? enterToChange : enterWorkspace;
    const role = isId(workspaceId) && (await enter(tx.db, actor.userId, workspaceId));
    if (!role) throw noSuchWorkspace();
    return work({ ...tx, workspaceId, entered: workspaceId, role, isHeld: toChange });
  });
}

export function readWorkspace<Result>(ctx: Context, work: (tx: Work) => Promise<Result>): Promise<Result> {
  return inWorkspace(ctx, false, work);
}

/**
 * Nobody's membership ends or changes meanwhile. Every page that is open on the workspace renders again, unless the
 * work emits a narrower change, as `lockTask` and `lockSession` do.
 */
export function changeWorkspace<Result>(ctx: Context, work: (tx: Work) => Promise<Result>): Promise<Result> {
  return inWorkspace(ctx, true, (tx) => emitAtLeast({ kind: "workspace", workspaceId: tx.workspaceId }, tx, work));
}

/** For work that locks a task but writes only to its session. Pages that show just the task's own fields hear nothing. */
export function changeSession<Result>(ctx: Context, work: (tx: Work) => Promise<Result>): Promise<Result> {
  return changeWorkspace(ctx, (tx) =>
    work({ ...tx, emit: (change) => tx.emit(change.kind === "task" ? { ...change, kind: "session" } : change) }),
  );
}

/** For a change to who is in the workspace. Nothing else changes in it meanwhile, so this needs no row locks. */
export function reshapeWorkspace<Result>(ctx: Context, work: (tx: Work) => Promise<Result>): Promise<Result> {
  return readWorkspace(ctx, async (tx) => {
    await holdWorkspace(tx.db, tx.workspaceId, "alone");
    tx.emit({ kind: "workspace", workspaceId: tx.workspaceId });
    // This enters again, since the actor's role may have changed during the wait.
    return changeWorkspace(tx, work);
  });
}
