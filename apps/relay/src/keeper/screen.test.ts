import serialize from "@xterm/addon-serialize";
import headless from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Screen } from "./screen.ts";
import { isPlain, withoutScrolledOutRows } from "./scrolled-out-rows.ts";

const SIZE = { columns: 12, rows: 5 };

async function drawn(text: string, scrollback: number): Promise<string> {
  const terminal = new headless.Terminal({ cols: SIZE.columns, rows: SIZE.rows, scrollback, allowProposedApi: true });
  const serializer = new serialize.SerializeAddon();
  terminal.loadAddon(serializer);
  await new Promise<void>((resolve) => terminal.write(text, resolve));
  return serializer.serialize();
}

function openScreen() {
  const pieces: string[] = [];
  const ignore = () => {};
  const output = (text: string) => pieces.push(text);
  return { pieces, screen: new Screen(SIZE, { answer: ignore, status: ignore, title: ignore, drawn: ignore, output }) };
}

test("leaving out the rows that scroll out at once changes nothing on a terminal", async () => {
  const modes = [
    "\x1b[31;44m",
    "\x1b[?7l",
    "\x1b[4h",
    "\x1b[?1049h",
    "\x1b[3;5r",
    "\x1b[H",
    "old\r\n".repeat(9),
    "half",
  ];
  const line = fc.string({ unit: fc.constantFrom("a", "b", " ", "漢", "\u0301", "\t", "\r", "\n"), maxLength: 30 });
  const lines = fc.array(line, { minLength: 20, maxLength: 40 });
  const run = fc.string({ minLength: 210, maxLength: 400 });
  const longLine = fc.tuple(line, run, line).map((parts) => [parts.join("")]);
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(modes), fc.oneof(lines, longLine), async (before, flood) => {
      const text = flood.join("\r\n");
      const shortened = withoutScrolledOutRows(text, SIZE, 4);
      expect(isPlain(text)).toBe(true);
      expect(shortened.length).toBeLessThan(text.length);
      expect(await drawn(before.join("") + shortened, 4)).toBe(await drawn(before.join("") + text, 4));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a key's echo reaches viewers before it is drawn, and a viewer who comes between gets it once, without queries", async () => {
  const { screen, pieces } = openScreen();
  screen.write("a\x1b[6n");
  expect([pieces, screen.text(), screen.snapshot()]).toEqual([["a"], "", "a"]);
  await screen.settle();
  expect([pieces, screen.text(), screen.snapshot()]).toEqual([["a"], "a", "a"]);
});

test("a flood reaches viewers whole, and a colour set in the middle of it is on the screen at its end", async () => {
  const { screen, pieces } = openScreen();
  const lines = Array.from({ length: 30_000 }, (_, index) => `${index === 9000 ? "\x1b[31m" : ""}line ${index}\r\n`);
  for (const line of lines) screen.write(line);
  const [joinedAt, joined] = [pieces.length, screen.snapshot()];
  await screen.settle();
  expect(pieces.join("")).toBe(lines.join(""));
  expect(pieces.length).toBeLessThan(lines.length);
  expect(screen.snapshot()).toBe(await drawn(lines.join(""), 2000));
  expect(await drawn(joined + pieces.slice(joinedAt).join(""), 2000)).toBe(screen.snapshot());
});
