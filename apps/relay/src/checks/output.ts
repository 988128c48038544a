/** The end of what each check printed, as plain text: in memory while it runs, and in a private file afterwards. */
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CheckRun, checkRun } from "@handback/protocol/checks/results";
import { storableTail } from "@handback/protocol/input";
import { Refusal } from "@handback/protocol/refusal";
import type { Channel } from "../channels/channels.ts";
import { printable } from "../printable.ts";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../store/private-files.ts";
import { StoredFile } from "../store/stored-file.ts";

/** A check's verdict is at the end of what it prints. */
export const KEPT_CHARACTERS = 128 * 1024;
/** Of one session. */
const KEPT_RUNS = 10;
/** A viewer that has been sent this much gets only the end of each further piece, so that a flood cannot fill the link. */
const VIEWED_CHARACTERS = { whole: 4 * KEPT_CHARACTERS, piece: 2000 };

export function endOf(text: string, characters: number): string {
  return text.length > characters ? `[…]\n${storableTail(text, characters)}` : text;
}

export class Output {
  text = "";
  /** Each with how much it has been sent. */
  private readonly viewers = new Map<Channel, number>();

  add(printed: string): void {
    const text = printable(printed.replace(/\r+\n?/g, "\n").replaceAll("\t", "    "));
    this.text = endOf(this.text + text, KEPT_CHARACTERS);
    for (const [channel, sent] of this.viewers) {
      channel.send(Buffer.from(sent < VIEWED_CHARACTERS.whole ? text : endOf(text, VIEWED_CHARACTERS.piece)));
      if (!channel.closed.aborted) this.viewers.set(channel, sent + text.length);
      else this.viewers.delete(channel);
    }
  }

  /** Adds a line of the relay's own. */
  note(sentence: string): void {
    this.add(`${this.text === "" || this.text.endsWith("\n") ? "" : "\n"}[Handback] ${sentence}\n`);
  }

  show(channel: Channel): void {
    channel.send(Buffer.from(this.text));
    this.viewers.set(channel, 0);
  }

  end(): void {
    for (const channel of this.viewers.keys()) channel.close();
  }
}

export interface OutputName {
  sessionId: string;
  runId: string;
  name: string;
}

export interface Failure {
  name: string;
  output: string;
}

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true });

export class Outputs {
  private readonly live = new Map<string, Output>();

  constructor(private readonly paths: Pick<Paths, "checkOutput">) {}

  /** From now on it can be viewed, even while its check waits. */
  open(name: OutputName): Output {
    const output = new Output();
    this.live.set(this.fileOf(name), output);
    return output;
  }

  /** Does nothing for one that is closed already. */
  close(name: OutputName): void {
    const file = this.fileOf(name);
    const output = this.live.get(file);
    if (!output) return;
    this.live.delete(file);
    output.end();
    makePrivateFolder(join(this.paths.checkOutput, name.sessionId, name.runId));
    writeFileSync(file, output.text, { mode: PRIVATE_FILE });
  }

  /** For a check that may be running, over, or never begun. */
  addNote(name: OutputName, sentence: string): void {
    const live = this.live.get(this.fileOf(name));
    const output = live ?? this.open(name);
    if (!live) output.add(this.read(name) ?? "");
    output.note(sentence);
    if (!live) this.close(name);
  }

  /** Also drops the session's oldest runs. */
  saveResults(sessionId: string, run: CheckRun): void {
    this.resultsFile(sessionId, run.id).write(run);
    const folder = join(this.paths.checkOutput, sessionId);
    const runs = namesIn(folder).map((id) => ({ path: join(folder, id), at: statSync(join(folder, id)).mtimeMs }));
    for (const { path } of runs.sort((one, other) => other.at - one.at).slice(KEPT_RUNS)) remove(path);
  }

  /** Empty for a run that is unknown, or no longer kept. */
  failures(sessionId: string, runId: string): Failure[] {
    const failed =
      this.resultsFile(sessionId, runId)
        .read()
        ?.checks.filter(({ result }) => result === "failed") ?? [];
    return failed.map(({ name }) => ({ name, output: this.read({ sessionId, runId, name }) ?? "" }));
  }

  show(name: OutputName, channel: Channel): void {
    const live = this.live.get(this.fileOf(name));
    if (live) {
      live.show(channel);
      return;
    }
    const text = this.read(name);
    if (text === undefined) throw new Refusal("not_found", "This computer does not have that check's output.");
    channel.send(Buffer.from(text));
    channel.close();
  }

  keepOnly(isKnown: (sessionId: string) => boolean): void {
    const { checkOutput } = this.paths;
    for (const sessionId of namesIn(checkOutput)) if (!isKnown(sessionId)) remove(join(checkOutput, sessionId));
  }

  private read(name: OutputName): string | undefined {
    const file = this.fileOf(name);
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  }

  private resultsFile(sessionId: string, runId: string): StoredFile<CheckRun> {
    const file = join(this.paths.checkOutput, sessionId, runId, "results.json");
    return new StoredFile(file, { version: 1, schema: checkRun });
  }

  private fileOf({ sessionId, runId, name }: OutputName): string {
    return join(this.paths.checkOutput, sessionId, runId, `check-${encodeURIComponent(name)}.log`);
  }
}
