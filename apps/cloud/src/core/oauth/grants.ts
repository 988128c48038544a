/** Turns a consent into a grant, and renews and ends the grant's tokens. The entry point has authenticated the client. */
import { randomUUID } from "node:crypto";
import type { AgentToken, OauthCode, OauthToken } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { endAgentToken, hostedContext, stopTokenSessions } from "../accounts/agent-tokens.ts";
import { hashCredential, newSecret } from "../accounts/credentials.ts";
import { logSecurity } from "../accounts/security-log.ts";
import { type AccountWork, changeAccount, readAccount } from "../context.ts";
import type { Services } from "../services.ts";
import { keepRegistration } from "./registrations.ts";
import { ACCESS_PREFIX, hashOauthToken, LIFETIMES, REFRESH_PREFIX } from "./secrets.ts";

/** Far more agents than share one sign-in. It bounds what a client that refreshes in a loop can store. */
export const ACCESS_TOKENS_PER_GRANT = 500;

export interface TokenPair {
  access: string;
  refresh: string;
}

function unusable(what: string): Refusal {
  return new Refusal("unauthenticated", `The ${what} is wrong, used, expired or revoked. Connect again.`);
}

async function issueTokens({ db, services, now }: AccountWork, grant: AgentToken): Promise<TokenPair> {
  const { id: grantId, userId, workspaceId } = grant;
  await db.oauthToken.deleteMany({ where: { grantId, expiresAt: { lte: now } } });
  if ((await db.oauthToken.count({ where: { grantId, kind: "access" } })) >= ACCESS_TOKENS_PER_GRANT) {
    throw new Refusal("throttled", "Too many refreshes. Use each access token until it expires.");
  }
  const pair = { access: newSecret(ACCESS_PREFIX), refresh: newSecret(REFRESH_PREFIX) };
  const data = (["access", "refresh"] as const).map((kind) => {
    const expiresAt = new Date(now.getTime() + LIFETIMES[kind]);
    return { tokenHash: hashOauthToken(services, pair[kind]), userId, workspaceId, grantId, kind, expiresAt };
  });
  await db.oauthToken.createMany({ data });
  return pair;
}

export async function findCode(services: Services, clientId: string, code: string): Promise<OauthCode> {
  const where = { codeHash: hashCredential(services, "oauth-code", code), clientId, expiresAt: { gt: services.now() } };
  const found = await services.database.asServer((db) => db.oauthCode.findUnique({ where }));
  if (!found) throw unusable("code");
  return found;
}

/** For a client that has met the code's PKCE challenge. A second use also ends what the first one got. */
export async function exchangeCode(
  services: Services,
  clientId: string,
  { code, redirectUri }: { code: string; redirectUri: string | undefined },
): Promise<TokenPair> {
  const { codeHash, userId, workspaceId, clientName: name, ...found } = await findCode(services, clientId, code);
  if (redirectUri !== undefined && redirectUri !== found.redirectUri) {
    throw new Refusal("unauthenticated", "redirect_uri is not the one that the code was sent to.");
  }
  await keepRegistration(services, clientId);
  const data = { id: randomUUID(), userId, workspaceId, name, clientId, createdAt: services.now() };
  const pair = await changeAccount(hostedContext(services, data), async (tx) => {
    const claimed = await tx.db.oauthCode.updateMany({
      where: { codeHash, grantId: null },
      data: { grantId: data.id },
    });
    if (claimed.count > 0) return issueTokens(tx, await tx.db.agentToken.create({ data }));
    const used = await tx.db.oauthCode.findUnique({ where: { codeHash } });
    if (used?.grantId) await endAgentToken(tx, used.grantId, `Disconnected ${name}: its code was used twice.`);
    return null;
  });
  if (!pair) throw unusable("code");
  return pair;
}

function findToken(
  services: Services,
  clientId: string,
  token: string,
): Promise<(OauthToken & { grant: AgentToken }) | null> {
  const where = { tokenHash: hashOauthToken(services, token), grant: { clientId }, expiresAt: { gt: services.now() } };
  return services.database.asServer((db) => db.oauthToken.findUnique({ where, include: { grant: true } }));
}

/**
 * A refresh token works for `LIFETIMES.reuse` from its first use, and gives each caller a pair of its own. Later it is
 * refused and logged, but the grant stands: a long-idle agent must not sign out those that are at work.
 */
export async function refreshGrant(services: Services, clientId: string, token: string): Promise<TokenPair> {
  const found = await findToken(services, clientId, token);
  if (found?.kind !== "refresh") throw unusable("refresh token");
  const { tokenHash, usedAt, grant } = found;
  const pair = await readAccount(hostedContext(services, grant), async (tx) => {
    const { db, now } = tx;
    // Locks the grant, so that a revocation comes wholly before or after.
    const held = await db.agentToken.updateMany({ where: { id: grant.id }, data: { lastUsedAt: now } });
    if (held.count === 0) return null;
    if (usedAt && now.getTime() - usedAt.getTime() > LIFETIMES.reuse) {
      await db.oauthToken.deleteMany({ where: { tokenHash } });
      await logSecurity(tx, "token", `Refused an old refresh token of ${grant.name}. If it may be stolen, revoke it.`);
      return null;
    }
    await db.oauthToken.updateMany({ where: { tokenHash, usedAt: null }, data: { usedAt: now } });
    return issueTokens(tx, grant);
  });
  if (!pair) throw unusable("refresh token");
  return pair;
}

/** Either kind of token ends its whole grant. An unknown one is no error (RFC 7009). */
export async function giveUpGrant(services: Services, clientId: string, token: string): Promise<void> {
  const grant = (await findToken(services, clientId, token))?.grant;
  if (grant) await endAgentToken(hostedContext(services, grant), grant.id, `The agent ${grant.name} signed out.`);
}

/** Nothing announces that a grant's last token has expired, so this looks before such grants are pruned. */
export async function stopExpiredGrants(services: Services): Promise<void> {
  const where = { clientId: { not: null }, oauthTokens: { none: { expiresAt: { gt: services.now() } } } };
  for (const grant of await services.database.asServer((db) => db.agentToken.findMany({ where }))) {
    await stopTokenSessions(hostedContext(services, grant), grant, "expired");
  }
}
