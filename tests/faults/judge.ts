// Holds what the server stores against what the hosted agent and the stand-ins were told.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Ledger } from "../../apps/relay/src/policy/ledger.ts";
import { type Cluster, comesTrue } from "./cluster.ts";
import type { Workload } from "./workload.ts";

function tally(values: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

const repeated = (values: string[]) => [...tally(values)].filter(([, count]) => count > 1).map(([value]) => value);

async function findStuck({ postgres, computers }: Cluster): Promise<string[]> {
  const rows = await postgres.sql(`
    SELECT 'command ' || summary || ' is ' || state AS what FROM commands WHERE state IN ('pending', 'waiting')
    UNION ALL SELECT 'session ' || short_id || ' is ' || state FROM sessions
      WHERE computer_id IS NOT NULL AND (live OR state IN ('starting', 'running'))
    UNION ALL SELECT 'queue entry ' || entry::text FROM queues, jsonb_array_elements(state->'entries') entry
      WHERE entry->>'state' <> 'unchecked'`);
  const folders = computers.flatMap(({ paths }) => [paths.outbox, paths.rejected]).filter(existsSync);
  const files = folders
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((file) => file.endsWith(".json"));
  return [...rows.map(({ what }) => what), ...files];
}

function findUnfinishedJobs({ computers }: Cluster): string[] {
  const entries = computers.flatMap(({ paths }) => new Ledger(paths, console.error).sweep(0));
  return entries.filter((entry) => !("outcome" in entry)).map(({ id }) => `job ${id} has no outcome`);
}

/** Waits for the work to come to rest. Every list of `faults` is empty if the product kept its word. */
export async function judge(cluster: Cluster, workload: Workload) {
  // The reading that ends the wait is the one to keep: a relay at rest still sends an entry now and then.
  let stuck: string[];
  await comesTrue(async () => {
    stuck = [...(await findStuck(cluster)), ...findUnfinishedJobs(cluster)];
    return stuck.length === 0;
  });
  const { sql } = cluster.postgres;
  const { tasks } = workload;
  const notes = cluster.notes().filter(({ task }) => workload.has(task));
  const noted = (what: string) => notes.filter((note) => note.what === what);
  const starts = noted("started");
  const startsOf = tally(starts.map(({ task }) => task));
  const progress = noted("progress").map(({ details }) => details[0]);

  const rows = await sql("SELECT 'DEV-' || number AS key, title, status FROM tasks");
  const stored = new Map(rows.map((row) => [row.key, row]));
  const events = (await sql("SELECT text FROM session_events WHERE type = 'progress'")).map(({ text }) => text);
  const reports = tally((await sql("SELECT summary FROM reports")).map(({ summary }) => summary));
  const reasons = await sql("SELECT summary, reason FROM commands WHERE state <> 'done'");
  const early = await sql(`
    SELECT 'DEV-' || task.number AS key FROM dependencies
    JOIN tasks task ON task.id = dependencies.task_id JOIN sessions session ON session.task_id = task.id
    WHERE NOT EXISTS (
      SELECT FROM reports JOIN sessions earlier ON earlier.id = reports.session_id
      WHERE earlier.task_id = prerequisite_id AND reports.created_at <= session.created_at
    )`);
  const whyNot = (key: string) => reasons.find(({ summary }) => summary.split(/[ :,]/).includes(key))?.reason;

  return {
    counts: {
      tasks: tasks.length,
      "of them queued": tasks.filter(({ isQueued }) => isQueued).length,
      "acknowledged writes": 2 * tasks.length + progress.length + noted("finished").length,
      "sessions started": starts.length,
      "reports stored": starts.reduce((sum, { session }) => sum + (reports.get(session) ?? 0), 0),
      "calls that agents made again": noted("failed").length,
    },
    faults: {
      "acknowledged writes lost": [
        ...tasks.filter(({ key, title }) => stored.get(key)?.title !== title).map(({ key }) => `task ${key}`),
        ...tasks
          .filter(({ key }) => !startsOf.has(key))
          .map(({ key, lastAnswer }) => `start of ${key}: ${whyNot(key) ?? lastAnswer}`),
        ...progress.filter((text) => !events.includes(text)).map((text) => `progress ${text}`),
      ],
      "writes doubled": repeated([...rows.map(({ title }) => title), ...events]),
      "sessions started twice": [
        ...repeated(starts.map(({ session }) => session)),
        ...tasks.filter(({ key, startsInDoubt }) => startsOf.get(key) > 1 + startsInDoubt).map(({ key }) => key),
      ],
      "started before a prerequisite": early.map(({ key }) => key),
      "reports missing or doubled": starts
        .filter(({ session }) => reports.get(session) !== 1)
        .map(({ task, session }) => `${task} ${session}`),
      stuck: [
        ...stuck,
        ...tasks
          .filter(({ key }) => stored.get(key)?.status !== "in_review")
          .map(({ key }) => `${key} is not in review`),
      ],
      "processes that crashed": cluster.crashes,
    },
  };
}

/** All of a verdict's faults, as lines. */
export function faultsOf({ faults }: Pick<Awaited<ReturnType<typeof judge>>, "faults">): string[] {
  return Object.entries(faults).flatMap(([kind, found]) => found.map((each) => `${kind}: ${each}`));
}
