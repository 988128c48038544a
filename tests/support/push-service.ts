// A stand-in for a browser's push service, on loopback, and the browsers' keys with which its messages are read.
import { createECDH, randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import ece from "http_ece";

/** What the stubbed resolver answers. Nothing connects to it. */
export const PUBLIC_ADDRESS = "93.184.215.14";

export function makePushBrowser() {
  const privateKey = createECDH("prime256v1");
  const keys = { p256dh: privateKey.generateKeys("base64url"), auth: randomBytes(16).toString("base64url") };
  return {
    address: { endpoint: `https://push.invalid/${randomUUID()}`, keys },
    decrypt: (body: Buffer) =>
      JSON.parse(ece.decrypt(body, { version: "aes128gcm", privateKey, authSecret: keys.auth }).toString()),
  };
}

export async function startPushService() {
  const devices = new Map<string, { status: number; posts: { headers; body: Buffer }[] }>();
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const device = devices.get(request.url);
    const body = await buffer(request);
    device.posts.push({ headers: request.headers, body });
    response.writeHead(device.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    /** Whatever the guard lets through arrives here. */
    network: {
      resolve: async () => [PUBLIC_ADDRESS],
      post: async (url: URL, _address: string, { headers, body }) =>
        (await fetch(origin + url.pathname, { method: "POST", headers, body })).status,
    },
    addDevice() {
      const { address, decrypt } = makePushBrowser();
      const device = { address, status: 201, posts: [], read: () => device.posts.map(({ body }) => decrypt(body)) };
      devices.set(new URL(address.endpoint).pathname, device);
      return device;
    },
    close: () => server.close().closeAllConnections(),
  };
}
