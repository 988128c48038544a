import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";

const MARKED = "MARKED text\n    at MARKED (/MARKED.js:1:1)";

let cloud: TestCloud;
beforeAll(async () => {
  cloud = await startTestCloud();
});
afterAll(() => cloud.close());

const prisma = (work) => cloud.services.database.asServer(work);

test.each([
  ["Prisma's check of arguments", () => prisma((db) => db.task.create({ data: { title: MARKED } })), "ValidationError"],
  ["Postgres through Prisma", () => prisma((db) => db.user.findFirst({ where: { id: MARKED } })), "22P02"],
  ["a raw query", () => prisma((db) => db.query`SELECT ${MARKED}::int`), "22P02"],
  ["Postgres", () => cloud.platform.pool.query("SELECT $1::uuid", [MARKED]), "22P02"],
  [
    "a broken constraint",
    () => cloud.platform.pool.query("INSERT INTO throttles (key) VALUES ($1), ($1)", [MARKED]),
    "throttles_pkey",
  ],
  ["JSON", async () => JSON.parse(MARKED), "SyntaxError"],
  ["zod", async () => z.strictObject({}).parse({ [MARKED]: 1 }), "ZodError"],
  ["Node's check of arguments", async () => Buffer.alloc(MARKED), "ERR_INVALID_ARG_TYPE"],
  ["an address", () => fetch(`http://user:MARKED@127.0.0.1:${cloud.services.config.port}/`), "includes credentials"],
  ["a cause", () => Promise.reject(new Error("It failed", { cause: new Error(`Bad "${MARKED}"`) })), "It failed"],
])("an error from %s is logged without the text that caused it", async (_source, fail, kept) => {
  const err = await fail().catch((error) => error);
  expect(JSON.stringify([err.stack, err.detail, err.cause?.stack])).toContain("MARKED");
  let line = "";
  createLogger("info", { write: (text) => (line += text) }).error({ err }, "failed");
  expect(line).toContain(kept);
  expect(line).not.toContain("MARKED");
});
