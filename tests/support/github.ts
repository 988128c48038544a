// A stand-in for GitHub's API on loopback, for the real `gh`. gh talks plain HTTP to the host github.localhost, and
// sends that to the proxy that it is given, which is this server.
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { requireService } from "../../infra/test-programs.mjs";
import { hostPullRequests } from "./github-pull-requests.ts";
import { makeScratchFolder } from "./scratch.ts";

export const GITHUB_HOST = "github.localhost";
const TOKEN = "made-up-token";

export interface Issue {
  title: string;
  body?: string;
  labels?: string[];
  state?: "OPEN" | "CLOSED";
}

/** Gives the `data` of a GraphQL operation's answer. */
type Operation = (variables) => object;

function pageOf<Node>(all: Node[], size: number, after?: string) {
  const end = Number(after ?? 0) + size;
  return { nodes: all.slice(end - size, end), pageInfo: { hasNextPage: end < all.length, endCursor: String(end) } };
}

interface Reply {
  status: number;
  body: object;
  headers?: Record<string, string>;
}

/** Puts the real gh on a scratch home's PATH, with this environment and no other. */
export function installGh(home: string, environment: Record<string, string>) {
  const variables = Object.entries(environment).map(([name, value]) => `${name}='${value}'`);
  const line = `exec env -i HOME="$HOME" PATH="$PATH" ${variables.join(" ")} '${requireService("gh")}' "$@"`;
  const path = join(home, ".local/bin/gh");
  // A relay may be running the old one.
  writeFileSync(`${path}.new`, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  renameSync(`${path}.new`, path);
}

export async function startGithub(repository = "example/shop") {
  const issues: Issue[] = [];
  const nodes = () =>
    issues.map(({ title, body = "", labels = [], state = "OPEN" }, index) => ({
      ...{ title, body, state, number: index + 1, url: `http://${GITHUB_HOST}/${repository}/issues/${index + 1}` },
      labels: { nodes: labels.map((name) => ({ name })) },
    }));

  const hosted = hostPullRequests(`http://${GITHUB_HOST}`, repository, pageOf);
  /** While `reply` is set, it answers every call of the API. */
  const outage: { reply?: Reply } = {};

  /** By the name that gh gives each. A test may add its own. */
  const operations: Record<string, Operation> = {
    ...hosted.operations,
    SearchType_enumValues: () => ({ SearchType: { enumValues: [{ name: "ISSUE" }, { name: "ISSUE_ADVANCED" }] } }),
    IssueList({ states, limit, endCursor }) {
      const found = nodes().filter(({ state }) => states.includes(state));
      const page = { totalCount: found.length, ...pageOf(found, limit, endCursor) };
      return { repository: { hasIssuesEnabled: true, issues: page } };
    },
    IssueSearch({ query, limit, after }) {
      const wanted = [...query.matchAll(/label:(?:"([^"]+)"|([^\s)]+))/g)].map(([, quoted, word]) => quoted ?? word);
      const found = nodes()
        .filter(({ state }) => state === "OPEN" || !query.includes("state:open"))
        .filter(({ labels }) => wanted.every((label) => labels.nodes.some(({ name }) => name === label)));
      const search = { issueCount: found.length, ...pageOf(found, limit, after) };
      return { repository: { hasIssuesEnabled: true }, search };
    },
  };
  /** The name of each operation that was asked for. */
  const asked: string[] = [];

  const server = createServer(async (request, response) => {
    const answer = (status: number, body: object, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (request.url.includes(".git/")) return hosted.serveGit(request, response);
    if (!request.headers.authorization?.endsWith(TOKEN)) return answer(401, { message: "Bad credentials" });
    const log = hosted.logs[/\/actions\/jobs\/(\d+)\/logs$/.exec(request.url)?.[1]];
    if (log) return response.writeHead(200, { "content-type": "text/plain" }).end(log);
    if (!request.url.endsWith("/graphql")) return answer(404, { message: "Not Found" });
    const { query, variables } = (await json(request)) as { query: string; variables: object };
    const name = /\b(?:query|mutation) (\w+)/.exec(query)?.[1];
    asked.push(name);
    if (outage.reply) return answer(outage.reply.status, outage.reply.body, outage.reply.headers);
    if (!operations[name]) return answer(200, { errors: [{ message: `The stand-in has no operation ${name}.` }] });
    return answer(200, { data: operations[name](variables) });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    issues,
    operations,
    asked,
    outage,
    hosted,
    /** For a clone's remote. */
    remoteUrl: `http://${GITHUB_HOST}/${repository}.git`,
    /** All that gh needs. Whatever else it tries to reach comes here too, and is dropped. */
    environment: {
      ...{ GH_HOST: GITHUB_HOST, GH_TOKEN: TOKEN, GH_CONFIG_DIR: makeScratchFolder("gh") },
      ...{ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "", no_proxy: "" },
      ...{ GH_NO_UPDATE_NOTIFIER: "1", DO_NOT_TRACK: "1" },
    },
    /** Sends git, and nothing else, to the stand-in. */
    gitEnvironment: { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "http.proxy", GIT_CONFIG_VALUE_0: proxy },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
