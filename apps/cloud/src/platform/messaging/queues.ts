/** Names a command that is stored in Postgres. A job carries nothing else, so a forged one gains nothing. */
export interface CommandJob {
  commandId: string;
}

/** One queue per gateway, which tells it to pass a command to a computer whose socket it holds. */
export interface CommandQueue {
  add(gatewayId: string, job: CommandJob): Promise<void>;
  /** Works this gateway's queue until the returned function is called, which also removes the queue. */
  work(gatewayId: string, deliver: (job: CommandJob) => Promise<void>): Promise<() => Promise<void>>;
}

/** Work that any one process does in the background, such as sending a mail. */
export interface JobOptions {
  /** While a job of this id waits or runs, adding another does nothing. No colons, and not a bare number. */
  id?: string;
  delayMilliseconds?: number;
  /** How often it is tried in all while its work throws, and the first pause, which then doubles. Once if left out. */
  retry?: { attempts: number; firstPauseMilliseconds: number };
}

/**
 * A job is JSON in Redis or Postgres: it holds no secret in clear, and is not believed. It may run twice, and is lost
 * when Redis is emptied, so what has to happen is also kept in a table.
 */
export interface JobQueue {
  /** Rejects while the queue is out of reach. */
  add(kind: string, data: object, options?: JobOptions): Promise<void>;
  /** Runs jobs of this kind, a few at a time, until the returned function is called. Waiting jobs stay. */
  work(kind: string, run: (data: unknown) => Promise<void>): Promise<() => Promise<void>>;
}
