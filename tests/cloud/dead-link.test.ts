import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { watchHeartbeat } from "@handback/protocol/link/heartbeat";
import { expect, onTestFinished, test, vi } from "vitest";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { listComputers } from "../../apps/cloud/src/core/computers/list-computers.ts";
import { pairWireComputer } from "../support/wire.ts";
import { useBench } from "./bench.ts";

const bench = useBench();

/** Passes bytes to the test's cloud until `stall`, and from then on neither passes nor closes anything. */
async function openProxy() {
  const sockets: Socket[] = [];
  const server = createServer((near) => {
    const far = connect(bench.cloud.services.config.port, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stall: () => sockets.map((socket) => socket.unpipe()),
  };
}

test("both ends notice a dead link within 30 seconds, and what was sent meanwhile arrives on the next", async () => {
  const proxy = await openProxy();
  const computer = await pairWireComputer(bench.cloud, bench.user, "far");
  const isOnline = async () => (await listComputers(bench.user.ctx)).find(({ name }) => name === "far").online;
  const task = await bench.addTask();
  const { value: start } = await bench.link.call("prepare_start", { task });

  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const link = await computer.connect({}, proxy.url);
  watchHeartbeat(link.socket);
  for (let beat = 0; beat < 4; beat++) {
    const pinged = Promise.all([once(link.socket, "ping"), once(link.socket, "pong")]);
    vi.advanceTimersByTime(12_000);
    await pinged;
    expect((await link.call("is_watched", {})).ok).toBe(true);
  }

  proxy.stall();
  vi.advanceTimersByTime(30_000);
  vi.useRealTimers();
  expect((await link.closed).code).toBe(1006);
  await expect.poll(isOnline).toBe(false);

  const sent = sendOrder(bench.user.ctx, computer.order(start));
  await expect.poll(async () => (await bench.detail(task)).task.lastLaunch?.state).toBe("pending");
  const again = await computer.connect();
  await again.tell({ type: "outcome", commandId: (await again.nextCommand()).order.id, outcome: { state: "done" } });
  await sent;
  expect((await bench.detail(task)).task.lastLaunch.state).toBe("done");
});
