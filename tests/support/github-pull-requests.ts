// The repositories and pull requests of the stand-in in github.ts. Git itself serves the repositories.
import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { makeScratchFolder } from "./scratch.ts";

export function hostPullRequests(site: string, repository: string, pageOf) {
  const root = makeScratchFolder("github");
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const folderOf = (name: string) => join(root, `${name}.git`);
  const gitIn = (name: string, ...args: string[]) =>
    execFileSync("git", ["-C", folderOf(name), "-c", "user.name=Octo", "-c", "user.email=o@example.com", ...args], {
      env,
      encoding: "utf8",
    }).trim();
  const [owner, name] = repository.split("/");
  /** Each has what gh sent to make it, and the fields of GitHub's schema that a test may set. */
  const pulls = [];
  /** By the job's id. */
  const logs: Record<string, string> = {};

  function headOf({ headRefName }) {
    const [branch, from = owner] = headRefName.split(":").reverse();
    return { branch, from, oid: gitIn(`${from}/${name}`, "rev-parse", branch) };
  }

  function view(pull, after?: string) {
    if (!pull) return null;
    const { branch, from, oid } = headOf(pull);
    const headRefOid = pull.headRefOid ?? oid;
    const checks = pull.checks[headRefOid];
    const commit = { oid: headRefOid, statusCheckRollup: checks ? { contexts: pageOf(checks, 100, after) } : null };
    return {
      ...{ ...pull, headRefOid, headRefName: branch, commits: { nodes: [{ commit }] } },
      ...{ isCrossRepository: from !== owner, headRepositoryOwner: { login: from } },
      latestOpinionatedReviews: { nodes: pull.reviews },
      reviewThreads: pageOf(pull.threads, 100, after),
    };
  }

  const defaultBranchRef = { name: "main" };
  const operations = {
    RepositoryInfo: () => ({
      repository: { id: "R1", name, owner: { login: owner }, defaultBranchRef, viewerPermission: "WRITE" },
    }),
    PullRequestForBranch({ headRefName, states }) {
      const found = pulls.filter(
        (pull) => headOf(pull).branch === headRefName && (states?.includes(pull.state) ?? true),
      );
      const nodes = found.map((pull) => {
        const { number, url, state, baseRefName, isCrossRepository, headRepositoryOwner } = view(pull);
        return { number, url, state, baseRefName, headRefName, isCrossRepository, headRepositoryOwner };
      });
      return { repository: { pullRequests: { nodes }, defaultBranchRef } };
    },
    PullRequestCreate({ input }) {
      const number = pulls.length + 1;
      const url = `${site}/${repository}/pull/${number}`;
      pulls.push({
        ...{ ...input, number, url, state: "OPEN", isDraft: input.draft ?? false, mergeable: "MERGEABLE" },
        ...{ mergeCommit: null, mergedBy: null, checks: {}, reviews: [], threads: [] },
      });
      return { createPullRequest: { pullRequest: { id: `PR${number}`, url } } };
    },
    FollowedPullRequests(variables) {
      const places = Object.keys(variables).flatMap((key) => /^number(\d+)$/.exec(key)?.[1] ?? []);
      const answerFor = (at) => ({ pullRequest: view(pulls[variables[`number${at}`] - 1], variables[`after${at}`]) });
      return Object.fromEntries(places.map((at) => [`p${at}`, answerFor(at)]));
    },
    PullRequestFeedback: ({ number, after }) => ({ repository: { pullRequest: view(pulls[number - 1], after) } }),
  };

  return {
    ...{ pulls, logs, operations, gitIn },
    /** Makes a repository, or a fork of it, from a folder. Returns its address. */
    add(from: string, account = owner) {
      execFileSync("git", ["clone", "--quiet", "--bare", from, folderOf(`${account}/${name}`)], { env });
      return `${site}/${account}/${name}.git`;
    },
    /** For a branch of the repository itself that is up to date with its base. Returns the new commit. */
    squash(pull, by = "User") {
      const { oid } = headOf(pull);
      const squash = gitIn(repository, "commit-tree", "-p", pull.baseRefName, "-m", pull.title, `${oid}^{tree}`);
      gitIn(repository, "update-ref", `refs/heads/${pull.baseRefName}`, squash);
      Object.assign(pull, {
        state: "MERGED",
        headRefOid: oid,
        mergeCommit: { oid: squash },
        mergedBy: { __typename: by },
      });
      return squash;
    },
    async serveGit(request, response) {
      const { pathname, search } = new URL(request.url);
      const variables = {
        ...{ ...env, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "octo" },
        ...{ REQUEST_METHOD: request.method, PATH_INFO: pathname, QUERY_STRING: search.slice(1) },
        ...{
          CONTENT_TYPE: request.headers["content-type"],
          HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
        },
      };
      const answer = execFileSync("git", ["http-backend"], { env: variables, input: await buffer(request) });
      const end = answer.indexOf("\r\n\r\n");
      const type = /^Content-Type: (.*)/m.exec(answer.toString("latin1", 0, end))?.[1] ?? "text/plain";
      response.writeHead(200, { "content-type": type }).end(answer.subarray(end + 4));
    },
  };
}

export const checkRun = (id: number, name: string, result: string | null) => ({
  ...{ id: `C${id}`, databaseId: id, name, result, link: null },
  checkSuite: { workflowRun: { event: "pull_request", workflow: { name: "CI" } } },
});
export const remark = (id: string, state: string, body: string) => ({ id, state, body, author: { login: "stranger" } });
