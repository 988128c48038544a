/** Reads what a program's hooks append to their file. A hook needs no key and no HTTP client to write to a file. */
import { type FSWatcher, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { GrowingFiles } from "../store/growing-files.ts";
import { PRIVATE_FILE } from "../store/private-files.ts";
import type { ProgramState } from "./program-state.ts";
import { parseStatus } from "./sequences.ts";

export class SignalFile {
  readonly path: string;
  private readonly files = new GrowingFiles();
  private readonly watcher: FSWatcher;
  private readonly queue = pLimit(1);

  constructor(
    folder: string,
    private readonly state: ProgramState,
  ) {
    this.path = join(folder, "signals");
    writeFileSync(this.path, "", { mode: PRIVATE_FILE });
    this.watcher = watch(this.path, () => void this.read()).on("error", console.error);
  }

  /** Never fails. */
  read(): Promise<void> {
    return this.queue(() => this.readNow()).catch(console.error);
  }

  close(): void {
    this.watcher.close();
  }

  private async readNow(): Promise<void> {
    for await (const line of this.files.newLines(this.path)) {
      const status = line.startsWith("state=") ? parseStatus(line.trim()) : undefined;
      if (status) this.state.onStatus(status);
      this.state.findConversationIn(line);
    }
  }
}
