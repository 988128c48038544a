/** What operations stand on. Made once for the process. */

import type { Database } from "@handback/db/database";
import type { RemoteStart } from "@handback/protocol/trust/settings";
import type { PoolShares } from "../platform/database/pool-shares.ts";
import type { FileStore } from "../platform/files/file-store.ts";
import type { Throttle } from "../platform/limits/throttle.ts";
import type { Mail } from "../platform/mail/mail.ts";
import type { Metrics } from "../platform/monitoring/metrics.ts";
import type { PushSender } from "../platform/network/web-push.ts";
import type { Platform } from "../platform/platform.ts";

/** Set by `handback-cloud up` while the server has no account. */
export interface FirstRun {
  /** In the fragment of the link that was printed. */
  secret: string;
  /** Pairs the computer that the server runs on, and returns the address at which a browser links to it. */
  connectComputer?(choice: { pairingCode: string; remoteStart: RemoteStart }): Promise<string>;
}

export interface Services extends Pick<Platform, "config" | "keys" | "bus" | "rates" | "queue" | "jobs" | "log"> {
  database: Database;
  /** While true, whatever needs the database fails at once. */
  isDatabaseAway(): boolean;
  files: FileStore;
  throttle: Throttle;
  /** Set if the server has an SMTP_URL. */
  mail?: Mail | undefined;
  push: PushSender;
  poolShares: PoolShares;
  metrics: Metrics;
  /** Aborted when the process is about to end, so that whatever waits answers now. */
  stopping: AbortController;
  now(): Date;
  firstRun?: FirstRun | undefined;
}
