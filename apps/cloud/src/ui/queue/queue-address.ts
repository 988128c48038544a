/** The part of a page's address that opens the Queue dialog. It opens over a project, a task or the queue. */
import { type Query, withQuery } from "../kit/query.ts";

export interface QueueQuery extends Query {
  /** Tasks' keys, with commas between them. */
  add?: string | undefined;
  /** A project's key, for all of its tasks that are ready. */
  ready?: string | undefined;
  /** Set to add what those tasks wait for. */
  prerequisites?: string | undefined;
  /** A computer's id. */
  on?: string | undefined;
  /** How many tasks an agent proposes to run at once. */
  at_once?: string | undefined;
}

export const NO_DIALOG: QueueQuery = {
  add: undefined,
  ready: undefined,
  prerequisites: undefined,
  on: undefined,
  at_once: undefined,
};

/** The browser's present address with these parts changed. */
export function addressWith(changes: QueueQuery): string {
  return withQuery(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
}
