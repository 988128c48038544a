/** Reading a log a page at a time, newest first. */

import { z } from "zod";
import { serialId } from "./ids.ts";

const PAGE_SIZE = 100;

export const logPosition = z.object({
  /** The id of the last event on the page before. */
  before: serialId.optional(),
});
export type LogPosition = z.output<typeof logPosition>;

export interface LogPage<Event> {
  events: Event[];
  hasMore: boolean;
}

interface PageQuery {
  where: { id?: { lt: bigint } };
  orderBy: { id: "desc" };
  take: number;
}

export async function readLogPage<Event>(
  { before }: LogPosition,
  read: (query: PageQuery) => Promise<Event[]>,
): Promise<LogPage<Event>> {
  const where = before ? { id: { lt: BigInt(before) } } : {};
  const events = await read({ where, orderBy: { id: "desc" }, take: PAGE_SIZE + 1 });
  return { events: events.slice(0, PAGE_SIZE), hasMore: events.length > PAGE_SIZE };
}
