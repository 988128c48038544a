/**
 * What the ledger still knows of the entries that it has deleted. They had expired, but the server's time may have been
 * wrong and may go back, so no order that is among them may ever pass for a new one.
 */
import { z } from "zod";
import type { Paths } from "../store/paths.ts";
import { StoredFile } from "../store/stored-file.ts";

/** Far more commands than a person sends before a wrong clock is mended. */
const MOST_IDS = 2000;

const command = z.object({ id: z.uuid(), expiresAt: z.int() });
export type SweptCommand = z.output<typeof command>;

/** `floor` is the latest expiry among the commands whose ids are forgotten too. */
const swept = z.object({ floor: z.int(), commands: z.array(command) });
type Swept = z.output<typeof swept>;

const NOTHING: Swept = { floor: 0, commands: [] };

export class SweptCommands {
  private readonly file: StoredFile<Swept>;
  private content: Swept;

  constructor(
    paths: Paths,
    private readonly mostIds: number = MOST_IDS,
  ) {
    this.file = new StoredFile(paths.swept, { version: 1, schema: swept });
    this.content = this.file.read() ?? NOTHING;
  }

  mayInclude({ id, expiresAt }: SweptCommand): boolean {
    return expiresAt <= this.content.floor || this.content.commands.some((known) => known.id === id);
  }

  /** The floor rises only to a time that this computer's own clock has passed, so no server can put it in the future. */
  add(added: SweptCommand[]): void {
    const all = [...this.content.commands, ...added.map(({ id, expiresAt }) => ({ id, expiresAt }))];
    const past = all.map(({ expiresAt }) => expiresAt).filter((time) => time < Date.now());
    const floor = Math.max(this.content.floor, past.sort((one, other) => other - one)[this.mostIds] ?? 0);
    const content = { floor, commands: all.filter(({ expiresAt }) => expiresAt > floor) };
    this.file.write(content);
    this.content = content;
  }

  /** For a new pairing, to which no earlier command is addressed. */
  clear(): void {
    this.file.remove();
    this.content = NOTHING;
  }
}
