// A stand-in for GitHub's API on loopback, for the real `gh`. gh talks plain HTTP to the host github.localhost, and
// sends that to the proxy that it is given, which is this server.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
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

export async function startGithub(repository = "example/shop") {
  const issues: Issue[] = [];
  const nodes = () =>
    issues.map(({ title, body = "", labels = [], state = "OPEN" }, index) => ({
      ...{ title, body, state, number: index + 1, url: `http://${GITHUB_HOST}/${repository}/issues/${index + 1}` },
      labels: { nodes: labels.map((name) => ({ name })) },
    }));

  /** By the name that gh gives each. A test may add its own. */
  const operations: Record<string, Operation> = {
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
    const answer = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (!request.headers.authorization?.endsWith(TOKEN)) return answer(401, { message: "Bad credentials" });
    if (!request.url.endsWith("/graphql")) return answer(404, { message: "Not Found" });
    const { query, variables } = (await json(request)) as { query: string; variables: object };
    const name = /\b(?:query|mutation) (\w+)/.exec(query)?.[1];
    asked.push(name);
    if (!operations[name]) return answer(200, { errors: [{ message: `The stand-in has no operation ${name}.` }] });
    return answer(200, { data: operations[name](variables) });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    issues,
    operations,
    asked,
    /** For a clone's remote. */
    remoteUrl: `http://${GITHUB_HOST}/${repository}.git`,
    /** All that gh needs. Whatever else it tries to reach comes here too, and is dropped. */
    environment: {
      ...{ GH_HOST: GITHUB_HOST, GH_TOKEN: TOKEN, GH_CONFIG_DIR: makeScratchFolder("gh") },
      ...{ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "", no_proxy: "" },
      ...{ GH_NO_UPDATE_NOTIFIER: "1", DO_NOT_TRACK: "1" },
    },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
