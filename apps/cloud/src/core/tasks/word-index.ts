/**
 * The index behind search: which tasks hold a word, and which words hold a piece of text.
 * Under row-level security Postgres uses no trigram or full-text index, but it does search these two tables by range.
 * The functions that cut text into words are in the migration that made them.
 */
import type { Project, Task } from "@handback/db/generated/client";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import type { Work } from "../context.ts";

type Wording = Pick<Task, "title" | "description">;

/** Sorts after every other character. */
const LAST_CHARACTER = "\u{10FFFF}";
/** A query's longest words are the likeliest to be rare, and each costs a look-up. */
const WORDS_LOOKED_UP = 4;

async function forgetWords(tx: Work, task: Task, before: Wording): Promise<void> {
  const { projectId, number } = task;
  const forgotten = await tx.db.query<{ word: string }>`
    DELETE FROM task_words
    WHERE project_id = ${projectId}::uuid AND number = ${number} AND word = ANY(ARRAY(
      SELECT indexed_words(${before.title}, ${before.description})
      EXCEPT SELECT indexed_words(${task.title}, ${task.description})))
    RETURNING word`;
  await tx.db.execute`
    DELETE FROM word_endings
    USING unnest(${forgotten.map(({ word }) => word)}::text[]) gone, endings_of(gone) gone_ending
    WHERE project_id = ${projectId}::uuid AND ending = gone_ending AND word = gone
      AND (SELECT number FROM task_words WHERE project_id = ${projectId}::uuid AND word = gone LIMIT 1) IS NULL`;
}

/** Call it whenever a task's title or description was written, with the project's lock held. */
export async function indexWords(tx: Work, task: Task, before?: Wording): Promise<void> {
  const { workspaceId, projectId, number } = task;
  if (before) await forgetWords(tx, task, before);
  await tx.db.execute`
    WITH added AS (
      INSERT INTO task_words (workspace_id, project_id, word, number)
      SELECT ${workspaceId}::uuid, ${projectId}::uuid, indexed_words(${task.title}, ${task.description}), ${number}::int
      ON CONFLICT DO NOTHING RETURNING word
    )
    INSERT INTO word_endings (workspace_id, project_id, ending, word)
    SELECT ${workspaceId}::uuid, ${projectId}::uuid, endings_of(word), word FROM added
    ON CONFLICT DO NOTHING`;
}

/** For a workspace whose tasks were all stored at once, and that has no index yet. */
export async function indexAllWords({ db }: Work): Promise<void> {
  await db.execute`
    INSERT INTO task_words (workspace_id, project_id, word, number)
    SELECT workspace_id, project_id, word, number FROM tasks, indexed_words(title, description) word`;
  await db.execute`
    INSERT INTO word_endings (workspace_id, project_id, ending, word)
    SELECT workspace_id, project_id, ending, word
    FROM (SELECT DISTINCT workspace_id, project_id, word FROM task_words) words, endings_of(word) ending`;
}

/**
 * By project, the numbers of the few tasks that may hold all of a query's words.
 * Null when every word is so common that reading tasks in order fills a page sooner.
 */
export async function findCandidates(
  tx: Work,
  projects: readonly Project[],
  query: string,
  pageSize: number,
): Promise<Map<string, number[]> | null> {
  const taskCount = projects.reduce((sum, project) => sum + project.lastNumber, 0);
  // With this many matches, reading them all costs as much as reading in order until a page is full.
  const tooMany = Math.ceil(Math.sqrt(taskCount * pageSize));
  const projectIds = projects.map(({ id }) => id);
  const rows = await tx.db.query<{ projectId: string; numbers: number[] }>`
    WITH sought AS (
      SELECT ending_key(word) AS key FROM words_in(${query}) word ORDER BY length(word) DESC LIMIT ${WORDS_LOOKED_UP}
    ), rarest AS (
      SELECT found.* FROM sought, LATERAL (
        SELECT count(*) AS amount, array_agg(project) AS projects, array_agg(number) AS numbers FROM (
          SELECT project, number
          FROM unnest(${projectIds}::uuid[]) project,
            LATERAL (
              SELECT '' AS word
              UNION ALL
              (SELECT word FROM word_endings
               WHERE project_id = project AND ending >= key AND ending <= key || repeat(${LAST_CHARACTER}, 2)
               ORDER BY ending LIMIT ${tooMany})
            ) holding,
            LATERAL (
              SELECT number FROM task_words WHERE project_id = project AND word = holding.word
              ORDER BY number LIMIT ${tooMany}
            ) tasks
          LIMIT ${tooMany}
        ) bounded
      ) found
      WHERE amount < ${tooMany} ORDER BY amount LIMIT 1
    )
    SELECT project::text AS "projectId", array_agg(number) AS numbers
    FROM rarest LEFT JOIN LATERAL unnest(projects, numbers) candidate(project, number) ON true
    GROUP BY project`;
  // A word that no task holds gives one row, with no project.
  if (rows.length === 0) return null;
  return new Map(rows.flatMap(({ projectId, numbers }) => (projectId ? [[projectId, numbers] as const] : [])));
}

/** A query as it applies to one project. */
export interface TextSearch {
  /** For ILIKE. */
  patterns: string[];
  /** Of the task that the query names by its key. */
  number: number | null;
  /** Only the tasks with these numbers can match. Null if any can. */
  candidates: number[] | null;
}

export type SearchIn = (project: Project) => TextSearch | undefined;

/** A query matches a task by its key, or when each term is somewhere in its title or description, in any letter case. */
export async function prepareSearch(
  tx: Work,
  projects: readonly Project[],
  query: string | undefined,
  pageSize: number,
): Promise<SearchIn> {
  if (!query) return () => undefined;
  const patterns = query.split(/\s+/).map((term) => `%${term.replace(/[\\%_]/g, "\\$&")}%`);
  const key = parseTaskKey(query);
  const found = await findCandidates(tx, projects, query.replace(/\s+/g, " "), pageSize);
  return (project) => {
    const named = key?.projectKey === project.key ? [key.number] : [];
    return { patterns, number: named[0] ?? null, candidates: found && [...named, ...(found.get(project.id) ?? [])] };
  };
}
