/** The keys that tasks had before they moved to another project. A task's present key always comes first. */
import type { Prisma } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey, taskKey } from "@handback/protocol/tasks/keys";
import type { Work } from "../context.ts";

export interface MovedTask {
  id: string;
  projectId: string;
  number: number;
}

/** The tasks that once had these keys, as someone typed them. */
export async function findMoved({ db }: Work, typed: readonly string[]): Promise<MovedTask[]> {
  const keys = typed.map(parseTaskKey).flatMap((key) => (key ? taskKey(key.projectKey, key.number) : []));
  if (keys.length === 0) return [];
  const select = { task: { select: { id: true, projectId: true, number: true } } } as const;
  return (await db.formerKey.findMany({ where: { key: { in: keys } }, select })).map(({ task }) => task);
}

export function isKeyOf(typed: string, { key }: { key: string }): boolean {
  const parsed = parseTaskKey(typed);
  return parsed !== null && taskKey(parsed.projectKey, parsed.number) === key;
}

/** A computer starts only the key that it was asked for, since the key decides in which repository the agent works. */
export function checkPresentKey(typed: string, task: { key: string }): void {
  if (isKeyOf(typed, task)) return;
  const moved = `${typed.trim().toUpperCase()} has moved to another project, and is now ${task.key}.`;
  throw new Refusal("conflict", `${moved} Use that key to start it in that project's folder.`);
}

const keysOf = (projectKey: string): Prisma.FormerKeyWhereInput => ({ key: { startsWith: `${projectKey}-` } });

export async function hasKeysOf({ db }: Work, projectKey: string): Promise<boolean> {
  return (await db.formerKey.findFirst({ where: keysOf(projectKey) })) !== null;
}

/** For a new project that takes the key of a deleted one: its tasks' keys must mean nothing else. */
export async function forgetKeysOf({ db }: Work, projectKey: string): Promise<void> {
  await db.formerKey.deleteMany({ where: keysOf(projectKey) });
}
