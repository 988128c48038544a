import { randomUUID } from "node:crypto";
import { VIEWING_MILLISECONDS } from "@handback/protocol/commands/actions";
import { expect, test, vi } from "vitest";
import { makePasskey } from "../../../../tests/support/passkey.ts";
import { scratchHome } from "../../test/scratch-home.ts";
import { pairingFile } from "../store/pairing.ts";
import { Settings } from "../store/settings.ts";
import { LinkedBrowsers } from "./linked-browsers.ts";
import { Proofs } from "./proofs.ts";

const ORIGIN = "https://handback.example.com";
const HOUR = 60 * 60_000;
const VIEW = { type: "view_terminal" };

function setUp() {
  const paths = scratchHome();
  const time = { now: 1000 * HOUR };
  const now = () => time.now;
  const [computerId, passkey, settings] = [randomUUID(), makePasskey(ORIGIN), new Settings(paths)];
  const keys = { cloudKey: "AAAA", privateKey: "AAAA", authenticators: [{ id: "AAAA", name: "Phone" }] };
  pairingFile(paths).write({ computerId, name: "", account: "", url: ORIGIN, passkeys: [passkey.identity], ...keys });
  const proofs = new Proofs({ paths, settings, browsers: new LinkedBrowsers(paths, now) }, now);
  const opened = (order, claims = {}, viewingSigner = null) => ({
    order: { computerId, ...order },
    orderText: "the order",
    sender: { kind: "person", name: "Owner", ...claims },
    browserKey: "browser",
    viewingSigner,
  });
  const touch = async (order) => proofs.identify(opened(order, { passkey: await passkey.touchOrder("the order") }));
  const proofOf = async (action, viewingSigner) => (await proofs.identify(opened({ action }, {}, viewingSigner))).proof;
  return { time, settings, proofs, opened, touch, proofOf };
}

test("a touch lets the key that its order names view, and nothing more, for 12 hours from the touch", async () => {
  const { time, touch, proofOf } = setUp();
  const touchedAt = time.now;
  time.now += 5 * 60_000;
  await touch({ action: { type: "start" }, expiresAt: touchedAt + 10 * 60_000, viewingKey: "named" });
  time.now = touchedAt + VIEWING_MILLISECONDS - 1;
  const allowLook = { type: "allow", action: { type: "confirm", power: "view" } };
  expect(await proofOf(VIEW, "named")).toBe("passkey");
  for (const [action, key] of [
    [VIEW, "browser"],
    [VIEW, null],
    [{ type: "interrupt" }, "named"],
    [allowLook, "named"],
  ]) {
    expect(await proofOf(action, key)).toBe("none");
  }
  time.now += 1;
  expect(await proofOf(VIEW, "named")).toBe("none");
});

test("a server that holds its time still in the future does not stretch the 12 hours", async () => {
  const { time, touch, proofOf } = setUp();
  time.now = Date.now() + 9000 * HOUR;
  await touch({ action: { type: "start" }, expiresAt: time.now + 10 * 60_000, viewingKey: "named" });
  expect(await proofOf(VIEW, "named")).toBe("passkey");
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + VIEWING_MILLISECONDS);
  expect(await proofOf(VIEW, "named")).toBe("none");
  vi.restoreAllMocks();
});

test("viewing by a code ends when a passkey is required, and does not come back", async () => {
  const { settings, proofs, opened, proofOf } = setUp();
  const withCode = opened({ action: VIEW }, { authenticator: "AAAA" });
  proofs.grantViewing(withCode, await proofs.identify(withCode));
  expect(await proofOf(VIEW, null)).toBe("code");
  await settings.change({ "two-factor": "passkey" });
  proofs.review();
  await settings.change({ "two-factor": "code" });
  expect(await proofOf(VIEW, null)).toBe("none");
});
