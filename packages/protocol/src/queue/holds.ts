/** What the server may say about an entry. It can keep one from starting, and nothing that it says starts one. */
import { z } from "zod";
import { list, text } from "../input.ts";
import { LIMITS } from "../limits.ts";
import { DROP_CAUSES } from "./vocabulary.ts";

/**
 * The server's own digest of what a start order was made from, such as the text, the prerequisites, and which of those
 * have run on another computer. The computer only repeats it, so that the server notices a change.
 */
export const taskRevision = text(LIMITS.name);

export const taskKeys = list(text(LIMITS.name), LIMITS.list);

export const holdQuery = z.object({ id: z.uuid(), workspaceId: z.uuid(), taskId: z.uuid(), revision: taskRevision });
export type HoldQuery = z.output<typeof holdQuery>;

/** The task itself is as it was approved, and would now begin on other work. The lists name the usual causes. */
export const prerequisitesChanged = z.object({
  type: z.literal("prerequisites_changed"),
  canceled: taskKeys,
  /** Their work lies unmerged on another computer. */
  elsewhere: taskKeys,
});

/** Of those that apply, the server gives the first. */
export const hold = z.discriminatedUnion("type", [
  z.object({ type: z.literal("drop"), cause: z.enum(DROP_CAUSES) }),
  /** An order that pauses or stops the queue, or removes entries, is still on its way to the computer. */
  z.object({ type: z.literal("ordered") }),
  /** A session has the task, or it is tied to another computer. */
  z.object({ type: z.literal("taken") }),
  z.object({ type: z.literal("edited") }),
  prerequisitesChanged,
  /** These prerequisites are not met as far as the server knows, whether they are in the queue or not. */
  z.object({ type: z.literal("prerequisites"), keys: taskKeys }),
  z.object({ type: z.literal("free") }),
]);
export type Hold = z.output<typeof hold>;
