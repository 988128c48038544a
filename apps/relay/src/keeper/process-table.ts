/** The keeper's live processes, with the key and the private files that last exactly as long as each. */
import { createHash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import type { Prompt, PromptAnswer } from "@handback/protocol/sessions/prompts";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder, PRIVATE_FILE, writeVersioned } from "../store/private-files.ts";
import { EXIT_FORMAT_VERSION, type Exit, type ProgramStatus, type SpawnRequest } from "./contract.ts";
import { TerminalProcess } from "./terminal-process.ts";

export interface TableListener {
  status(id: string, status: ProgramStatus): void;
  conversation(id: string, conversationId: string): void;
  prompts(id: string, prompts: Prompt[]): void;
  readPrompt(id: string, body: string): Promise<Prompt | null>;
  encodeAnswer(id: string, body: string, answer: PromptAnswer): Promise<object>;
  exited(id: string): void;
}

function digest(key: string): string {
  return createHash("sha256").update(key).digest("hex");
}

export class ProcessTable {
  readonly live = new Map<string, TerminalProcess>();
  private readonly idsByKeyDigest = new Map<string, string>();
  private readonly spawnedIds = new Set<string>();

  constructor(
    private readonly paths: Paths,
    private readonly listener: TableListener,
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
      this.listener.exited(id);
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
      for (const [name, content] of Object.entries(request.files)) {
        writeFileSync(join(folder, name), content, { mode: PRIVATE_FILE });
      }
      return new TerminalProcess(request, folder, {
        status: (status) => this.listener.status(request.id, status),
        prompts: (prompts) => this.listener.prompts(request.id, prompts),
        readPrompt: (body) => this.listener.readPrompt(request.id, body),
        encodeAnswer: (body, answer) => this.listener.encodeAnswer(request.id, body, answer),
        conversation: (conversationId) => this.listener.conversation(request.id, conversationId),
      });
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
