/** Without a shared Redis, an admin command reaches the running server's bus through Postgres. */
import type pg from "pg";
import type { Logger } from "../monitoring/log.ts";
import { type Bus, createLocalBus } from "./bus.ts";

const CHANNEL = "handback_admin";

/** For the command. `close` waits until all that was published has gone out. */
export function createAdminBus(pool: pg.Pool, log: Logger): Bus & { close(): Promise<unknown> } {
  let sent: Promise<unknown> = Promise.resolve();
  function publish(topic: string, payload: Buffer): void {
    const message = `${topic} ${payload.toString("base64")}`;
    sent = sent
      .then(() => pool.query("SELECT pg_notify($1, $2)", [CHANNEL, message]))
      .catch((err) => log.warn({ err }, "Could not tell the server of a change"));
  }
  return { ...createLocalBus(log), publish, close: () => sent };
}

/** For the server, on a connection that it keeps open. */
export async function hearAdminCommands(client: pg.Client, bus: Bus): Promise<void> {
  client.on("notification", ({ payload: message = "" }) => {
    const [topic = "", payload = ""] = message.split(" ");
    bus.publish(topic, Buffer.from(payload, "base64"));
  });
  await client.query(`LISTEN ${CHANNEL}`);
}
