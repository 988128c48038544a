/** Reads how many pull requests of one host stand, in one query for each batch. */
import { parsePullRequestUrl } from "@handback/protocol/pull-requests/address";
import { objectId } from "@handback/protocol/review/changes";
import { z } from "zod";
import { GithubProblem, type Host, queryGithub } from "./github.ts";

/** Few enough for GitHub to answer within its 10 seconds. */
const BATCH = 25;
/** Of 100 each. */
export const MOST_PAGES = 10;

/** GitHub gives null for a node that the account may not see. */
export function page<Node>(node: z.ZodType<Node>) {
  return z.object({
    nodes: z.array(node.nullable()).transform((nodes) => nodes.filter((each) => each !== null)),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }).optional(),
  });
}

const named = z.object({ name: z.string() });
const context = z.object({
  id: z.string(),
  name: z.string(),
  /** A check run has none until it has completed. */
  result: z.string().nullish(),
  state: z.string().optional(),
  link: z.string().nullish(),
  databaseId: z.number().nullish(),
  checkSuite: z.object({ workflowRun: z.object({ event: z.string(), workflow: named }).nullable() }).optional(),
});
type Context = z.output<typeof context>;

const commit = z.object({ oid: objectId });
const rollup = z.object({ contexts: page(context) }).nullable();
const pullRequest = z.object({
  state: z.enum(["OPEN", "MERGED", "CLOSED"]),
  isDraft: z.boolean(),
  headRefOid: objectId,
  baseRefName: z.string(),
  mergeable: z.string(),
  mergeCommit: commit.nullable(),
  mergedBy: z.object({ __typename: z.string() }).nullable(),
  latestOpinionatedReviews: page(z.object({ id: z.string(), state: z.string(), commit: commit.nullable() })),
  reviewThreads: page(z.object({ id: z.string(), isResolved: z.boolean() })),
  commits: page(z.object({ commit: commit.extend({ statusCheckRollup: rollup }) })),
});
const repository = z.object({ pullRequest: pullRequest.nullable() }).nullable();

export interface Check {
  /** Another run of the same check has another. */
  id: string;
  name: string;
  outcome: "passed" | "failed" | "pending" | "skipped";
  link: string | undefined;
  /** For one of GitHub Actions, which has a log. */
  job: number | undefined;
}

/** `checks` are null if GitHub listed those of another commit than the head. */
export type Sighting = Omit<z.output<typeof pullRequest>, "commits"> & { checks: Check[] | null };

const OUTCOMES: Record<string, Check["outcome"]> = {
  SUCCESS: "passed",
  SKIPPED: "skipped",
  NEUTRAL: "skipped",
  ERROR: "failed",
  FAILURE: "failed",
  STARTUP_FAILURE: "failed",
  CANCELLED: "failed",
  TIMED_OUT: "failed",
  ACTION_REQUIRED: "failed",
};

function selection(index: number): string {
  return `p${index}: repository(owner: $owner${index}, name: $name${index}) { pullRequest(number: $number${index}) {
    state isDraft headRefOid baseRefName mergeable mergeCommit { oid } mergedBy { __typename }
    latestOpinionatedReviews(first: 100) { nodes { id state commit { oid } } }
    reviewThreads(last: 100) { nodes { id isResolved } }
    commits(last: 1) { nodes { commit { oid statusCheckRollup { contexts(first: 100, after: $after${index}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        ... on StatusContext { id name: context state link: targetUrl }
        ... on CheckRun {
          id name result: conclusion link: detailsUrl databaseId checkSuite { workflowRun { event workflow { name } } }
        }
      }
    } } } } }
  } }`;
}

/** A check that was run again is listed once for each run, and only the latest counts. */
function checksOf(contexts: Context[]): Check[] {
  const latest = new Map<string, Check>();
  for (const each of contexts.toSorted((one, other) => (one.databaseId ?? 0) - (other.databaseId ?? 0))) {
    const run = each.checkSuite?.workflowRun;
    const name = run ? `${run.workflow.name} / ${each.name}` : each.name;
    latest.set(`${name} ${run?.event}`, {
      id: each.id,
      name,
      outcome: OUTCOMES[each.result ?? each.state ?? ""] ?? "pending",
      link: each.link ?? undefined,
      job: (run && each.databaseId) ?? undefined,
    });
  }
  return [...latest.values()];
}

interface Wanted {
  url: string;
  after: string | null;
  /** The commit that the pages so far were of, and their checks. */
  head?: string;
  contexts: Context[];
}

function askFor(host: Host, batch: Wanted[]): Promise<Record<string, unknown>> {
  const declared = batch.map(
    (_, at) => `$owner${at}: String!, $name${at}: String!, $number${at}: Int!, $after${at}: String`,
  );
  const variables = batch.flatMap(({ url, after }, at) => {
    const { owner, name, number } = parsePullRequestUrl(url);
    return Object.entries({ owner, name, number, after }).map(([key, value]) => [`${key}${at}`, value]);
  });
  const query = `query FollowedPullRequests(${declared.join(", ")}) { ${batch.map((_, at) => selection(at)).join("\n")} }`;
  return queryGithub(host, query, Object.fromEntries(variables));
}

/** Leaves out those that GitHub does not show. */
export async function readPullRequests(host: Host, urls: string[]): Promise<Map<string, Sighting>> {
  const sightings = new Map<string, Sighting>();
  const waiting = [...new Set(urls)].map((url): Wanted => ({ url, after: null, contexts: [] }));
  while (waiting.length > 0) {
    const batch = waiting.splice(0, BATCH);
    const data = await askFor(host, batch);
    for (const [index, wanted] of batch.entries()) {
      const parsed = repository.safeParse(data[`p${index}`]);
      if (!parsed.success) throw new GithubProblem("unreachable");
      if (!parsed.data?.pullRequest) continue;
      const { commits, ...rest } = parsed.data.pullRequest;
      const last = commits.nodes[0]?.commit;
      const { nodes = [], pageInfo } = last?.statusCheckRollup?.contexts ?? {};
      const contexts = [...wanted.contexts, ...nodes];
      const isOfHead = last?.oid === rest.headRefOid && (wanted.head ?? last.oid) === last.oid;
      const isWhole = isOfHead && !pageInfo?.hasNextPage;
      sightings.set(wanted.url, { ...rest, checks: isWhole ? checksOf(contexts) : null });
      if (isOfHead && pageInfo?.hasNextPage && nodes.length > 0 && contexts.length < 100 * MOST_PAGES) {
        waiting.push({ url: wanted.url, after: pageInfo.endCursor, head: last.oid, contexts });
      }
    }
  }
  return sightings;
}
