import { z } from "zod";

export const id = z.uuid();

/** What a page sends with a creation, so that it can repeat it. */
export const requestId = id.optional();

/** Postgres fails a query that compares a UUID column with anything else, so ids from addresses are checked first. */
export function isId(value: string): boolean {
  return id.safeParse(value).success;
}

/** Of a row that a sequence numbers. */
export const serialId = z.string().regex(/^\d{1,18}$/);
