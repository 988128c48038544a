/** Mails wait in Postgres, encrypted. A job only names one that is due, so an emptied Redis loses none. */
import { randomUUID } from "node:crypto";
import type { Database } from "@handback/db/database";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { isMailable, type MailSettings } from "../config/mail.ts";
import type { Platform } from "../platform.ts";
import { decrypt, encrypt } from "../secrets/cipher.ts";
import { createAllowance } from "./allowance.ts";
import type { Mail, MailOutcome, NoteOutcome, QueuedMail, WriteMail } from "./mail.ts";
import { deliver, describeFailure } from "./smtp.ts";

/** The pause after a failure doubles from the first to the longest. */
const FIRST_PAUSE_MILLISECONDS = 1000;
const LONGEST_PAUSE_MILLISECONDS = 5 * 60_000;
/** By then its reader has stopped waiting. */
const GIVE_UP_MILLISECONDS = 24 * 60 * 60_000;
/** Longer than a delivery takes. After it, a mail whose process died is due again. */
const LEASE_MILLISECONDS = 3 * 60_000;
/** How often, and how many at a time, mails are looked for whose job was lost. */
const SWEEP_MILLISECONDS = 30_000;
const SWEEP_SIZE = 500;

const job = z.object({ id: z.uuid() });
const fromNow = (milliseconds: number): Date => new Date(Date.now() + milliseconds);

export function openOutbox(
  settings: MailSettings,
  database: Database,
  { pool, keys, jobs, log }: Pick<Platform, "pool" | "keys" | "jobs" | "log">,
): Mail {
  const key = keys.derive("mail");
  const spendAllowance = createAllowance(pool, keys);

  function schedule({ id, attempts }: { id: string; attempts: number }, delayMilliseconds = 0): Promise<void> {
    return jobs
      .add("mail", { id }, { id: `${id}-${attempts}`, delayMilliseconds })
      .catch((err) => log.warn({ err }, "A mail waits for the queue"));
  }

  /** Null if the mail is no longer wanted. */
  async function tryDelivery(
    queued: QueuedMail,
    { attempts, createdAt }: { attempts: number; createdAt: Date },
    write: WriteMail,
  ): Promise<MailOutcome | null> {
    try {
      const message = await write(queued);
      if (!message) return null;
      await deliver(settings, queued.to, message);
      return "sent";
    } catch (error) {
      const { isFinal, reason } = describeFailure(error);
      if (!isFinal && createdAt > fromNow(-GIVE_UP_MILLISECONDS)) {
        log.warn({ reason, attempts }, "A mail was not sent, and will be tried again");
        return "delayed";
      }
      log.warn({ reason, attempts }, "A mail was given up");
      return isFinal ? "refused" : "failed";
    }
  }

  async function attempt(id: string, write: WriteMail, note?: NoteOutcome): Promise<void> {
    const [row] = await database.asServer((db) =>
      db.queuedMail.updateManyAndReturn({
        where: { id, dueAt: { lte: new Date() } },
        data: { dueAt: fromNow(LEASE_MILLISECONDS), attempts: { increment: 1 } },
      }),
    );
    if (!row) return;
    const plain = decrypt(key, id, row.sealed);
    const queued = plain && (JSON.parse(plain.toString()) as QueuedMail);
    const outcome = queued && (await tryDelivery(queued, row, write));
    if (outcome)
      await note?.(queued, outcome).catch((err) => log.warn({ err }, "Could not note what became of a mail"));
    if (outcome === "delayed") {
      const pause = Math.min(FIRST_PAUSE_MILLISECONDS * 2 ** (row.attempts - 1), LONGEST_PAUSE_MILLISECONDS);
      await database.asServer((db) => db.queuedMail.updateMany({ where: { id }, data: { dueAt: fromNow(pause) } }));
      return schedule(row, pause);
    }
    await database.asServer((db) => db.queuedMail.deleteMany({ where: { id } }));
  }

  async function sweep(): Promise<void> {
    const due = await database.asServer((db) =>
      db.queuedMail.findMany({
        where: { dueAt: { lte: new Date() } },
        select: { id: true, attempts: true },
        orderBy: { dueAt: "asc" },
        take: SWEEP_SIZE,
      }),
    );
    for (const row of due) await schedule(row);
  }

  return {
    async send(queued, asker) {
      if (!isMailable(queued.to)) throw new Refusal("invalid_input", "Mail cannot be sent to that address. Check it.");
      await spendAllowance(queued, asker);
      const [id, now] = [randomUUID(), new Date()];
      const sealed = new Uint8Array(encrypt(key, id, Buffer.from(JSON.stringify(queued))));
      await database.asServer((db) => db.queuedMail.createMany({ data: { id, sealed, dueAt: now, createdAt: now } }));
      await schedule({ id, attempts: 0 });
    },

    async work(write, note) {
      const stop = await jobs.work("mail", async (data) => attempt(job.parse(data).id, write, note));
      const look = (): Promise<void> => sweep().catch((err) => log.warn({ err }, "Could not look for waiting mail"));
      const timer = setInterval(look, SWEEP_MILLISECONDS);
      await look();
      return () => {
        clearInterval(timer);
        return stop();
      };
    },
  };
}
