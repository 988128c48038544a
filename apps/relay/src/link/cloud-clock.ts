/**
 * The server's time: signed at each handshake, and carried on by a monotonic clock. The server cannot stop it, and can
 * move it back only as far as this computer's own clock.
 */
import type { Order } from "@handback/protocol/commands/order";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { StoredFile } from "../store/stored-file.ts";

const reading = z.object({
  computerId: z.uuid(),
  time: z.int(),
  /** How far the server's clock was ahead of this computer's. */
  lead: z.number(),
  /** The last `time` that release 0.1.0 stored. That release wrote no such field. */
  sweptUnrecorded: z.int().optional(),
});
type Reading = z.output<typeof reading>;

/** The two local clocks part by more than this only when the computer sleeps or its time is set. */
const SLIP_MILLISECONDS = 5000;
/** Far more than a monotonic clock gains on the server's between two handshakes. */
const FLOOR_MARGIN_MILLISECONDS = 60 * 60_000;
/**
 * Whatever the server signs, the time goes on at this share of the monotonic clock's pace. At the full pace, a server
 * that was once ahead would never catch up, and every order would have expired for good.
 */
const SLOWEST_PACE = 0.5;
/** A smaller lead over this computer's clock does no harm, and wears off by itself. */
const LEAD_MILLISECONDS = 10_000;

export type Clock = Pick<CloudClock, "now">;

export class CloudClock {
  private readonly file: StoredFile<Reading>;
  /** Its `time` is the floor. */
  private last: Reading | undefined;
  private storedFloor: number;
  private sweptUnrecorded: number;
  /** This process's latest handshake, and when it was by the monotonic clock. */
  private heard: { time: number; at: number } | undefined;
  /** The floor as it was at that handshake, or when this process began. */
  private base: { time: number; at: number };

  constructor(
    paths: Paths,
    private readonly log?: Log,
  ) {
    this.file = new StoredFile(paths.clock, { version: 1, schema: reading });
    this.last = this.file.read();
    this.storedFloor = this.last?.time ?? 0;
    this.sweptUnrecorded = this.last?.sweptUnrecorded ?? this.storedFloor;
    this.base = { time: this.storedFloor, at: performance.now() };
  }

  /** Before the first handshake, when no command can arrive, this is an estimate for dating facts. */
  now(): number {
    if (!this.last) return Date.now();
    return Math.max(this.earliest(), this.carriedOn() ?? Date.now() + this.last.lead);
  }

  /** Whether the time must be asked for again: the monotonic clock stands still while a computer sleeps. */
  hasSlipped(): boolean {
    const time = this.carriedOn();
    return time !== undefined && Math.abs(Date.now() + (this.last?.lead ?? 0) - time) > SLIP_MILLISECONDS;
  }

  /** Whether a handshake could move the time back. */
  isAhead(): boolean {
    return this.now() - Date.now() > LEAD_MILLISECONDS;
  }

  /** Release 0.1.0 deleted the ledger's entries that had expired by its floor, and kept no record of which. */
  mayHaveSwept({ version, expiresAt }: Pick<Order, "version" | "expiresAt">): boolean {
    return version === undefined && expiresAt < this.sweptUnrecorded;
  }

  /** The stored time, which lags behind `now`. The ledger keeps the outcomes of orders that had not expired by then. */
  floor(): number {
    return this.storedFloor;
  }

  /** For a link that stays up, and so brings no new signed time. */
  raiseFloor(): void {
    const time = Math.max(this.earliest(), (this.carriedOn() ?? 0) - FLOOR_MARGIN_MILLISECONDS);
    if (this.last && time > this.last.time) this.keep({ ...this.last, time });
  }

  /** Whether the last handshake was under another pairing. */
  wasOtherThan(computerId: string): boolean {
    return this.last !== undefined && this.last.computerId !== computerId;
  }

  /** A new pairing starts the clock afresh, since no earlier command is addressed to it. */
  synchronize(computerId: string, signedTime: number): void {
    const isSamePairing = this.last?.computerId === computerId;
    if (!isSamePairing) this.sweptUnrecorded = 0;
    const time = isSamePairing ? Math.max(this.earliestAccepted(), signedTime) : signedTime;
    this.heard = { time: signedTime, at: performance.now() };
    this.base = { time, at: this.heard.at };
    this.storedFloor = Math.min(this.storedFloor, time);
    this.keep({ computerId, time, lead: signedTime - Date.now(), sweptUnrecorded: this.sweptUnrecorded });
  }

  /** A time that only the server has vouched for is given up when the server takes it back. */
  private earliestAccepted(): number {
    const earliest = this.earliest();
    return earliest - Date.now() > LEAD_MILLISECONDS ? Date.now() : earliest;
  }

  private earliest(): number {
    const { time, at } = this.base;
    return Math.max(this.last?.time ?? 0, time + Math.floor(SLOWEST_PACE * (performance.now() - at)));
  }

  private carriedOn(): number | undefined {
    return this.heard && this.heard.time + Math.floor(performance.now() - this.heard.at);
  }

  /** A full disk must not keep the link down, since a Stop comes over it. */
  private keep(latest: Reading): void {
    this.last = latest;
    try {
      this.file.write(latest);
      this.storedFloor = latest.time;
    } catch (error) {
      this.log?.(`The server's time could not be stored: ${messageOf(error)}`);
    }
  }
}
