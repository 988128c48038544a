// The resolver and the transport are stubs: nothing here connects anywhere.
import { expect, test, vi } from "vitest";
import { fetchPublicText, INTERNET, postPublic } from "../../apps/cloud/src/platform/network/public-fetch.ts";

const https = vi.hoisted(() => ({ get: vi.fn(), request: vi.fn() }));
vi.mock("node:https", () => https);

const PUBLIC = "93.184.215.14";
const ADDRESS = new URL("https://app.example.com/client.json");
const LIMITS = { bytes: 100, milliseconds: 60_000 };

function stub(addresses: string[], status = 200, body: unknown = [Buffer.from("\uFEFF{}")]) {
  return { resolve: vi.fn(async () => addresses), get: vi.fn(async () => ({ status, body })) };
}

test.each(
  `127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 198.18.0.1 224.0.0.1
   :: ::1 fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1::`.split(/\s+/),
)("a name that resolves to %s is not connected to, even beside a public address", async (address) => {
  for (const network of [stub([address]), stub([PUBLIC, address])]) {
    await expect(fetchPublicText(ADDRESS, LIMITS, network)).rejects.toThrow("public address");
    expect(network.get).not.toHaveBeenCalled();
  }
});

test.each(["http://app.example.com/a", "https://10.0.0.1/a", "https://0x7f.1/a", "https://[::1]/a"])(
  "%s is not fetched",
  async (url) => {
    const network = stub([PUBLIC]);
    await expect(fetchPublicText(new URL(url), LIMITS, network)).rejects.toThrow("public address");
    expect(network.get).not.toHaveBeenCalled();
  },
);

test("the connection goes to the address that was checked, under the name's certificate", async () => {
  const { EventEmitter } = await import("node:events");
  https.get.mockImplementation(() => {
    const request = new EventEmitter();
    setImmediate(() => request.emit("response", Object.assign([Buffer.from("\uFEFF{}")], { statusCode: 200 })));
    return request;
  });
  const { resolve } = stub([PUBLIC]);
  expect(await fetchPublicText(ADDRESS, LIMITS, { resolve, get: INTERNET.get })).toBe("{}");
  expect(resolve).toHaveBeenCalledOnce();
  expect(https.get).toHaveBeenCalledExactlyOnceWith(
    ADDRESS,
    expect.objectContaining({ hostname: PUBLIC, servername: ADDRESS.hostname }),
  );
});

test("a post goes to the address that was checked too, with its body and headers", async () => {
  const { PassThrough } = await import("node:stream");
  const request = new PassThrough();
  request.on("finish", () => request.emit("response", Object.assign(new PassThrough(), { statusCode: 201 })));
  https.request.mockReturnValue(request);
  const posting = { headers: { TTL: 60 }, body: Buffer.from("sealed") };
  expect(await postPublic(ADDRESS, posting, 60_000, { ...stub([PUBLIC]), post: INTERNET.post })).toBe(201);
  expect(String(request.read())).toBe("sealed");
  expect(https.request.mock.calls).toMatchObject([
    [
      ADDRESS,
      { method: "POST", hostname: PUBLIC, servername: ADDRESS.hostname, headers: { TTL: 60, host: ADDRESS.host } },
    ],
  ]);
});

test("a redirect is not followed", async () => {
  const network = stub([PUBLIC], 302);
  await expect(fetchPublicText(ADDRESS, LIMITS, network)).rejects.toThrow("status 302");
  expect(network.get).toHaveBeenCalledOnce();
});

test("an endless body is cut off, and its connection closed", async () => {
  function* endless() {
    for (;;) yield Buffer.alloc(10);
  }
  const network = stub([PUBLIC], 200, endless());
  await expect(fetchPublicText(ADDRESS, LIMITS, network)).rejects.toThrow("larger than 100 bytes");
  expect(network.get.mock.calls[0][2].aborted).toBe(true);
});

test.each(["resolve", "get"])("a %s that never answers is given up on", async (step) => {
  const network = { ...stub([PUBLIC]), [step]: () => new Promise(() => {}) };
  await expect(fetchPublicText(ADDRESS, { ...LIMITS, milliseconds: 1 }, network)).rejects.toThrow("not be reached");
});
