/** What a project's address says: its view, its filters, and how much of each group is shown. */

import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { label } from "@handback/protocol/tasks/fields";
import { DOERS, PRIORITIES, TASK_STATUSES } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import type { PlanRequest } from "../../core/tasks/get-plan.ts";
import type { Query } from "../kit/query.ts";

/** A part that makes no sense is left out. */
function lenient<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

const choices = z.object({
  view: lenient(z.enum(["board", "dependencies"])),
  query: lenient(text(LIMITS.title).trim().min(1)),
  status: lenient(z.enum(TASK_STATUSES)),
  priority: lenient(z.enum(PRIORITIES)),
  agent: lenient(z.enum(DOERS)),
  assignee: lenient(z.uuid()),
  label: lenient(label),
  only: lenient(z.enum(["ready", "blocked"])),
});
const size = lenient(z.coerce.number().int().min(1).max(LIMITS.page));
const addedKeys = lenient(z.string().transform((keys) => keys.split(",").slice(-LIMITS.list)));
const rank = lenient(z.coerce.number().min(0));

export interface PlanAddress extends PlanRequest {
  view: z.output<typeof choices>["view"];
  /** The view and the filters, to build other addresses from. */
  chosen: Query;
  /** Those, and where the paging stands. */
  whole: Query;
}

export function readPlanAddress(parts: Record<string, unknown>): PlanAddress {
  // That view is of blocked tasks, whatever is asked.
  const chosen = choices.parse(parts.view === "dependencies" ? { ...parts, only: undefined } : parts);
  const { view, ...filter } = chosen;
  const sizes = Object.fromEntries(TASK_STATUSES.map((status) => [status, size.parse(parts[status])]));
  const after = filter.status && rank.parse(parts.after);
  const added = addedKeys.parse(parts.added);
  const paging = Object.entries({ ...sizes, after, added }).map(([name, value]) => [name, value?.toString()]);
  return { view, filter, sizes, after, added, chosen, whole: { ...chosen, ...Object.fromEntries(paging) } };
}
