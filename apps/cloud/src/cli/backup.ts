// `handback-cloud backup` and `restore`.
import { resolve } from "node:path";
import { count } from "@handback/protocol/wording";
import { type Contents, refuseExisting } from "../backup/backup-file.ts";
import { makeBackup } from "../backup/make-backup.ts";
import { restoreBackup } from "../backup/restore-backup.ts";
import type { Config } from "../platform/config/config.ts";
import { createLogger } from "../platform/monitoring/log.ts";
import { type OutputOptions, printResult, readPassword } from "./terminal.ts";

/** Whoever has the file can guess without a throttle. */
const SHORTEST_PASSPHRASE = 12;

/** The same, however it was typed or saved. */
async function readPassphrase(label = "Passphrase"): Promise<string> {
  const passphrase = (await readPassword(label)).trim().normalize();
  if (/[\0\uFFFD]/.test(passphrase)) throw new Error("The passphrase is not in UTF-8. Save it as that.");
  return passphrase;
}

async function choosePassphrase(): Promise<string> {
  const passphrase = await readPassphrase();
  if (passphrase.length < SHORTEST_PASSPHRASE) {
    throw new Error(`The passphrase needs at least ${SHORTEST_PASSPHRASE} characters.`);
  }
  if (process.stdin.isTTY && passphrase !== (await readPassphrase("Repeated passphrase"))) {
    throw new Error("The two passphrases differ.");
  }
  return passphrase;
}

const describe = ({ rows, images }: Contents): string =>
  `${count(rows, "row")}, ${count(images, "image")} and the secret`;

export async function backup(
  config: Config,
  path: string,
  options: OutputOptions & { skipMissingImages?: boolean },
): Promise<void> {
  const file = resolve(path);
  refuseExisting(file);
  const passphrase = await choosePassphrase();
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => stopping.abort());
  const summary = await makeBackup(config, file, { ...options, passphrase, signal: stopping.signal }).catch((error) => {
    throw stopping.signal.aborted ? new Error("Interrupted, so no backup was made.") : error;
  });
  const missing = summary.missingImages > 0 ? ` It lacks ${count(summary.missingImages, "image")} that had gone.` : "";
  printResult(options, { file, ...summary }, `Wrote ${describe(summary)} to ${file}.${missing}`);
}

export async function restore(config: Config, path: string, options: OutputOptions): Promise<void> {
  const summary = await restoreBackup(config, resolve(path), await readPassphrase(), createLogger());
  const lines = [
    `Restored ${describe(summary)}, as of ${summary.madeAt}.`,
    ...summary.strangeTables.map((name) => `Left out the table ${name}, which is not Handback's.`),
    ...summary.migrated.map((name) => `Applied ${name}.`),
    "Start the server at its old address. Everyone signs in again, and connects their hosted agents again.",
  ];
  printResult(options, summary, lines.join("\n"));
}
