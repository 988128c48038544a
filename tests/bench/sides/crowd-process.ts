// Runs the relay's own link, with its handshake, pings and backoff, once for each computer of the crowd.
import crypto, { randomUUID } from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { CloudLink } from "../../../apps/relay/src/link/cloud-link.ts";

// Real computers bring their own processors. These share the server's, so each key is parsed once, and no stack is kept.
for (const name of ["createPrivateKey", "createPublicKey"]) {
  const parse = crypto[name];
  const parsed = new Map<string, crypto.KeyObject>();
  crypto[name] = (input) => {
    const text = input.key.toString("base64");
    if (!parsed.has(text)) parsed.set(text, parse(input));
    return parsed.get(text);
  };
}
syncBuiltinESMExports();
Error.stackTraceLimit = 0;

const ignore = () => {};
/** These computers have no outbox to deliver, and check no command's expiry. */
const outboxSender = { connect: ignore, disconnect: ignore };
const clock = { wasOtherThan: () => false, synchronize: ignore };

const links: CloudLink[] = [];
let welcomes = 0;

process.on("message", async ({ pairing, description, computerIds = [] }) => {
  for (const computerId of computerIds) {
    const link = new CloudLink(randomUUID(), outboxSender, clock, ignore);
    link.on("up", () => {
      welcomes += 1;
      link.connection.send({ type: "describe", description });
    });
    link.follow({ ...pairing, computerId });
    links.push(link);
    await nextTurn();
  }
  process.send({ linked: links.filter(({ connection }) => connection).length, welcomes });
});
process.on("disconnect", () => process.exit());
process.send("ready");
