/**
 * Moves a task in its roadmap. The caller holds the project's lock.
 * A new task's rank is its number, so every rank stays between 0 and the next number.
 */
import { Refusal } from "@handback/protocol/refusal";
import type { Work } from "../context.ts";
import type { KeyedTask } from "./find-task.ts";

/** A gap under this is not halved again. It is far above what a rank's digits tell apart. */
const SMALLEST_GAP = 2 ** -20;
/** Spreading leaves at least this between tasks, which is room for ten more moves into one gap. */
const SPREAD_GAP = 2 ** -10;
/** Each try to find room takes in this many times as many neighbours. */
const WIDENING = 4;

type Ranked = { id: string; rank: number };
/** The ranks of the tasks on each side of a gap. */
type Gap = { below: { lte: number } | { lt: number }; above: { gte: number } | { gt: number } };

function neighbours(tx: Work, task: KeyedTask, gap: Gap, side: keyof Gap, take: number): Promise<Ranked[]> {
  return tx.db.task.findMany({
    where: { projectId: task.projectId, id: { not: task.id }, rank: gap[side] },
    select: { id: true, rank: true },
    orderBy: { rank: side === "below" ? "desc" : "asc" },
    take,
  });
}

/** Usually writes one row. Where the gap has run out, it spreads out as few neighbours as make room. */
async function moveInto(tx: Work, task: KeyedTask, gap: Gap, reach = 0): Promise<void> {
  const below = await neighbours(tx, task, gap, "below", reach + 1);
  const above = await neighbours(tx, task, gap, "above", reach + 1);
  const low = below[reach]?.rank ?? 0;
  const high = above[reach]?.rank ?? task.project.lastNumber + 1;
  const ids = [...below.slice(0, reach).reverse(), task, ...above.slice(0, reach)].map(({ id }) => id);
  const step = (high - low) / (ids.length + 1);
  if (step < (reach === 0 ? SMALLEST_GAP : SPREAD_GAP)) return moveInto(tx, task, gap, (reach || 1) * WIDENING);
  await tx.db.execute`
    UPDATE tasks SET rank = ${low}::float8 + ${step}::float8 * place
    FROM unnest(${ids}::uuid[]) WITH ORDINALITY moved(id, place) WHERE tasks.id = moved.id`;
}

function gapAfter(rank: number): Gap {
  return { below: { lte: rank }, above: { gt: rank } };
}

export async function moveTaskBeside(
  tx: Work,
  task: KeyedTask,
  other: KeyedTask,
  side: "before" | "after",
): Promise<void> {
  if (other.projectId !== task.projectId) throw new Refusal("invalid_input", `${other.key} is in another project.`);
  const { rank } = other;
  await moveInto(tx, task, side === "after" ? gapAfter(rank) : { below: { lt: rank }, above: { gte: rank } });
}

/** 1 is first, and any position past the end is last. */
export async function moveTask(tx: Work, task: KeyedTask, position: number): Promise<void> {
  const end = task.project.lastNumber + 1;
  if (position === 1) return moveInto(tx, task, gapAfter(0));
  const ahead = await tx.db.task.findFirst({
    where: { projectId: task.projectId, id: { not: task.id } },
    select: { rank: true },
    orderBy: { rank: "asc" },
    skip: Math.min(position - 2, end),
  });
  await moveInto(tx, task, gapAfter(ahead?.rank ?? end));
}
