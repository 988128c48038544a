// Attaches files as a person's page does.
import { randomUUID } from "node:crypto";
import { storeAttachment } from "../../apps/cloud/src/core/attachments/store-attachment.ts";
import type { Context } from "../../apps/cloud/src/core/context.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";

export const upload = (ctx: Context, name: string, content: string | Buffer) =>
  storeAttachment(ctx, { id: randomUUID(), name }, Buffer.from(content));

/** Gives the task of this start these files, by their names, and returns the start as it then is. */
export async function withAttached<Start extends { task: { key: string } }>(
  ctx: Context,
  start: Start,
  files: Record<string, string | Buffer>,
) {
  const attachments = [];
  for (const [name, content] of Object.entries(files)) attachments.push(await upload(ctx, name, content));
  await updateTask(ctx, { task: start.task.key, attachments });
  return { ...start, task: { ...start.task, attachments } };
}

/** The paths on its computer that an agent is given in this text. */
export const pathsIn = (told: string) => [...told.matchAll(/^- (\/.*) \([\d.]+ \w+\)$/gm)].map(([, path]) => path);
