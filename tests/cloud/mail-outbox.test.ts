// Delivery, on both queues: what it survives, and what it will not do.
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { deliver } from "../../apps/cloud/src/platform/mail/smtp.ts";
import { createServices } from "../../apps/cloud/src/server/create-services.ts";
import { startMailServer } from "../support/mail-server.ts";
import { openTestPlatform } from "../support/platform.ts";
import { queryOnce } from "../support/postgres.ts";
import { startTestRedis } from "../support/redis.ts";

const LINK = "http://localhost/invite#a-secret";
const PATIENT = { timeout: 20_000 };
const invitation = (to: string, subject = "Hello") => ({ kind: "invitation", to, subject, text: `${LINK}\n` }) as const;

async function open(env = {}) {
  const smtp = await startMailServer();
  const platform = await openTestPlatform({ SMTP_URL: smtp.url, SMTP_FROM: "Tasks <tasks@example.com>", ...env });
  const sql = (statement: string) => queryOnce(platform.database.superuserUrl, statement);
  const stops = [];
  onTestFinished(async () => {
    for (const stop of stops) await stop();
    await platform.close();
    await smtp.stop();
  });
  async function work() {
    stops.push(await createServices(platform).mail.work(async (given) => given));
    return () => stops.pop()();
  }
  const emptied = () => vi.waitFor(async () => expect(await sql("SELECT 1 FROM letters")).toEqual([]), PATIENT);
  return { smtp, platform, sql, work, emptied, mail: createServices(platform).mail };
}

test("a mail is tried again until the mail server is back, and arrives once", async () => {
  const { smtp, mail, work, sql, emptied } = await open();
  await work();
  await smtp.stop();
  await mail.send(invitation("a@example.com"), "asker");
  await vi.waitFor(async () => expect(await sql("SELECT 1 FROM letters WHERE attempts > 1")).toHaveLength(1), PATIENT);
  await smtp.start();
  await emptied();
  expect(smtp.received).toMatchObject([{ link: LINK, html: false, from: { text: '"Tasks" <tasks@example.com>' } }]);
});

test("a waiting mail is stored unreadably, and outlives an emptied Redis and a restart", {
  tags: ["services"],
}, async () => {
  const server = await startTestRedis();
  onTestFinished(() => server.stop());
  const { smtp, mail, work, sql, emptied } = await open({ REDIS_URL: server.url, HANDBACK_SECRET: "s".repeat(32) });
  const redis = new Redis(server.url);
  onTestFinished(() => redis.disconnect());
  await mail.send(invitation("a@example.com"), "asker");
  const hashes = await redis.scan(0, "COUNT", 1000, "TYPE", "hash");
  const jobs = JSON.stringify(await Promise.all(hashes[1].map((key) => redis.hgetall(key))));
  const [row] = await sql("SELECT id, encode(sealed, 'escape') AS sealed FROM letters");
  expect(jobs).toContain(row.id);
  expect(jobs + row.sealed).not.toMatch(/a-secret|example\.com/);
  await redis.flushall();
  await work();
  await work();
  await emptied();
  expect(smtp.received).toMatchObject([{ link: LINK }]);
});

test("text adds no header or recipient, and a recipient that is refused for good is given up", async () => {
  const { smtp, mail, work, emptied } = await open();
  await work();
  await mail.send(invitation("a@example.com", "Hi\r\nBcc: b@example.com"), "asker");
  await mail.send(invitation("unknown@example.com"), "asker");
  for (const to of ["x,b@example.com", "x<b@example.com>", "b@example.com(x.example.org)", "b@example.com\r\nX:y"]) {
    await expect(mail.send(invitation(to), "asker"), to).rejects.toMatchObject({ code: "invalid_input" });
  }
  await emptied();
  expect(smtp.received.map(({ recipients, bcc }) => [recipients, bcc])).toEqual([[["a@example.com"], undefined]]);
});

test("a mailbox and an asker each have a share, however it is spelt and however many ask at once", async () => {
  const { mail } = await open();
  const passed = async (sends) =>
    (await Promise.allSettled(sends)).filter(({ status }) => status === "fulfilled").length;
  const spellings = ["ab@example.com", "a.b@example.com", "ab+1@example.com", "ab+2@example.com.", "AB@example.com"];
  expect(await passed(spellings.map((to) => mail.send(invitation(to), to)))).toBe(3);
  await mail.send({ kind: "reset", to: "ab@example.com" }, "asker");
  const many = Array.from({ length: 52 }, (_, n) => mail.send(invitation(`${n}@example.com`), `2001:db8::${n + 1}`));
  expect(await passed(many)).toBe(50);
});

test.each([
  ["offers no TLS", { disabledCommands: ["STARTTLS"] }, /STARTTLS/],
  ["has a certificate that nobody trusts", {}, /certificate/],
])("where TLS is required, a server that %s gets no password", async (_what, options, reason) => {
  const onAuth = vi.fn((_login, _session, done) => done(null, { user: "anyone" }));
  const smtp = await startMailServer({ ...options, onAuth });
  onTestFinished(smtp.stop);
  const { mail } = parseConfig({ SMTP_URL: `${smtp.url}?tls=required` });
  await expect(deliver(mail, "a@example.com", invitation(""))).rejects.toThrow(reason);
  expect(onAuth).not.toHaveBeenCalled();
});
