/** CSV as Linear, Jira and spreadsheets export it: a row is a task. */
import { LIMITS } from "@handback/protocol/limits";
import { webAddress } from "@handback/protocol/tasks/import";
import type { Priority, TaskStatus } from "@handback/protocol/tasks/vocabulary";
import { listSome } from "@handback/protocol/wording";
import { plainName, type Row, readTable } from "./csv-table.ts";
import { parseItems, takeCheckboxes } from "./done-when.ts";
import { checkAmount, type Item, noteOn, type Reading, unreadable } from "./item.ts";

function byWord<Value extends string>(words: Partial<Record<Value, string>>): (cell: string) => Value | undefined {
  const entries = Object.entries(words) as [Value, string][];
  const values = new Map(entries.flatMap(([value, all]) => all.split(", ").map((word) => [word, value] as const)));
  return (cell) => values.get(plainName(cell));
}

/** Work that is under way elsewhere has no session here, so it is still to do. */
const statusFor = byWord<TaskStatus>({
  backlog: "backlog, triage, icebox, later, someday, on hold",
  todo: "todo, to do, open, new, ready, reopened, not started, selected for development, in progress, doing, started, in review, review, blocked",
  done: "done, closed, complete, completed, resolved, fixed, finished, shipped, released",
  canceled: "canceled, cancelled, duplicate, wont do, wont fix, wontfix, rejected, declined, cannot reproduce",
});

/** A bare number is not here, since some trackers count up and others down. */
const priorityFor = byWord<Priority>({
  urgent: "urgent, highest, blocker, critical, p0",
  high: "high, major, p1",
  medium: "medium, normal, p2",
  low: "low, lowest, minor, trivial, p3, p4",
  none: "none, no priority",
});

/** A column such as Completed holds a yes, a tick or a date, which a spreadsheet may have made a count of days. */
const isSet = (cell: string): boolean =>
  /^(?:y|yes|true|x|1|\d{5}(?:[.,]\d+)?|100 ?%|done|[✓✔☑✅]\uFE0F?)$|\d[-/. ]\w+[-/., ]+\d/iu.test(cell);

/** Linear puts an apostrophe before text that a spreadsheet would take for a formula. */
const unescaped = (cell: string): string => cell.replace(/^'(?=[-+=@])/, "");

/** A team can name its statuses as it likes, so what the tracker says beside the name comes first. */
function statusOf(row: Row): TaskStatus | undefined {
  const [named, category, resolution] = (["status", "statusCategory", "resolution"] as const).map((column) =>
    statusFor(row.get(column)),
  );
  if (isSet(row.get("canceled")) || named === "canceled" || resolution === "canceled") return "canceled";
  if (isSet(row.get("completed")) || named === "done" || (category ?? resolution) === "done") return "done";
  return isSet(row.get("archived")) ? "canceled" : (named ?? category);
}

function toItem(row: Row, tracker: "jira" | "linear" | undefined): Item {
  const listed = parseItems(unescaped(row.get("doneWhen")));
  const { description, doneWhen } = takeCheckboxes(unescaped(row.get("description")), LIMITS.list - listed.length);
  const id = row.get("jiraKey") || row.get("id");
  // Any two spreadsheets both have a row 1, so only a tracker's key names an item for good.
  const key = tracker && /^[a-z]\w{0,30}-\d{1,9}$/i.test(id) ? id.toUpperCase() : undefined;
  return {
    place: `Row ${row.number}`,
    title: unescaped(row.get("title")),
    description,
    doneWhen: [...listed, ...doneWhen],
    status: statusOf(row) ?? "todo",
    priority: priorityFor(row.get("priority")) ?? "none",
    labels: row.all("labels").flatMap((cell) => cell.split(/[,;\n]/)),
    source: { item: key, url: webAddress.safeParse(row.get("url")).data },
    identity: key && `${tracker} ${key}`,
    group: id,
  };
}

export function readCsv(text: string): Reading {
  const { rows: all, has, unread } = readTable(text);
  const untitled = all.filter((row) => !row.get("title"));
  const described = untitled.find((row) => row.get("description") || row.get("doneWhen"));
  if (described) throw unreadable(`Row ${described.number} has no title. Give it one, or remove the row.`);
  const rows = all.filter((row) => row.get("title"));
  checkAmount(rows.length);
  const tracker = has("jiraKey") ? "jira" : has("linearTeam") ? "linear" : undefined;
  const statuses = rows.flatMap((row) => (statusOf(row) ? [] : row.all("status")));
  const priorities = rows.flatMap((row) => row.all("priority")).filter((cell) => !priorityFor(cell));
  const skipped = listSome(untitled.map(({ number }) => `row ${number}`));
  return {
    items: rows.map((row) => toItem(row, tracker)),
    notes: [
      ...(skipped ? [`Left out, since it has no title: ${skipped}.`] : []),
      ...noteOn("Taken as To do, since the status is not known", statuses),
      ...noteOn("Given no priority, since it is not Urgent, High, Medium or Low", priorities),
      ...noteOn("Columns that are not read", unread),
    ],
  };
}
