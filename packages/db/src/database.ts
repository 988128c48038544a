/** The only way to the tables: a transaction that has told row-level security whose it is. */
import { PrismaPg } from "@prisma/adapter-pg";
import type { Pool } from "pg";
import { type Prisma, PrismaClient } from "./generated/client.ts";
import { type OneTrip, openOneTrip } from "./one-trip.ts";
import { compile, type Part, personScope, SERVER_SCOPE, type Statement, sql } from "./statement.ts";

/** Prisma's models, and templates as `sql` takes them in place of Prisma's own raw SQL. */
export interface Transaction extends Omit<Prisma.TransactionClient, `$${string}`> {
  query<Row>(texts: TemplateStringsArray, ...parts: Part[]): Promise<Row[]>;
  /** Gives the number of rows that it changed. */
  execute(texts: TemplateStringsArray, ...parts: Part[]): Promise<number>;
}

/** A snapshot sees no change that others make after its first query. */
export type LongWork = "snapshot" | "change";

export interface Database {
  /** Sees one person's rows, until `enterWorkspace` adds a workspace's. */
  asPerson<Result>(userId: string, work: (db: Transaction) => Promise<Result>): Promise<Result>;
  /** Sees every person's accounts, credentials, computers and commands, and no workspace's work. */
  asServer<Result>(work: (db: Transaction) => Promise<Result>): Promise<Result>;
  /** Sees nothing until `enterWorkspace`, which names the person too and so saves a round trip. */
  asNobody<Result>(work: (db: Transaction) => Promise<Result>): Promise<Result>;
  /** Like `asPerson`, for the few jobs that go through a whole workspace. */
  atLength<Result>(userId: string, kind: LongWork, work: (db: Transaction) => Promise<Result>): Promise<Result>;
  inOneTrip: OneTrip;
}

/** Long enough to wait out a burst for a connection or a row lock; a stuck transaction still ends. */
const TRANSACTION_LIMITS = { maxWait: 15_000, timeout: 30_000 };

/** While one is open, Postgres cleans up no row that it could still see. */
const LONG_MILLISECONDS = 30 * 60_000;

type Options = Parameters<PrismaClient["$transaction"]>[1];

function withSql(prisma: Prisma.TransactionClient): Transaction {
  function argumentsOf(texts: TemplateStringsArray, parts: Part[]): [string, ...unknown[]] {
    const { text, values } = compile(sql(texts, ...parts));
    return [text, ...values];
  }
  const methods: Pick<Transaction, "query" | "execute"> = {
    query: (texts, ...parts) => prisma.$queryRawUnsafe(...argumentsOf(texts, parts)),
    execute: (texts, ...parts) => prisma.$executeRawUnsafe(...argumentsOf(texts, parts)),
  };
  // Prisma's `$extends` would do this too, but then it visits every row of every result.
  return Object.setPrototypeOf(methods, prisma);
}

export function openDatabase(pool: Pool): Database {
  const client = new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions: TRANSACTION_LIMITS });

  function begin<Result>(
    scope: Statement | null,
    work: (db: Transaction) => Promise<Result>,
    options?: Options,
  ): Promise<Result> {
    return client.$transaction(async (prisma) => {
      const db = withSql(prisma);
      if (scope) await db.execute`${scope}`;
      return work(db);
    }, options);
  }

  return {
    asPerson: (userId, work) => begin(personScope(userId), work),
    asServer: (work) => begin(SERVER_SCOPE, work),
    inOneTrip: openOneTrip(pool),
    asNobody: (work) => begin(null, work),
    atLength: (userId, kind, work) =>
      begin(personScope(userId), work, {
        timeout: LONG_MILLISECONDS,
        isolationLevel: kind === "snapshot" ? "RepeatableRead" : "ReadCommitted",
      }),
  };
}
