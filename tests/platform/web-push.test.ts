// What Apple's push service asks of a sender's token.
import { expect, onTestFinished, test, vi } from "vitest";
import { createPushSender } from "../../apps/cloud/src/platform/network/web-push.ts";
import { deriveKeys } from "../../apps/cloud/src/platform/secrets/keys.ts";
import { makePushBrowser, PUBLIC_ADDRESS } from "../support/push-service.ts";

const HOUR = 60 * 60_000;

function senderAt(url: string) {
  const post = vi.fn(async (_url, _address, _request) => 201);
  const sender = createPushSender(deriveKeys("a secret".repeat(4)), url, {
    resolve: async () => [PUBLIC_ADDRESS],
    post,
  });
  return async (endpoint = "https://push.invalid/one") => {
    await sender.send({ ...makePushBrowser().address, endpoint }, "{}", { seconds: 1, isUrgent: false });
    const token = post.mock.lastCall[2].headers.Authorization;
    return { token, ...JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString()) };
  };
}

test.each([
  "http://localhost:3000",
  "https://localhost",
  "https://handback.localhost:8443",
  "https://mac.local",
  "https://nas.home.arpa",
  "https://nas",
  "https://192.168.1.5",
  "https://[fd00::1]",
])("a server at %s does not give that as its contact", async (url) => {
  expect((await senderAt(url)()).sub).toBe("mailto:nobody@example.com");
});

test("a token names a public server, and serves one push service for hours but not until it expires", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const send = senderAt("https://box.tail1234.ts.net");
  const first = await send();
  expect(first).toMatchObject({ sub: "https://box.tail1234.ts.net", aud: "https://push.invalid" });
  expect((await send("https://other.invalid/one")).aud).toBe("https://other.invalid");
  vi.setSystemTime(Date.now() + 2 * HOUR);
  expect((await send("https://push.invalid/two")).token).toBe(first.token);
  vi.setSystemTime(first.exp * 1000 - HOUR);
  expect((await send()).exp).toBeGreaterThan(first.exp);
});
