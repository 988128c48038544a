/** The rules that hold between an imported workspace's rows, beyond what its keys enforce. */
import { type Statement, sql } from "@handback/db/statement";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { Work } from "../context.ts";

/** What is wrong, and the rows that show it. */
const FAULTS: Record<string, Statement> = {
  "A task's number is past its project's counter.": sql`tasks t JOIN projects p ON p.id = t.project_id
    WHERE t.number > p.last_number`,
  "A task waits for one in another project.": sql`dependencies JOIN tasks t ON t.id = task_id
    JOIN tasks p ON p.id = prerequisite_id WHERE t.project_id <> p.project_id`,
  "A task's current session is not its own.": sql`tasks t LEFT JOIN sessions s ON s.id = t.current_session_id
    WHERE t.current_session_id IS NOT NULL AND s.task_id IS DISTINCT FROM t.id`,
  "A task has half of a reply.": sql`tasks WHERE (reply_kind IS NULL) <> (reply_text IS NULL)`,
  "A session is not in its task's project.": sql`sessions s JOIN tasks t ON t.id = s.task_id
    WHERE s.project_id <> t.project_id`,
  "A reviewer has a task, or judges no session of its project.": sql`sessions s
    LEFT JOIN sessions a ON a.id = s.reviewed_session_id WHERE (s.reviewed_session_id IS NOT NULL OR s.opinion IS NOT NULL)
    AND (s.task_id IS NOT NULL OR a.task_id IS NULL OR a.project_id <> s.project_id)`,
  "A report is not on its session's task.": sql`reports r JOIN sessions s ON s.id = r.session_id
    WHERE r.task_id IS DISTINCT FROM s.task_id`,
  "An image is not in its report's session.": sql`images i JOIN reports r ON r.id = i.report_id
    WHERE i.session_id IS DISTINCT FROM r.session_id`,
  "A file is neither a session's image nor a task's attachment.": sql`images
    WHERE (session_id IS NULL) = (task_id IS NULL) OR (task_id IS NULL) <> (name IS NULL)`,
  "A task waits for too many others.": sql`dependencies GROUP BY task_id
    HAVING count(*) > ${LIMITS.list}`,
  "A task has too many comments.": sql`comments GROUP BY task_id HAVING count(*) > ${LIMITS.commentsPerTask}`,
  "A session has too many images.": sql`images WHERE session_id IS NOT NULL GROUP BY session_id
    HAVING count(*) > ${LIMITS.imagesPerSession}`,
  "A session has too many questions.": sql`questions GROUP BY session_id
    HAVING count(*) > ${LIMITS.questionsPerSession}`,
};

export function badArchive(problem: string): Refusal {
  return new Refusal("invalid_input", `That file cannot be imported. ${problem}`);
}

/** Takes away tasks that nothing left waits for. Those of a cycle never get their turn. */
function hasCycle(waitsFor: Map<string, string[]>): boolean {
  const waiters = new Map<string, number>();
  for (const prerequisites of waitsFor.values())
    for (const id of prerequisites) waiters.set(id, (waiters.get(id) ?? 0) + 1);
  const free = [...waitsFor.keys()].filter((id) => !waiters.has(id));
  for (const taken of free) {
    for (const id of waitsFor.get(taken) ?? []) {
      const left = (waiters.get(id) ?? 0) - 1;
      waiters.set(id, left);
      if (left === 0) free.push(id);
    }
  }
  return [...waiters.values()].some((left) => left > 0);
}

export async function checkImport({ db }: Work): Promise<void> {
  // The statistics know nothing of these rows. Taking them for few, a join would read one table for each row of another.
  await db.execute`SET LOCAL enable_nestloop = off`;
  for (const [problem, rows] of Object.entries(FAULTS)) {
    if ((await db.query`SELECT 1 AS found FROM ${rows} LIMIT 1`).length > 0) throw badArchive(problem);
  }
  const rows = await db.query<{ id: string; prerequisites: string[] }>`
    SELECT task_id::text AS id, array_agg(prerequisite_id::text) AS prerequisites FROM dependencies GROUP BY task_id`;
  if (hasCycle(new Map(rows.map(({ id, prerequisites }) => [id, prerequisites])))) {
    throw badArchive("Its tasks wait for each other in a cycle.");
  }
}
