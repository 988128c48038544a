/** GitHub and OIDC as next-auth's providers, each reduced to the profile that it gives. */
import { line, text } from "@handback/protocol/input";
import type { OAuthConfig } from "next-auth/providers/oauth";
import { z } from "zod";
import type { ProviderProfile } from "../../core/accounts/identities.ts";
import type { ProviderSettings } from "../../platform/config/providers.ts";

const TIMEOUT_MILLISECONDS = 10_000;
/** OpenID Connect's limit on a subject. */
const SUBJECT_LENGTH = 255;

const label = line(SUBJECT_LENGTH);
const optional = label.optional().catch(undefined);

const githubUser = z.object({ id: z.number(), login: label, name: optional });
const githubEmails = z.array(z.object({ email: z.string(), primary: z.boolean(), verified: z.boolean() }));
const oidcClaims = z.object({
  sub: text(SUBJECT_LENGTH).min(1),
  name: optional,
  preferred_username: optional,
  email: optional,
  email_verified: z.unknown().optional(),
});

/** Null for one that lower case would turn into another's, as it does the Kelvin sign into a k. */
function plainAddress(email: string | undefined): string | null {
  return email && email === email.normalize("NFKC") ? email.toLowerCase() : null;
}

type Provider = OAuthConfig<ProviderProfile>;

function common({ id, name, clientId, clientSecret }: ProviderSettings): Provider {
  const httpOptions = { timeout: TIMEOUT_MILLISECONDS };
  return { id, name, clientId, clientSecret, httpOptions, type: "oauth", profile: ({ subject }) => ({ id: subject }) };
}

function github(settings: ProviderSettings & { id: "github" }): Provider {
  const oauth = `${settings.issuer}/login/oauth`;

  async function ask(path: string, token: string | undefined): Promise<unknown> {
    const response = await fetch(settings.apiUrl + path, {
      headers: { authorization: `Bearer ${token}`, accept: "application/vnd.github+json", "user-agent": "Handback" },
      signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
    });
    if (!response.ok) throw new Error(`GitHub answered ${path} with status ${response.status}.`);
    return response.json();
  }

  return {
    ...common(settings),
    issuer: oauth,
    checks: ["state", "pkce"],
    authorization: { url: `${oauth}/authorize`, params: { scope: "user:email" } },
    token: `${oauth}/access_token`,
    client: { token_endpoint_auth_method: "client_secret_post" },
    userinfo: {
      // The address on a GitHub profile is only the one that its owner chose to show.
      async request({ tokens: { access_token: token } }): Promise<ProviderProfile> {
        const [user, emails] = await Promise.all([ask("/user", token), ask("/user/emails?per_page=100", token)]);
        const { id, login, name = login } = githubUser.parse(user);
        const found = githubEmails.parse(emails).find(({ primary, verified }) => primary && verified);
        const verifiedEmail = plainAddress(found?.email);
        return { provider: "github", subject: String(id), label: login, name, verifiedEmail };
      },
    },
  };
}

function oidc(settings: ProviderSettings): Provider {
  return {
    ...common(settings),
    wellKnown: `${settings.issuer}/.well-known/openid-configuration`,
    idToken: true,
    checks: ["state", "pkce", "nonce"],
    authorization: { params: { scope: "openid email profile" } },
    userinfo: {
      async request({ client, tokens }): Promise<ProviderProfile> {
        // next-auth passes openid-client's own token set, under a poorer type.
        const tokenSet = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
        const signed = tokenSet.claims();
        if (signed.iss.replace(/\/+$/, "") !== settings.issuer) {
          throw new Error(`The provider calls itself ${signed.iss}, which is not HANDBACK_OIDC_ISSUER.`);
        }
        // A provider may keep the address out of its ID token. The library checks that both name one subject.
        const claims = oidcClaims.parse("email_verified" in signed ? signed : await client.userinfo(tokenSet));
        const { sub: subject, name, email } = claims;
        const verifiedEmail = claims.email_verified === true ? plainAddress(email) : null;
        return { provider: "oidc", subject, label: email ?? claims.preferred_username ?? subject, name, verifiedEmail };
      },
    },
  };
}

export function oauthProvider(settings: ProviderSettings): Provider {
  return settings.id === "github" ? github(settings) : oidc(settings);
}
