/** Every command and request that this computer has taken up. Each is one file, so each step survives a crash whole. */
import { action, requestedAction } from "@handback/protocol/commands/order";
import { commandOutcome } from "@handback/protocol/commands/outcome";
import { waitingRequest } from "@handback/protocol/commands/request";
import { PROOFS } from "@handback/protocol/trust/decide";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { StoredFolder } from "../store/stored-file.ts";
import { SweptCommands } from "./swept-commands.ts";

/** Who asks, and the keys that the proof rests on. */
export const identity = z.object({
  name: z.string().optional(),
  proof: z.enum(PROOFS),
  browserKey: z.string().optional(),
  authenticator: z.string().optional(),
  /** Its fingerprint. */
  passkey: z.string().optional(),
});
export type Identity = z.output<typeof identity>;

const known = z.object({
  id: z.uuid(),
  expiresAt: z.int(),
  /** For what was a request: the id of the answer that counted. */
  answerId: z.uuid().optional(),
});

/** What was allowed, with all that it takes to carry it out after a crash. */
const job = known.extend({
  action: z.union([action, requestedAction]),
  askedBy: identity,
  allowedBy: identity.optional(),
  /** For an order that opens a channel. */
  opening: z.object({ orderDigest: z.string(), channelKey: z.string() }).optional(),
});
export type Job = z.output<typeof job>;

/** `holdsCall`: an agent's tool call waits for the answer. */
const waiting = known.extend({ request: waitingRequest, askedBy: identity, holdsCall: z.boolean() });
export type Waiting = z.output<typeof waiting>;

/** `isUntold`: the outcome may not be in the outbox yet. */
const finished = known.extend({ outcome: commandOutcome, isUntold: z.boolean().optional() });
export type Finished = z.output<typeof finished>;

export type LedgerEntry = Finished | Waiting | Job;

export class Ledger {
  private readonly folder: StoredFolder<LedgerEntry>;

  constructor(
    paths: Paths,
    private readonly log: Log,
    readonly swept: SweptCommands = new SweptCommands(paths),
  ) {
    this.folder = new StoredFolder(paths.commands, { version: 1, schema: z.union([finished, waiting, job]) });
  }

  find(id: string): LedgerEntry | undefined {
    return this.folder.file(id).read();
  }

  record(entry: LedgerEntry): void {
    this.folder.file(entry.id).write(entry);
  }

  /** Deletes what was finished and had expired by then, and returns the rest. */
  sweep(time: number): LedgerEntry[] {
    const entries = this.folder.readAll(this.log);
    const isSpent = (entry: LedgerEntry): boolean => "outcome" in entry && !entry.isUntold && entry.expiresAt < time;
    const spent = entries.filter(isSpent);
    try {
      if (spent.length > 0) this.swept.add(spent);
      for (const { id } of spent) this.folder.file(id).remove();
    } catch (error) {
      // On a full disk the entries stay until the next sweep.
      this.log(messageOf(error));
    }
    return entries.filter((entry) => !isSpent(entry));
  }
}
