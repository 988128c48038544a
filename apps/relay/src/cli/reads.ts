/** What the commands that scripts run most often read from this computer's files. See `read.ts`. */
import { listingTargets, type ProjectOptions, workspaceOf } from "./choose-project.ts";
import { readFaults, readStatus } from "./read-status.ts";
import { readSessions } from "./sessions.ts";

/** `folder` is the command's, since the relay runs in another. */
const READS = {
  faults: (_: null): string[] => readFaults(),
  status: readStatus,
  sessions: readSessions,
  listingTargets: ({ folder, ...options }: ProjectOptions & { folder: string }): ProjectOptions[] =>
    listingTargets(options, folder),
  workspace: ({ task, folder }: { task: string; folder: string }): string | undefined => workspaceOf(task, folder),
};

export type Reads = typeof READS;

export async function runRead({ name, input }: { name: keyof Reads; input: unknown }): Promise<{ output: unknown }> {
  return { output: await READS[name](input as never) };
}
