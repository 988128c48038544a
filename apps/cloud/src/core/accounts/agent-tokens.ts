/** Bearer tokens for `/api/mcp`, each for one person in one workspace. An OAuth grant counts as one. */

import type { AgentToken } from "@handback/db/generated/client";
import { keepPlan, SERVER_SCOPE, type Statement, sql } from "@handback/db/statement";
import { line } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { type HostedAgent, requireActor } from "../actor.ts";
import {
  type AccountContext,
  type Context,
  changeAccount,
  changeWorkspace,
  readAccount,
  readWorkspace,
} from "../context.ts";
import { id } from "../ids.ts";
import { publisherOf } from "../oauth/client.ts";
import { ACCESS_PREFIX, hashOauthToken } from "../oauth/secrets.ts";
import { repeatable } from "../repeatable.ts";
import type { Services } from "../services.ts";
import { stopCutOff } from "../sessions/cut-off.ts";
import { announce, TOPICS } from "../topics.ts";
import { hashCredential, newSecret, shouldNoteUse } from "./credentials.ts";
import { requireFreshFactor } from "./fresh-code.ts";
import { requireEnabled } from "./require-enabled.ts";
import { logSecurity } from "./security-log.ts";

export const newAgentToken = z.object({ name: line(LIMITS.name) });
export const agentTokenReference = z.object({ tokenId: id });

export interface AgentTokenView {
  id: string;
  name: string;
  /** Granted through OAuth, not made by hand. */
  isGrant: boolean;
  /** The host whose metadata document describes the client. */
  publisher: string | null;
  createdAt: Date;
  lastUsedAt: Date | null;
}

function addAgentToken(ctx: Context, { name }: z.output<typeof newAgentToken>): Promise<string> {
  const { userId } = requireActor(ctx.actor, "person", "operator");
  const token = newSecret("hb_");
  const tokenHash = hashCredential(ctx.services, "agent-token", token);
  return changeWorkspace(ctx, async (tx) => {
    await requireFreshFactor(tx);
    await requireEnabled(tx.db, userId);
    await tx.db.agentToken.create({
      data: { userId, workspaceId: tx.workspaceId, name, tokenHash, createdAt: tx.now },
    });
    await logSecurity(tx, "token", `Made the agent token ${name}.`);
    return token;
  });
}

/** Returns the token, which is never shown again. */
export const createAgentToken = repeatable({
  name: "agent token",
  create: addAgentToken,
  remember: (token) => token,
  async find(tx, token) {
    await requireFreshFactor(tx);
    const where = { tokenHash: hashCredential(tx.services, "agent-token", token) };
    return (await tx.db.agentToken.findUnique({ where })) && token;
  },
});

/** Under which id `listAgentTokens` has a token that was made by hand. */
export function idOfAgentToken(ctx: AccountContext, token: string): Promise<string | undefined> {
  const where = { tokenHash: hashCredential(ctx.services, "agent-token", token) };
  return readAccount(ctx, async ({ db }) => (await db.agentToken.findUnique({ where }))?.id);
}

export async function listAgentTokens(ctx: Context): Promise<AgentTokenView[]> {
  requireActor(ctx.actor, "person");
  const rows = await readWorkspace(ctx, ({ db, workspaceId }) =>
    db.agentToken.findMany({ where: { workspaceId }, orderBy: { createdAt: "desc" } }),
  );
  return rows.map(({ id, name, clientId, createdAt, lastUsedAt }) => {
    const publisher = clientId === null ? null : publisherOf(clientId);
    return { id, name, isGrant: clientId !== null, publisher, createdAt, lastUsedAt };
  });
}

/** Stops the sessions whose agent reported through this token. `what` says what became of it. */
export function stopTokenSessions(ctx: AccountContext, token: AgentToken, what: string): Promise<void> {
  const reason = `The access of ${token.name} ${what}, so it can no longer report.`;
  return changeWorkspace({ ...ctx, workspaceId: token.workspaceId }, (tx) =>
    stopCutOff(tx, { heardThrough: token.id, live: false }, reason),
  );
}

