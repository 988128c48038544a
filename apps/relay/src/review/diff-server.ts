/** Answers one viewer's questions about one session's diff: payloads in, payloads out. */
import { parseJsonInput } from "@handback/protocol/input";
import { Refusal } from "@handback/protocol/refusal";
import {
  type Answer,
  type Answers,
  type ChangedFile,
  EDITED,
  encodeAnswer,
  filesOf,
  type Overview,
  patchKey,
  type Question,
} from "@handback/protocol/review/channel";
import { linePlace, PLACES_AT_ONCE } from "@handback/protocol/review/places";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import { asText, readPatch, readSide } from "./changed-files.ts";
import { type Comparison, divertObjects, makeScratch, removeScratch } from "./comparison.ts";
import { followPlaces } from "./follow-places.ts";
import { GeneratedFiles } from "./generated-files.ts";
import { listCommits } from "./list-commits.ts";
import { settleInTurn } from "./move-branch.ts";
import { readOverview } from "./overview.ts";

const request = z.discriminatedUnion("type", [
  z.object({ type: z.literal(["overview", "commits", "follow"]) }),
  z.object({ type: z.literal(["patch", "text"]), key: z.string() }),
  z.object({ type: z.literal("image"), key: z.string(), side: z.enum(["before", "after"]) }),
  z.object({ type: z.literal("places"), places: z.array(linePlace).max(PLACES_AT_ONCE) }),
  z.object({ type: z.literal("more") }),
]);

export class DiffServer {
  private scratch: string | undefined;
  /** Only what the last overview listed can be asked for. */
  private listed: { comparison: Comparison; overview: Overview; files: Map<string, ChangedFile> } | undefined;
  private readonly generated = new GeneratedFiles();
  private stopFollowing: (() => void) | undefined;
  private hasToldOfEdit = false;
  private unsent: Uint8Array[] = [];
  private underWay: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    private readonly findComparison: () => Promise<Comparison>,
    private readonly scratchParent: string,
    private readonly send: (payload: Uint8Array) => void,
    /** Returns the function that stops it. */
    private readonly followEdits: (onEdit: () => void) => () => void,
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
    this.stopFollowing?.();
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
    if (question.type === "overview") return this.readOverview();
    if (question.type === "follow") {
      this.stopFollowing ??= this.followEdits(() => this.tellOfEdit());
      return null;
    }
    if (!this.listed) throw new Refusal("not_found", "The diff has not been read yet.");
    const { comparison, overview, files } = this.listed;
    if (question.type === "places") return followPlaces(comparison.work.git, overview, question.places);
    if (!("key" in question)) return listCommits(comparison, overview.shown.head);
    const { git } = comparison.work;
    const file = files.get(question.key);
    if (!file) throw new Refusal("not_found", "That file is no longer in the diff.");
    if (question.type === "image") return (await readSide(git, file, question.side)).toString("base64");
    return question.type === "text" ? asText(await readSide(git, file, "after")) : readPatch(git, file);
  }

  private tellOfEdit(): void {
    if (!this.hasToldOfEdit && !this.isClosed) this.send(Uint8Array.of(EDITED));
    this.hasToldOfEdit = true;
  }

  private async readOverview(): Promise<Answers["overview"]> {
    this.hasToldOfEdit = false;
    const found = await this.findComparison();
    await settleInTurn(found.repository);
    this.scratch ??= await makeScratch(this.scratchParent);
    const comparison = await divertObjects(found, this.scratch);
    const overview = await readOverview(comparison, this.scratch);
    const files = filesOf(overview);
    await this.generated.mark(comparison.work.git, overview.shown.base, files, this.scratch);
    this.listed = {
      comparison,
      overview,
      files: new Map(files.map((file) => [patchKey(file), file])),
    };
    return overview;
  }
}
