import { plainSchema } from "@handback/protocol/tools/arguments";
import { TOOL_NAMES } from "@handback/protocol/tools/catalogue";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import * as waitModule from "../../apps/cloud/src/core/wait-for.ts";
import { useBench } from "./bench.ts";

// No tool waits here, for an answer or for a computer.
vi.spyOn(waitModule, "waitFor").mockImplementation((_services, wait) => wait.read());

const bench = useBench();
const anyText = fc.string({ unit: "binary", minLength: 1 });
const ODD = [
  "a\0b",
  "\ud800",
  "x\udfff",
  "\u001b[2J\u202e<b>'\"\\%_$1😀",
  "__proto__",
  "P1-99999999999999999999",
  '["\\u0000"]',
  "1e999",
  "",
  1e308,
  2 ** 53 - 1,
  -1,
  null,
  [[]],
  JSON.parse('{"__proto__":{"a":1},"toString":1}'),
  ...fc.sample(anyText, { seed: 1, numRuns: 2 }),
];
const FILLER = { step: "A", item: "1", verdict: "met", path: "a.png", url: "https://example.com" };

/** For each place in the schema, however deep, a way to put a value there. */
function placings(schema) {
  const inItems = schema.items ? placings(schema.items).map((place) => (value) => [place(value)]) : [];
  const inFields = Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
    placings(field).map((place) => (value) => ({ ...FILLER, [key]: place(value) })),
  );
  return [(value) => value, ...inItems, ...inFields];
}

test.each(TOOL_NAMES)(
  "%s takes or clearly refuses anything in any parameter",
  async (tool) => {
    const faults = vi.spyOn(bench.cloud.services.log, "error");
    const task = await bench.addTask();
    const launched = await bench.launch(task);
    await launched.call("start_task", { task });
    const usual = {
      task,
      project: bench.project,
      name: "A",
      title: "A",
      summary: "A",
      message: "A",
      question: "A",
      changes: "A",
    };
    const { properties = {} } = plainSchema(tool);
    const base = Object.fromEntries(Object.entries(usual).filter(([key]) => key in properties));
    const inputs = Object.entries(properties).flatMap(([key, field]) =>
      placings(field).flatMap((place) => ODD.map((value) => ({ ...base, [key]: place(value) }))),
    );
    inputs.push({ ...base, "\0\ud800": 1 }, { ...base, constructor: 1 });
    for (const [index, input] of inputs.entries()) {
      const isLaunched = index % 4 === 1 && tool !== "ask_user";
      const { text } = await (index % 4 === 0 ? bench.hosted : isLaunched ? launched : bench.local).attempt(
        tool,
        input,
      );
      expect(text, JSON.stringify(input)).not.toMatch(/again in a moment|undefined|\[object/);
    }
    expect(faults).not.toHaveBeenCalled();
  },
  180_000,
);

test("text that is taken is stored intact", async () => {
  const examples: [string][] = [[ODD[3] as string], ["漢字😀\r\n".repeat(8000)]];
  const property = fc.asyncProperty(
    anyText.filter((text) => !text.includes("\0")),
    async (middle) => {
      const text = `<${middle}>`;
      const item = `<${[...middle].slice(0, 100).join("")}>`;
      const task = `${bench.project}-${/-(\d+)/.exec(await bench.hosted.call("create_task", { project: bench.project, title: "A", description: text, done_when: [item] }))[1]}`;
      expect(await bench.local.call("start_task", { task })).toContain(text);
      await bench.hosted.call("finish_task", {
        task,
        summary: item,
        details: text,
        verify: [item],
        criteria: [{ item, verdict: "met", note: item }],
      });
      expect((await bench.detail(task)).reports).toMatchObject([
        { summary: item, details: text, verify: [item], criteria: [{ number: 1, text: item, note: item }] },
      ]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 12, examples, endOnFailure: true });
});
