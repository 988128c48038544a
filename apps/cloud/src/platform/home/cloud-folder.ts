// The cloud's part of the data folder, and the secrets generated into it.
import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Makes HANDBACK_HOME/cloud or a folder in it, closed to other users. */
export async function makeCloudFolder(home: string, ...names: string[]): Promise<string> {
  const folder = join(home, "cloud", ...names);
  try {
    await mkdir(dirname(home), { recursive: true });
    await mkdir(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot make ${folder} (${code}). Set HANDBACK_HOME to a folder that you can write.`, { cause });
  }
  return folder;
}

export function secretFile(home: string, name: string): string {
  return join(home, "cloud", "secrets", name);
}

/** The secret of that name, generated on first use. Processes that race for it all get the same one. */
export async function storedSecret(home: string, name: string): Promise<string> {
  await makeCloudFolder(home, "secrets");
  const file = secretFile(home, name);
  if (!existsSync(file)) {
    const draft = `${file}.${randomUUID()}`;
    await writeFile(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    await link(draft, file).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    });
    await rm(draft);
  }
  const secret = (await readFile(file, "utf8")).trim();
  if (!secret) throw new Error(`${file} is empty. Restore it from a copy of the data folder.`);
  return secret;
}

/** One that differs is kept beside it, since another database may need it. */
export async function replaceSecret(home: string, name: string, secret: string): Promise<void> {
  await makeCloudFolder(home, "secrets");
  const file = secretFile(home, name);
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, `${secret}\n`, { mode: 0o600, flush: true });
  const isAnother = existsSync(file) && (await readFile(file, "utf8")).trim() !== secret;
  if (isAnother) await link(file, `${file}-replaced-${Date.now()}`);
  await rename(draft, file);
}
