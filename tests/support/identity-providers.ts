// A real OIDC provider and a stand-in for GitHub Enterprise, on loopback. Each vouches at once for its `person`.
import { generateKeyPairSync, hash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { findFreePort } from "./scratch.ts";

const CLIENT = { id: "handback", secret: "a-made-up-client-secret" };

async function prepareServer() {
  const port = await findFreePort();
  const server = createServer({ keepAliveTimeout: 0 });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${port}`,
    handle: (listener: RequestListener) => server.on("request", listener),
    close: () => server.close().closeAllConnections(),
  };
}

export async function prepareOidcProvider() {
  const { url, handle, close } = await prepareServer();
  const oidc = {
    environment: {
      HANDBACK_OIDC_ISSUER: url,
      HANDBACK_OIDC_CLIENT_ID: CLIENT.id,
      HANDBACK_OIDC_CLIENT_SECRET: CLIENT.secret,
      HANDBACK_OIDC_NAME: "Company",
    },
    /** Their claims, or null for someone who cancels. */
    person: null,
    /** The query of each authorization request. */
    requests: [],
    close,
    serve(handbackUrl: string) {
      const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
      const redirect_uris = [`${handbackUrl}/api/auth/callback/oidc`];
      const provider = new Provider(url, {
        clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris }],
        jwks: { keys: [key] },
        cookies: { keys: [randomUUID()] },
        claims: { email: ["email", "email_verified"], profile: ["name"] },
        pkce: { required: () => true },
        // Its own pages would load fonts from elsewhere.
        features: { devInteractions: { enabled: false } },
        renderError: (context, out) => void Object.assign(context, { body: out }),
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_context, accountId) => ({ accountId, claims: () => oidc.person }),
      });
      const answer = provider.callback();
      handle(async (request, response) => {
        const { pathname, searchParams } = new URL(request.url, url);
        if (pathname === "/auth") oidc.requests.push(Object.fromEntries(searchParams));
        // It remembers nobody, so that one browser can be several people.
        request.headers.cookie &&= request.headers.cookie.replace(/_session[^;]*;? ?/g, "");
        if (!pathname.startsWith("/interaction/")) return answer(request, response);
        if (!oidc.person) return provider.interactionFinished(request, response, { error: "access_denied" });
        const accountId = oidc.person.sub;
        const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
        grant.addOIDCScope("openid email profile");
        const consent = { grantId: await grant.save() };
        return provider.interactionFinished(request, response, { login: { accountId }, consent });
      });
    },
  };
  return oidc;
}

export async function startGithub() {
  const { url, handle, close } = await prepareServer();
  const challenges = new Map<string, string>();
  const token = randomUUID();
  const github = {
    environment: {
      HANDBACK_GITHUB_URL: url,
      HANDBACK_GITHUB_CLIENT_ID: CLIENT.id,
      HANDBACK_GITHUB_CLIENT_SECRET: CLIENT.secret,
    },
    person: { user: {}, emails: [] },
    /** Sends the browser back with this in place of the state that it came with. */
    wrongState: undefined,
    close,
  };
  handle(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, url);
    const json = (body: unknown, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (pathname === "/login/oauth/authorize") {
      const code = randomUUID();
      challenges.set(code, query.get("code_challenge"));
      const back = new URLSearchParams({ code, state: github.wrongState ?? query.get("state") });
      return response.writeHead(302, { location: `${query.get("redirect_uri")}?${back}` }).end();
    }
    if (pathname === "/login/oauth/access_token") {
      const { code, code_verifier = "", client_secret } = Object.fromEntries(new URLSearchParams(await text(request)));
      const isGood =
        client_secret === CLIENT.secret && challenges.get(code) === hash("sha256", code_verifier, "base64url");
      challenges.delete(code);
      return json(isGood ? { access_token: token, token_type: "bearer" } : { error: "bad_verification_code" });
    }
    if (request.headers.authorization !== `Bearer ${token}`) return json({}, 401);
    if (pathname === "/api/v3/user") return json(github.person.user);
    return pathname === "/api/v3/user/emails" ? json(github.person.emails) : json({}, 404);
  });
  return github;
}
