/** What `gh issue list --json …` prints, with whichever fields were asked for. */
import { LIMITS } from "@handback/protocol/limits";
import { webAddress } from "@handback/protocol/tasks/import";
import { issueAt } from "@handback/protocol/tasks/source";
import { excerpt } from "@handback/protocol/wording";
import { z } from "zod";
import { takeCheckboxes } from "./done-when.ts";
import { checkAmount, type Item, noteOn, type Reading, unreadable } from "./item.ts";

const MEND = "Make the file with: gh issue list --json number,title,body,url,labels,state";

const optionalText = z.string().nullish();
const issueFields = z.object({
  title: z.string().trim().min(1),
  number: z.union([z.number(), z.string()]).nullish(),
  body: optionalText,
  url: optionalText,
  /** `gh api` gives the page's address here, and the API's as `url`. */
  html_url: optionalText,
  state: optionalText,
  stateReason: optionalText,
  closed: z.boolean().nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
});
type Issue = z.output<typeof issueFields>;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw unreadable(`This is not valid JSON (${excerpt((error as Error).message, LIMITS.name)}). ${MEND}`);
  }
}

function parseIssue(given: unknown, index: number): Issue {
  const fields = Object.entries(given ?? {}).map(([name, value]) => [
    Object.keys(issueFields.shape).find((known) => known.toLowerCase() === name.trim().toLowerCase()) ?? "",
    value,
  ]);
  const { data, error } = issueFields.safeParse(Object.fromEntries(fields));
  if (data) return data;
  const field = String(error.issues[0]?.path[0]);
  const problem = field === "title" ? "has no title" : `has a "${field}" that is not as GitHub gives it`;
  throw unreadable(`Entry ${index + 1} ${problem}. ${MEND}`);
}

const addressOf = (issue: Issue): string => (issue.html_url ?? issue.url ?? "").trim();

function statusOf({ state, stateReason, closed }: Issue): Item["status"] {
  if (!closed && !/^(closed|merged)$/i.test(state?.trim() ?? "")) return "todo";
  return /^(not_planned|duplicate)$/i.test(stateReason ?? "") ? "canceled" : "done";
}

function toItem(issue: Issue, index: number): Item {
  const url = webAddress.safeParse(addressOf(issue)).data;
  const item = url && issueAt(url);
  return {
    place: `Entry ${index + 1}`,
    title: issue.title,
    ...takeCheckboxes(issue.body ?? "", LIMITS.list),
    status: statusOf(issue),
    priority: "none",
    labels: issue.labels ?? [],
    // Anyone can write such a file, so only an address on GitHub is said to be from there.
    source: { url, item, ...(item && url.startsWith("https://github.com/") && { name: "GitHub" }) },
    identity: item && url.toLowerCase(),
    group: String(issue.number),
  };
}

export function readGithub(text: string): Reading {
  // `gh issue view` prints one issue, and `gh api --slurp` a list of pages.
  const given = [parseJson(text)].flat(2);
  checkAmount(given.length);
  const issues = given.map(parseIssue);
  const items = issues.map(toItem);
  const unlinked = issues.filter((_, index) => !items[index]?.source.url).map(addressOf);
  return {
    items,
    notes: [
      ...noteOn("Not linked, since it is no http or https address", unlinked.filter(Boolean)),
      ...(unlinked.includes("") ? [`Without its url, a task does not link to its issue or close it. ${MEND}`] : []),
    ],
  };
}
