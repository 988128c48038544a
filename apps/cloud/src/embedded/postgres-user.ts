// Postgres refuses to run as root, so root lends it another user and a way into the data folder.
import { execFile } from "node:child_process";
import { chmod, realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { SystemUser } from "./supervised-process.ts";

const run = promisify(execFile);

/** Undefined unless this is root. Data that exists stays with the user who has it. */
export async function choosePostgresUser(dataFolder: string): Promise<SystemUser | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const data = await stat(dataFolder).catch(() => undefined);
  if (data && data.uid !== 0) return { uid: data.uid, gid: data.gid };
  return lookUp("postgres").catch(() => lookUp("nobody"));
}

async function lookUp(account: string): Promise<SystemUser> {
  const read = async (flag: string): Promise<number> => Number((await run("/usr/bin/id", [flag, account])).stdout);
  return { uid: await read("-u"), gid: await read("-g") };
}

/** Lets the user pass through the home to the folder, without listing anything. Folders above the home stay as they are. */
export async function openWayTo(folder: string, home: string, user: SystemUser): Promise<void> {
  for (const passage of [home, join(home, "cloud"), folder]) {
    await chmod(passage, (await stat(passage)).mode | 0o011);
  }
  await run("/bin/sh", ["-c", 'cd "$0"', folder], { ...user, cwd: "/" }).catch(async (cause: unknown) => {
    throw new Error(
      `Postgres does not run as root, and no other user can enter ${dirname(await realpath(home))}. ` +
        "Set HANDBACK_HOME to a folder outside it, such as /var/lib/handback, or set DATABASE_URL.",
      { cause },
    );
  });
}
