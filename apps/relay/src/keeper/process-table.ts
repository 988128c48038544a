/** The keeper's live processes, with the key and the private files that last exactly as long as each. */
import { createHash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder, PRIVATE_FILE, writeVersioned } from "../store/private-files.ts";
import { EXIT_FORMAT_VERSION, type Exit, type SpawnRequest } from "./contract.ts";
import { type ProcessListener, TerminalProcess } from "./terminal-process.ts";

function digest(key: string): string {
  return createHash("sha256").update(key).digest("hex");
}

export class ProcessTable {
  readonly live = new Map<string, TerminalProcess>();
  private readonly idsByKeyDigest = new Map<string, string>();
  private readonly spawnedIds = new Set<string>();

  constructor(
    private readonly paths: Paths,
    private readonly listenerFor: (id: string) => ProcessListener,
    private readonly onExit: (id: string) => void,
  ) {}

  spawn(request: SpawnRequest): void {
    const { id } = request;
    if (this.spawnedIds.has(id)) return;
    const keyDigest = digest(request.key);
    const terminal = this.start(request);
    this.spawnedIds.add(id);
    this.live.set(id, terminal);
    this.idsByKeyDigest.set(keyDigest, id);
    void terminal.ended.then((exit) => {
      this.idsByKeyDigest.delete(keyDigest);
      this.live.delete(id);
      this.saveExit(id, exit);
      this.onExit(id);
    });
  }

  find(id: string): TerminalProcess {
    const terminal = this.live.get(id);
    if (!terminal) throw new Refusal("not_found", "That session's terminal has ended.");
    return terminal;
  }

  ownerOf(key: string): string | undefined {
    return this.idsByKeyDigest.get(digest(key));
  }

  private start(request: SpawnRequest): TerminalProcess {
    const folder = join(this.paths.runs, request.id);
    try {
      makePrivateFolder(this.paths.runs);
      makePrivateFolder(folder);
      for (const [name, content] of Object.entries({ ...request.files, ...request.nestedFiles })) {
        makePrivateFolder(dirname(join(folder, name)));
        writeFileSync(join(folder, name), content, { mode: PRIVATE_FILE });
      }
      return new TerminalProcess(request, folder, this.listenerFor(request.id));
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      throw error;
    }
  }

  /** The exit goes to a file, so the keeper need not wait for a relay. A full disk must not end other processes. */
  private saveExit(id: string, exit: Exit): void {
    try {
      rmSync(join(this.paths.runs, id), { recursive: true, force: true });
      writeVersioned(join(this.paths.exits, `${id}.json`), EXIT_FORMAT_VERSION, exit);
    } catch (error) {
      console.error(error);
    }
  }
}
