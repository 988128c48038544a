import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { isRefusal } from "../refusal.ts";
import { matchCriteria } from "./criteria.ts";
import { VERDICTS } from "./vocabulary.ts";

const verdict = fc.constantFrom(...VERDICTS);
const SEEDED = { seed: 1, numRuns: 200 };

test("an item is found by number, wording or a fragment of its own, in any order, and the rest stay unanswered", () => {
  const item = fc.record({ verdict, by: fc.constantFrom("number", "wording", "fragment", "nothing"), order: fc.nat() });
  const property = fc.property(fc.array(item, { maxLength: 20 }), (plans) => {
    const doneWhen = plans.map((_, index) => `The page shows part${index}x.`);
    const answers = plans
      .map((plan, index) => {
        const ways = {
          number: `${index + 1}`,
          wording: `the  PAGE shows part${index}x`,
          fragment: `part${index}x`,
          nothing: "",
        };
        return { ...plan, item: ways[plan.by] };
      })
      .filter((answer) => answer.by !== "nothing")
      .sort((one, other) => one.order - other.order);
    expect(matchCriteria(doneWhen, answers)).toEqual(
      plans.map((plan, index) => ({
        number: index + 1,
        text: doneWhen[index],
        verdict: plan.by === "nothing" ? null : plan.verdict,
        note: null,
      })),
    );
  });
  fc.assert(property, SEEDED);
});

test("with any text, every item is kept as written and no note is lost, or a missing number is refused", () => {
  const text = fc.oneof(fc.string({ unit: "binary", minLength: 1 }), fc.constantFrom("1", "2.", "0", "a", "a b"));
  const property = fc.property(fc.array(text), fc.array(fc.record({ item: text, verdict })), (doneWhen, given) => {
    const answers = given.map((answer, index) => ({ ...answer, note: `note${index}` }));
    let lines: ReturnType<typeof matchCriteria>;
    try {
      lines = matchCriteria(doneWhen, answers);
    } catch (error) {
      expect(isRefusal(error) && error.message).toContain("There is no Done when item");
      return;
    }
    expect(lines.filter((line) => line.number !== null).map((line) => line.text)).toEqual(doneWhen);
    expect(lines.flatMap((line) => line.note?.split("\n") ?? []).sort()).toEqual(
      answers.map(({ note }) => note).sort(),
    );
  });
  fc.assert(property, SEEDED);
});

test("a fragment of several items is an extra line, and the worse of two verdicts stands", () => {
  const lines = matchCriteria(
    ["Tests pass", "Types pass"],
    [
      { item: "pass", verdict: "met" },
      { item: "1", verdict: "partly" },
      { item: "tests", verdict: "met" },
    ],
  );
  expect(lines.map((line) => [line.number, line.verdict])).toEqual([
    [1, "partly"],
    [2, null],
    [null, "met"],
  ]);
});

test("a long quote finds its item, and only its start is searched for", () => {
  const quote = Array.from({ length: 300 }, (_, index) => `word${index}`).join(" ");
  const searches = [vi.spyOn(String.prototype, "includes"), vi.spyOn(String.prototype, "indexOf")];
  const lines = matchCriteria(
    [`It says ${quote}, kindly`, `It says ${quote.slice(0, -1)}`],
    [{ item: quote, verdict: "met" }],
  );
  const sought = searches.flatMap((search) => search.mock.calls.map(([text]) => text.length));
  vi.restoreAllMocks();
  expect(lines.map(({ verdict }) => verdict)).toEqual(["met", null]);
  expect(Math.max(...sought)).toBe(100);
});

test("marks past the thirtieth on one letter are not compared", () => {
  const heaped = (marks: number) => `x${"\u0301".repeat(marks)}`;
  expect(matchCriteria([heaped(40)], [{ item: heaped(3000), verdict: "met" }])).toMatchObject([{ verdict: "met" }]);
});
