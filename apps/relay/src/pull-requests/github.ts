/** Calls GitHub's API through the user's own gh. It runs outside every repository, whose config an agent can edit. */
import type { PullRequestProblem } from "@handback/protocol/pull-requests/status";
import { findGh, GH_SIGNED_OUT, type Ran, runAsUser } from "../review/user-program.ts";
import type { Environment } from "../worktrees/git.ts";

/** GitHub ends a query after 10 seconds, and a log may be large. */
const CALL_MILLISECONDS = 45_000;
const ANSWER_CHARACTERS = 16 * 1024 * 1024;
/** A job's clean-up prints a good deal after its error. */
const LOG_CHARACTERS = 512 * 1024;
/** What GitHub asks for after a secondary limit that names no time. */
const LIMIT_MILLISECONDS = 60_000;

export interface Host {
  host: string;
  folder: string;
  environment: Environment;
}

export class GithubProblem extends Error {
  constructor(
    readonly problem: PullRequestProblem,
    /** GitHub must not be asked before this, by this computer's clock. */
    readonly retryAt: number = 0,
  ) {
    super(problem);
  }
}

interface Body {
  data?: Record<string, unknown> | null;
  message?: string;
  errors?: { message?: string }[];
}

function callApi({ host, ...place }: Host, args: string[], keep: number, input?: string): Promise<Ran> {
  const gh = findGh(place.environment);
  if (!gh) throw new GithubProblem("no_gh");
  const environment = { ...place.environment, GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined };
  const options = { ...place, environment, input, keep, milliseconds: CALL_MILLISECONDS };
  return runAsUser(gh, ["api", `--hostname=${host}`, ...args], options);
}

function parseBody(text: string): Body {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/** Gives the answer's `data`. That may be partial, as when one repository of several is gone. */
export async function queryGithub(host: Host, query: string, variables: object): Promise<Record<string, unknown>> {
  const input = JSON.stringify({ query, variables });
  const { status, output } = await callApi(host, ["graphql", "--include", "--input=-"], ANSWER_CHARACTERS, input);
  const [head = "", ...rest] = output.split(/\r?\n\r?\n/);
  const header = (name: string): number => Number(new RegExp(`^${name}: (\\d+)`, "im").exec(head)?.[1]);
  const code = Number(/^HTTP\S+ (\d+)/.exec(head)?.[1]);
  // GitHub gives a caller with no token a limit of 0.
  if (status === GH_SIGNED_OUT || code === 401 || header("x-ratelimit-limit") === 0) {
    throw new GithubProblem("signed_out");
  }
  const { data, message, errors = [] } = parseBody(rest.join("\n"));
  // A rate limit comes with the status 200, 403 or 429.
  if (
    code === 429 ||
    [message, ...errors.map((error) => error.message)].some((text) => /rate limit/i.test(text ?? ""))
  ) {
    const reset = header("x-ratelimit-remaining") === 0 ? header("x-ratelimit-reset") * 1000 - Date.now() : 0;
    const wait = header("retry-after") * 1000 || (reset > 0 ? reset : LIMIT_MILLISECONDS);
    throw new GithubProblem("rate_limited", Date.now() + wait);
  }
  if (!data) throw new GithubProblem("unreachable");
  return data;
}

/** The end of a GitHub Actions job's log. Undefined if GitHub does not give it. */
export async function readJobLog(host: Host, repository: string, job: number): Promise<string | undefined> {
  const path = `repos/${repository}/actions/jobs/${job}/logs`;
  // A new gh withholds a log with colours unless it has this flag, which an old one does not know.
  let ran = await callApi(host, [path, "--allow-escape-sequences"], LOG_CHARACTERS);
  if (ran.status !== 0 && ran.printed.includes("unknown flag")) ran = await callApi(host, [path], LOG_CHARACTERS);
  return ran.status === 0 ? ran.output : undefined;
}
