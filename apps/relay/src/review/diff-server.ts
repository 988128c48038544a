/** Answers one viewer's questions about one session's diff: payloads in, payloads out. */
import { parseJsonInput } from "@handback/protocol/input";
import { Refusal } from "@handback/protocol/refusal";
import {
  type Answer,
  type Answers,
  type ChangedFile,
  encodeAnswer,
  patchKey,
  type Question,
} from "@handback/protocol/review/channel";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Git } from "../worktrees/git.ts";
import { readPatch } from "./changed-files.ts";
import { type Comparison, divertObjects, makeScratch, removeScratch } from "./comparison.ts";
import { settleInTurn } from "./move-branch.ts";
import { readOverview } from "./overview.ts";

const request = z.discriminatedUnion("type", [
  z.object({ type: z.literal("overview") }),
  z.object({ type: z.literal("patch"), key: z.string() }),
  z.object({ type: z.literal("more") }),
]);

export class DiffServer {
  private scratch: string | undefined;
  /** Only what the last overview listed can be asked for. */
  private listed: { git: Git; files: Map<string, ChangedFile> } | undefined;
  private unsent: Uint8Array[] = [];
  private underWay: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    private readonly findComparison: () => Promise<Comparison>,
    private readonly scratchParent: string,
    private readonly send: (payload: Uint8Array) => void,
  ) {}

  /** A viewer waits for each answer, so whatever comes meanwhile is dropped. */
  receive(payload: Uint8Array): void {
    if (this.underWay || this.isClosed) return;
    this.underWay = this.prepare(payload).then(() => {
      this.underWay = undefined;
      const chunk = this.unsent.shift();
      if (chunk && !this.isClosed) this.send(chunk);
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.underWay;
    if (this.scratch) await removeScratch(this.scratch);
  }

  private async prepare(payload: Uint8Array): Promise<void> {
    let answer: Answer;
    try {
      const question = parseJsonInput(request, new TextDecoder().decode(payload));
      if (question.type === "more") return;
      answer = { value: await this.answer(question) };
    } catch (error) {
      answer = { problem: messageOf(error) };
    }
    this.unsent = encodeAnswer(answer);
  }

  private async answer(question: Question): Promise<Answers[keyof Answers]> {
    if (question.type === "patch") {
      const file = this.listed?.files.get(question.key);
      if (!this.listed || !file) throw new Refusal("not_found", "That file is no longer in the diff.");
      return readPatch(this.listed.git, file);
    }
    const found = await this.findComparison();
    await settleInTurn(found.repository);
    this.scratch ??= await makeScratch(this.scratchParent);
    const comparison = await divertObjects(found, this.scratch);
    const overview = await readOverview(comparison, this.scratch);
    const files = [...overview.files, ...(overview.whole?.files ?? [])];
    this.listed = { git: comparison.work.git, files: new Map(files.map((file) => [patchKey(file), file])) };
    return overview;
  }
}
