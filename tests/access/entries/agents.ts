import { askConsent } from "../../../apps/cloud/src/core/oauth/consent.ts";
import { allow, authorization, CALLBACK, connectByOauth, register } from "../../oauth/flow.ts";
import { addsAgain, at, type Entries, here, open, own, proven, readable, self, shared } from "../rules.ts";
import type { Scene } from "../scene.ts";

const query = async (s: Scene) => authorization((await register(s)).client_id).query;
const consent = async (s: Scene) => ({ ticket: (await askConsent(s.member.ctx, await query(s))).ticket });

async function exchange(s: Scene) {
  return { path: "/oauth/token", method: "POST", form: await allow(s.member, (await register(s)).client_id) };
}

/** RFC 7009 has a token that is not one's own answered like any other. */
async function revocation(s: Scene) {
  const { access_token: token } = await connectByOauth(s.cloud, s.member);
  return { path: "/oauth/revoke", method: "POST", form: { client_id: (await register(s)).client_id, token } };
}

export const agents: Entries = {
  actions: {
    createAgentTokenAction: shared(here({ name: "Taken" })),
    revokeAgentTokenAction: own(async (s) => ({ tokenId: await s.idIn("agent_tokens") })),
    allowClientAction: addsAgain(
      "An unused code lapses in 5 minutes, and only its client could use it.",
      own(here(consent)),
    ),
    denyClientAction: own(consent),
  },
  pages: {
    "/w/[workspace]/settings/agents": readable(at("/settings/agents")),
    "/oauth/authorize": self(async (s) => `/oauth/authorize?${new URLSearchParams(await query(s))}`),
  },
  routes: {
    "/oauth/token": proven(exchange, { form: { code: "guessed" } }),
    "/oauth/revoke": open(revocation),
    "/oauth/register": open({ path: "/oauth/register", method: "POST", json: { redirect_uris: [CALLBACK] } }),
    "/.well-known/oauth-authorization-server": open("/.well-known/oauth-authorization-server"),
    "/.well-known/oauth-protected-resource": open("/.well-known/oauth-protected-resource"),
    "/.well-known/oauth-protected-resource/api/mcp": open("/.well-known/oauth-protected-resource/api/mcp"),
    "GET /skill.md": open("/skill.md"),
  },
};