/** For whoever has checked that it may. `why` goes in the security log. */
export function endAgentToken(ctx: AccountContext, tokenId: string, why: string): Promise<void> {
  return changeAccount(ctx, async (tx) => {
    const token = await tx.db.agentToken.findUnique({ where: { id: tokenId } });
    if (token) await stopTokenSessions(tx, token, "was revoked");
    const { count } = await tx.db.agentToken.deleteMany({ where: { id: tokenId } });
    if (count > 0) await logSecurity(tx, "token", why);
    tx.afterCommit(() => announce(tx.services, TOPICS.agentToken(tokenId)));
  });
}

export function revokeAgentToken(
  ctx: AccountContext,
  { tokenId }: z.output<typeof agentTokenReference>,
): Promise<void> {
  requireActor(ctx.actor, "person");
  return readAccount(ctx, async (tx) => {
    const found = await tx.db.agentToken.findUnique({ where: { id: tokenId } });
    if (!found) throw new Refusal("not_found", "There is no such token.");
    await endAgentToken(
      tx,
      tokenId,
      `Revoked the ${found.clientId ? "connected agent" : "agent token"} ${found.name}.`,
    );
  });
}

export type HostedContext = Context & { actor: HostedAgent };

export function hostedContext(
  services: Services,
  { id, userId, workspaceId, name }: Pick<AgentToken, "id" | "userId" | "workspaceId" | "name">,
): HostedContext {
  return { services, workspaceId, actor: { kind: "hosted", tokenId: id, userId, name: `${name} (hosted agent)` } };
}

type FoundToken = Pick<AgentToken, "id" | "userId" | "workspaceId" | "name" | "lastUsedAt">;

function selectToken(services: Services, token: string): Statement<FoundToken> {
  const matches = token.startsWith(ACCESS_PREFIX)
    ? sql`id = (SELECT grant_id FROM oauth_tokens
        WHERE token_hash = ${hashOauthToken(services, token)}::text AND expires_at > ${services.now()}::timestamptz)`
    : sql`token_hash = ${hashCredential(services, "agent-token", token)}::text`;
  return sql`
    SELECT id, user_id AS "userId", workspace_id AS "workspaceId", name, last_used_at AS "lastUsedAt"
    FROM agent_tokens
    WHERE ${matches} AND (SELECT disabled_at IS NULL FROM users WHERE users.id = agent_tokens.user_id)`;
}

/** The hosted agent that holds this hand-made token or access token, in its workspace. No answer is kept for next time. */
export async function findAgentToken(services: Services, token: string): Promise<HostedContext | null> {
  const [, [found]] = await services.database.inOneTrip(SERVER_SCOPE, keepPlan(selectToken(services, token)));
  if (!found) return null;
  const now = services.now();
  if (shouldNoteUse(found.lastUsedAt, now)) {
    const note = sql`UPDATE agent_tokens SET last_used_at = ${now}::timestamptz WHERE id = ${found.id}::uuid`;
    await services.database.inOneTrip(SERVER_SCOPE, note);
  }
  return hostedContext(services, found);
}

async function requireUnrevoked(ctx: HostedContext): Promise<void> {
  const found = await readAccount(ctx, ({ db }) => db.agentToken.findUnique({ where: { id: ctx.actor.tokenId } }));
  if (!found) throw new Refusal("unauthenticated", "The user revoked your access to Handback.");
}

/** For work that waits. If the token is revoked meanwhile, `stop` is called and the work's result is withheld. */
export async function untilRevoked<Result>(
  ctx: HostedContext,
  stop: () => void,
  work: () => Promise<Result>,
): Promise<Result> {
  const unsubscribe = await ctx.services.bus.subscribe(TOPICS.agentToken(ctx.actor.tokenId), stop);
  try {
    await requireUnrevoked(ctx);
    // Revoking also closes the agent's question, and that must not be given as the reason.
    return await work().finally(() => requireUnrevoked(ctx));
  } finally {
    unsubscribe();
  }
}
