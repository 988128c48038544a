import { expect, onTestFinished, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { listenPrivately } from "./listen-privately.ts";
import { connectPrivately } from "./private-socket.ts";

test("a caller that may wait reaches a process that begins to listen after it", async () => {
  const { relaySocket } = scratchHome();
  const connecting = connectPrivately(relaySocket, 60_000);
  expect(await connectPrivately(relaySocket)).toBeNull();
  const server = await listenPrivately(relaySocket, (socket) => socket.end());
  onTestFinished(() => void server.close());
  expect(await connecting).not.toBeNull();
  (await connecting).destroy();
});
