import { Duplex } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Peer } from "./peer.ts";

function openPeer() {
  const written = [];
  const write = (chunk, _, done) => done(void written.push(chunk));
  const socket = new Duplex({ read() {}, write });
  return { peer: new Peer(socket, "other"), socket, written };
}

test("calls and bytes arrive whole and in order, wherever the socket cuts them", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "{", "好") });
  const messages = fc.array(fc.tuple(fc.boolean(), text));
  fc.assert(
    fc.property(messages, fc.integer({ min: 1, max: 100 }), (sent, step) => {
      const [from, to] = [openPeer(), openPeer()];
      const heard = [];
      to.peer.serve({ say: (words) => heard.push(Buffer.from(`<${words}>`)) });
      to.peer.onBytes = (bytes) => heard.push(bytes);
      for (const [isCall, words] of sent) {
        if (isCall) from.peer.tell("say", words);
        else from.peer.sendBytes(Buffer.from(words));
      }
      const all = Buffer.concat(from.written);
      for (let start = 0; start < all.length; start += step) to.socket.emit("data", all.subarray(start, start + step));
      expect(Buffer.concat(heard).toString()).toBe(
        sent.map(([isCall, words]) => (isCall ? `<${words}>` : words)).join(""),
      );
    }),
    { seed: 1 },
  );
});
