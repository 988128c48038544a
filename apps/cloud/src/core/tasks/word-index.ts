/**
 * The index behind search: which tasks hold a word, and which words hold a piece of text.
 * Under row-level security Postgres uses no trigram or full-text index, but it does search these two tables by range.
 * The functions that cut text into words are in the migrations.
 */
import type { Project, Task } from "@handback/db/generated/client";
import { type Statement, sql } from "@handback/db/statement";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import type { Work } from "../context.ts";
import { findMoved } from "./former-keys.ts";

type Wording = Pick<Task, "title" | "description" | "doneWhen">;

/** Sorts after every other character. */
const LAST_CHARACTER = "\u{10FFFF}";
/** A query's longest words are the likeliest to be rare, and each costs a look-up. */
const WORDS_LOOKED_UP = 4;

/** `words` selects `workspace_id`, `project_id`, `word` and `number`. */
async function addWords({ db }: Work, words: Statement): Promise<void> {
  await db.execute`
    WITH added AS (
      INSERT INTO task_words (workspace_id, project_id, word, number) ${words}
      ON CONFLICT DO NOTHING RETURNING workspace_id, project_id, word
    )
    INSERT INTO word_endings (workspace_id, project_id, ending, word)
    SELECT workspace_id, project_id, endings_of(word), word FROM (SELECT DISTINCT * FROM added) words
    ON CONFLICT DO NOTHING`;
}

/** `words` selects the same columns. Each row is looked up by its key, whatever the statistics say. */
async function removeWords({ db }: Work, words: Statement): Promise<void> {
  const removed = await db.query<{ projectId: string; words: string[] }>`
    WITH removed AS (
      DELETE FROM task_words WHERE ctid = ANY(ARRAY(
        SELECT (SELECT ctid FROM task_words
          WHERE project_id = gone.project_id AND word = gone.word AND number = gone.number)
        FROM (${words}) gone))
      RETURNING project_id, word
    )
    SELECT project_id::text AS "projectId", array_agg(DISTINCT word) AS words FROM removed GROUP BY project_id`;
  for (const { projectId, words: gone } of removed) {
    await db.execute`
      DELETE FROM word_endings WHERE ctid = ANY(ARRAY(
        SELECT (SELECT ctid FROM word_endings
          WHERE project_id = ${projectId}::uuid AND ending = gone_ending AND word = gone)
        FROM unnest(${gone}::text[]) gone, endings_of(gone) gone_ending
        WHERE (SELECT number FROM task_words WHERE project_id = ${projectId}::uuid AND word = gone LIMIT 1) IS NULL))`;
  }
}

const WORDS_OF_TASKS = sql`SELECT workspace_id, project_id, word, number FROM tasks, words_of_task(tasks) word`;

function wordsOf(taskIds: readonly string[]): Statement {
  return sql`${WORDS_OF_TASKS} WHERE id = ANY(${taskIds}::uuid[])`;
}

/** Call it once tasks have been stored or have moved. Like every write to the index, it needs their project's lock. */
export function indexWords(tx: Work, taskIds: readonly string[]): Promise<void> {
  return addWords(tx, wordsOf(taskIds));
}

/** Call it before tasks are deleted or move. */
export function unindexWords(tx: Work, taskIds: readonly string[]): Promise<void> {
  return removeWords(tx, wordsOf(taskIds));
}

/** For a workspace whose tasks were all stored at once. */
export function indexAllWords(tx: Work): Promise<void> {
  return addWords(tx, WORDS_OF_TASKS);
}

/** The texts that `words_of_task` indexes apart from each other, less the comments. */
export function textsOf({ title, description, doneWhen }: Wording): string[] {
  return [`${title} ${description}`, doneWhen.join(" ")];
}

/** Call it with the task as it is now, once some of its texts have been replaced: those of `textsOf`, or a comment. */
export async function replaceWords(tx: Work, task: Task, before: string[], after: string[]): Promise<void> {
  const { id, workspaceId, projectId, number } = task;
  const wordsIn = (texts: string[]): Statement => sql`SELECT indexed_words(unnest(${texts}::text[]), '') AS word`;
  const rowsFor = (words: Statement): Statement => sql`
    SELECT ${workspaceId}::uuid AS workspace_id, ${projectId}::uuid AS project_id, word, ${number}::int AS number
    FROM (${words}) words`;
  // Cutting every comment into words would be slow, so only those in which a lost word occurs are.
  const gone = sql`
    WITH lost AS MATERIALIZED (${wordsIn(before)} EXCEPT ${wordsIn([...textsOf(task), ...after])})
    SELECT word FROM lost EXCEPT
    SELECT indexed_words(text, '') FROM comments
    WHERE task_id = ${id}::uuid AND lower(text) LIKE ANY(ARRAY(SELECT '%' || word || '%' FROM lost))`;
  if (before.length > 0) await removeWords(tx, rowsFor(gone));
  await addWords(tx, rowsFor(wordsIn(after)));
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
  /** Of the task that the query names by its key or number. */
  number: number | null;
  /** Only the tasks with these numbers can match. Null if any can. */
  candidates: number[] | null;
}

export type SearchIn = (project: Project) => TextSearch | undefined;

/** Whether a row of `tasks` has each pattern in its text or comments. A launched agent learns nothing of comments this way. */
export function holdsAll({ actor }: Work, patterns: string[] | null): Statement {
  const own = sql`concat_ws(' ', title, description, array_to_string(done_when, ' '))`;
  const comments = sql`(SELECT string_agg(text, ' ') FROM comments WHERE task_id = tasks.id)`;
  const searched = actor.kind === "launched" ? own : sql`concat_ws(' ', ${own}, ${comments})`;
  return sql`${searched} ILIKE ALL(${patterns}::text[])`;
}

/** A query matches a task by its key, former key or number, or when the task holds each of its terms, in any letter case. */
export async function prepareSearch(
  tx: Work,
  projects: readonly Project[],
  query: string | undefined,
  pageSize: number,
): Promise<SearchIn> {
  if (!query) return () => undefined;
  const patterns = query.split(/\s+/).map((term) => `%${term.replace(/[\\%_]/g, "\\$&")}%`);
  const found = await findCandidates(tx, projects, query.replace(/\s+/g, " "), pageSize);
  const [moved] = await findMoved(tx, [query]);
  return (project) => {
    const key = parseTaskKey(query) ?? parseTaskKey(`${project.key}-${query.replace(/^#/, "")}`);
    const named =
      moved?.projectId === project.id ? [moved.number] : key?.projectKey === project.key ? [key.number] : [];
    return { patterns, number: named[0] ?? null, candidates: found && [...named, ...(found.get(project.id) ?? [])] };
  };
}
