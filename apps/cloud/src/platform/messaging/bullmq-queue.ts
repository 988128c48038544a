// The command queue and the job queue on BullMQ, with Redis or Postgres beneath it.
import { createPostgresBackend, type JobsOptions, type PostgresConnectionOptions, Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type pg from "pg";
import type { Logger } from "../monitoring/log.ts";
import type { CommandJob, CommandQueue, JobQueue } from "./queues.ts";

/** No job is kept once it is over. */
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };
/** Each BullMQ object opens a pool of its own, and runs few statements at once. */
const POSTGRES_CONNECTIONS = 2;
/** Background jobs mostly wait on another server, and one slow server should not hold up the rest. */
const JOBS_AT_ONCE = 5;

export interface OpenQueue extends CommandQueue {
  jobs: JobQueue;
  close(): Promise<void>;
}

type Processor = (job: { data: unknown }) => Promise<void>;

interface Closable {
  on(event: "error", listener: (error: Error) => void): unknown;
  waitUntilReady(): Promise<unknown>;
  close(force?: boolean): Promise<void>;
}

interface Producer extends Closable {
  add(name: string, job: object, options: JobsOptions): Promise<unknown>;
  obliterate(options: { force: boolean }): Promise<void>;
}

interface Backend {
  /** Throws while BullMQ would wait for the connection to come back. */
  assertConnected?(): void;
  openProducer(name: string): Producer;
  openWorker(name: string, process: Processor, concurrency: number): Closable;
}

export function openRedisQueue(redis: Redis, url: string, prefix: string, log: Logger): OpenQueue {
  return openQueue(log, {
    assertConnected() {
      if (redis.status !== "ready") throw new Error("Redis is out of reach.");
    },
    openProducer: (name) => new Queue(name, { connection: redis, prefix }),
    openWorker: (name, process, concurrency) => new Worker(name, process, { connection: { url }, prefix, concurrency }),
  });
}

export function openPostgresQueue(settings: pg.PoolConfig, log: Logger): OpenQueue {
  const connection = { ...settings, max: POSTGRES_CONNECTIONS, migrate: true } as PostgresConnectionOptions;
  return openQueue(log, {
    openProducer: (name) => new Queue(name, { connection }, createPostgresBackend),
    openWorker: (name, process, concurrency) =>
      new Worker(name, process, { connection, concurrency }, createPostgresBackend),
  });
}

function openQueue(log: Logger, backend: Backend): OpenQueue {
  const producers = new Map<string, Producer>();
  const workers = new Set<Closable>();
  const report = (err: unknown): void => log.debug({ err }, "The queue lost its connection");
  const nameOf = (gatewayId: string): string => `gateway-${encodeURIComponent(gatewayId)}`;

  async function producerFor(name: string): Promise<Producer> {
    backend.assertConnected?.();
    let producer = producers.get(name);
    if (!producer) {
      producer = backend.openProducer(name);
      producer.on("error", report);
      producers.set(name, producer);
    }
    // BullMQ remembers a failed first connection for good.
    await producer.waitUntilReady().catch(async (error: unknown) => {
      await closeProducer(name);
      throw error;
    });
    return producer;
  }

  async function closeProducer(name: string): Promise<void> {
    const producer = producers.get(name);
    producers.delete(name);
    await producer?.close().catch(report);
  }

  async function closeWorker(worker: Closable): Promise<void> {
    workers.delete(worker);
    await worker.close(true).catch(report);
  }

  async function startWorker(name: string, process: Processor, concurrency: number): Promise<Closable> {
    await producerFor(name);
    const worker = backend.openWorker(name, process, concurrency);
    worker.on("error", report);
    workers.add(worker);
    await worker.waitUntilReady();
    return worker;
  }

  const jobs: JobQueue = {
    async add(kind, data, { id, delayMilliseconds, retry } = {}) {
      await (await producerFor(`jobs-${kind}`)).add(kind, data, {
        ...JOB_OPTIONS,
        ...(id && { jobId: id }),
        ...(delayMilliseconds && { delay: delayMilliseconds }),
        ...(retry && {
          attempts: retry.attempts,
          backoff: { type: "exponential", delay: retry.firstPauseMilliseconds },
        }),
      });
    },
    async work(kind, run) {
      const process: Processor = ({ data }) =>
        run(data).catch((err) => {
          log.warn({ err, kind }, "A background job failed");
          throw err;
        });
      const worker = await startWorker(`jobs-${kind}`, process, JOBS_AT_ONCE);
      return () => closeWorker(worker);
    },
  };

  return {
    jobs,

    async add(gatewayId, job) {
      await (await producerFor(nameOf(gatewayId))).add("command", job, JOB_OPTIONS);
    },

    async work(gatewayId, deliver) {
      const process: Processor = ({ data }) => {
        const job = data as CommandJob;
        return deliver(job).catch((err) => log.error({ err, commandId: job.commandId }, "A command was not delivered"));
      };
      const worker = await startWorker(nameOf(gatewayId), process, 1);
      return async () => {
        await closeWorker(worker);
        await producerFor(nameOf(gatewayId))
          .then((producer) => producer.obliterate({ force: true }))
          .catch(report);
        await closeProducer(nameOf(gatewayId));
      };
    },

    async close() {
      await Promise.all([...[...workers].map(closeWorker), ...[...producers.keys()].map(closeProducer)]);
    },
  };
}
