/**
 * A client's request for access, and the person's answer. Anyone can register any return address, so a faulty request
 * is explained on the page, and the browser leaves only on Allow or Deny: otherwise this would be an open redirector.
 */
import { parseInput, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { INTERNET, type Network } from "../../platform/network/public-fetch.ts";
import { hashCredential, newSecret } from "../accounts/credentials.ts";
import { requireFreshFactor } from "../accounts/fresh-code.ts";
import { logSecurity } from "../accounts/security-log.ts";
import { requireActor } from "../actor.ts";
import { type AccountContext, type Context, readWorkspace } from "../context.ts";
import { mcpUrl } from "../links.ts";
import { defineSeal } from "../sealed.ts";
import { fetchClient, publisherOf } from "./client.ts";
import { type Destination, destinationOf, isRegistered } from "./redirects.ts";
import { findRegistration } from "./registrations.ts";
import { isOwnResource, LIFETIMES } from "./secrets.ts";

const authorizationQuery = z.object({
  client_id: text(LIMITS.url),
  redirect_uri: text(LIMITS.url).optional(),
  response_type: z.literal("code"),
  code_challenge: z.string().regex(/^[\w-]{43}$/, "must be a SHA-256 hash in base64url"),
  code_challenge_method: z.literal("S256"),
  state: text(LIMITS.url).optional(),
  resource: text(LIMITS.url).optional(),
});

interface Asked {
  clientId: string;
  clientName: string;
  redirectUri: string;
  challenge: string;
  state: string | undefined;
}

/** Bound to the sign-in that was shown it: what is allowed is what was seen, and no other site can make one. */
const TICKET = defineSeal<Asked>("consent", 30 * 60_000);

export interface ConsentView {
  name: string;
  /** The host that vouches for the name. */
  publisher: string | null;
  destination: Destination;
  ticket: string;
}

export async function askConsent(
  ctx: AccountContext,
  query: unknown,
  network: Network = INTERNET,
): Promise<ConsentView> {
  const { signInId } = requireActor(ctx.actor, "person");
  const { services } = ctx;
  const { client_id: clientId, state, ...input } = parseInput(authorizationQuery, query);
  if (!isOwnResource(services, input.resource)) {
    throw new Refusal("invalid_input", `The agent asked for another server. This one is ${mcpUrl(services)}.`);
  }
  const publisher = publisherOf(clientId);
  const client = publisher ? await fetchClient(clientId, network) : await findRegistration(services, clientId);
  if (!client) {
    throw new Refusal("not_found", "The agent is not registered here. Clear its saved sign-in for this server first.");
  }
  const { name, redirectUris } = client;
  const redirectUri = input.redirect_uri ?? (redirectUris.length === 1 ? redirectUris[0] : undefined) ?? "";
  const destination = destinationOf(redirectUri);
  if (!destination || !isRegistered(redirectUri, redirectUris)) {
    throw new Refusal("invalid_input", "The agent's return address is not one that it registered, or is not safe.");
  }
  const asked = { clientId, clientName: name, redirectUri, challenge: input.code_challenge, state };
  return { name, publisher, destination, ticket: TICKET.close(services, signInId, asked) };
}

export const consentAnswer = z.object({ ticket: z.string() });

function openTicket({ services, actor }: AccountContext, ticket: string): Asked {
  const asked = TICKET.open(services, requireActor(actor, "person").signInId, ticket);
  if (!asked) throw new Refusal("conflict", "This request has expired. Connect again from your agent.");
  return asked;
}

function returnUrl(
  { services }: AccountContext,
  { redirectUri, state }: Asked,
  answer: Record<string, string>,
): string {
  const url = new URL(redirectUri);
  for (const [name, value] of Object.entries({ ...answer, state, iss: services.config.url })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  return url.href;
}

/** Returns where the browser goes next. */
export async function allowClient(ctx: Context, { ticket }: z.output<typeof consentAnswer>): Promise<string> {
  const asked = openTicket(ctx, ticket);
  const { clientId, clientName, redirectUri, challenge } = asked;
  const code = newSecret();
  await readWorkspace(ctx, async (tx) => {
    const { db, now, workspaceId, actor } = tx;
    await requireFreshFactor(tx);
    await db.oauthCode.deleteMany({ where: { expiresAt: { lte: now } } });
    const codeHash = hashCredential(tx.services, "oauth-code", code);
    const expiresAt = new Date(now.getTime() + LIFETIMES.code);
    await db.oauthCode.create({
      data: { codeHash, userId: actor.userId, workspaceId, clientId, clientName, redirectUri, challenge, expiresAt },
    });
    await logSecurity(tx, "token", `Allowed the agent ${clientName}, at ${destinationOf(redirectUri)?.label}.`);
  });
  return returnUrl(ctx, asked, { code });
}

/** Returns where the browser goes next. */
export async function denyClient(ctx: AccountContext, { ticket }: z.output<typeof consentAnswer>): Promise<string> {
  return returnUrl(ctx, openTicket(ctx, ticket), { error: "access_denied" });
}
