/** What a page or a command sends to import tasks, and what it gets back. */

import { z } from "zod";
import { line, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { projectReference } from "./fields.ts";
import { SOURCE_KINDS } from "./source.ts";
import { PRIORITIES, TASK_STATUSES } from "./vocabulary.ts";

export const webAddress = text(LIMITS.url).refine(
  (value) => /^https?:\/\/\S+$/.test(value) && URL.canParse(value),
  "must be an http or https address",
);

export const taskSource = z.object({
  kind: z.enum(SOURCE_KINDS),
  name: text(LIMITS.title),
  item: text(LIMITS.title).optional(),
  url: webAddress.optional(),
});

export const importRequest = z.object({
  project: projectReference,
  /** The file's name, or what else the text is. Its ending says how the text is read. */
  name: line(LIMITS.title),
  text: z.string(),
  dryRun: z.boolean().optional(),
  /** Also takes the items that are ticked or closed, as tasks that are done or canceled. */
  includeDone: z.boolean().optional(),
  /** A caller that has lost the answer sends the same one again, and gets that answer. */
  importId: z.uuid().optional(),
});
export type ImportRequest = z.output<typeof importRequest>;

export const importResult = z.object({
  project: z.string(),
  /** What undoes it. Null for a dry run, and if nothing was new. */
  importId: z.uuid().nullable(),
  /** In the text's order. */
  tasks: z.array(
    z.object({
      /** Null for a task that a dry run would make. */
      key: z.string().nullable(),
      isNew: z.boolean(),
      title: z.string(),
      status: z.enum(TASK_STATUSES),
      priority: z.enum(PRIORITIES),
      /** These three are as the text gives them, and only a dry run's first tasks have them. */
      description: z.string().optional(),
      doneWhen: z.array(z.string()).optional(),
      labels: z.array(z.string()).optional(),
    }),
  ),
  /** How many items were left out for being ticked or closed. */
  doneLeftOut: z.int(),
  /** Sentences about whatever else in the text was not taken. */
  notes: z.array(z.string()),
});
export type ImportResult = z.output<typeof importResult>;

export const undoRequest = z.object({ importId: z.uuid() });
/** `kept` are the keys of the tasks that someone has worked on since. */
export const undoResult = z.object({ deleted: z.int(), kept: z.array(z.string()) });
export type UndoResult = z.output<typeof undoResult>;
