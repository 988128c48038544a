/** Reads the comments that go to an agent with a task. */

import { type Statement, sql } from "@handback/db/statement";
import { LIMITS } from "@handback/protocol/limits";
import type { Brief } from "@handback/protocol/tasks/brief";
import { type Discussion, discussionOf } from "@handback/protocol/tasks/discussion";
import type { Work } from "../context.ts";
import { briefOf, type KeyedTask } from "../tasks/find-task.ts";

/** For `discussionOf`, which learns from one more than it takes that there are earlier ones. */
export function latestComments(taskId: Statement): Statement {
  return sql`latest_comments(${taskId}, ${LIMITS.briefComments + 1}::int)`;
}

export type Discussed<Task> = Task & { discussion: Discussion | undefined };

/** The same tasks, each with its discussion, for a launch that is still to be shown and approved. */
export async function withDiscussions<Task extends { id: string }>(
  { db }: Work,
  tasks: readonly Task[],
): Promise<Discussed<Task>[]> {
  const rows = await db.query<{ comments: Discussion["comments"] }>`
    SELECT ${latestComments(sql`id`)} AS comments
    FROM unnest(${tasks.map(({ id }) => id)}::uuid[]) WITH ORDINALITY task(id, place) ORDER BY place`;
  return tasks.map((task, index) => ({ ...task, discussion: discussionOf(rows[index]?.comments ?? []) }));
}

export async function briefWithComments(tx: Work, task: KeyedTask): Promise<Brief> {
  const [discussed = task] = await withDiscussions(tx, [task]);
  return briefOf(discussed);
}
