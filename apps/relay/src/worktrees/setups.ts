/** The folders of new worktrees in which the project's `setup` is not known to have succeeded. */
import { existsSync } from "node:fs";
import { z } from "zod";
import type { Paths } from "../store/paths.ts";
import { StoredFile } from "../store/stored-file.ts";

export class Setups {
  private readonly file: StoredFile<string[]>;

  constructor(paths: Paths) {
    this.file = new StoredFile(paths.setups, { version: 1, schema: z.array(z.string()) });
  }

  isPending(folder: string): boolean {
    return this.file.read()?.includes(folder) ?? false;
  }

  markPending(folder: string): void {
    this.file.write([...this.besides(folder), folder]);
  }

  markDone(folder: string): void {
    if (this.isPending(folder)) this.file.write(this.besides(folder));
  }

  private besides(folder: string): string[] {
    return (this.file.read() ?? []).filter((other) => other !== folder && existsSync(other));
  }
}
