import { expect, test } from "vitest";
import { findMentions, handleFor, suggestMentions } from "./mentions.ts";

const members = ["Ann", "Ann Lee", "José Ruiz", "Kim", "Kim", "ann0@example.com"].map((name, index) => ({
  userId: String(index),
  name,
  email: `ann${index}@example.com`,
}));

test.each([
  ["@Ann, look", ["0"]],
  ["(@ANN  LEE) and **@ann lee**.", ["1"]],
  ["@Jose\u0301?", ["2"]],
  ["@Kim is two people, @ann4@example.com.", ["4"]],
  ["@ann0@example.com", ["0"]],
  ["@Annabel, me@ann, @ann/package, example.com/@ann, `@Ann`\n```\n@Ann", []],
])("%j mentions %j", (text, ids) => {
  expect(findMentions(text, members).map(({ userId }) => userId)).toEqual(ids);
});

test("what the chooser writes mentions the one who was chosen", () => {
  for (const member of members) expect(findMentions(`@${handleFor(member, members)} hi`, members)).toEqual([member]);
});

test("the chooser offers those with a name that begins as typed, until the mention is over", () => {
  expect(suggestMentions("Ask @ru", members)).toEqual({ start: 4, members: [members[2]] });
  expect(suggestMentions("Ask @Kim about", members).members).toEqual([]);
});
