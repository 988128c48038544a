import { expect, test } from "vitest";
import { parseConfig } from "./config.ts";

test("blank values count as unset", () => {
  const blank = { HOST: "", PORT: " ", HANDBACK_URL: "\r", HANDBACK_SIGNUP: "", HANDBACK_SECRET: "", DATABASE_URL: "" };
  expect(parseConfig(blank)).toEqual(parseConfig({}));
  expect(parseConfig({})).toMatchObject({
    host: "127.0.0.1",
    port: 4747,
    url: "http://localhost:4747",
    signup: "invite",
  });
});

test("values are taken as people type them", () => {
  const typed = {
    PORT: "8080\r",
    HANDBACK_URL: " HTTPS://Handback.Example.com/ ",
    HANDBACK_SIGNUP: "Open",
    HOST: "[::1]",
  };
  expect(parseConfig(typed)).toMatchObject({
    port: 8080,
    url: "https://handback.example.com",
    signup: "open",
    host: "::1",
  });
});

test("a database may be named by its socket", () => {
  const DATABASE_URL = "postgres://owner@/handback?host=/run/postgresql";
  expect(parseConfig({ DATABASE_URL }).databaseUrl).toBe(DATABASE_URL);
});

test.each([
  ["PORT", "0"],
  ["PORT", "65536"],
  ["PORT", "80a"],
  ["HANDBACK_URL", "handback.example.com"],
  ["HANDBACK_URL", "http://handback.example.com"],
  ["HANDBACK_URL", "http://127.0.0.1.example.com"],
  ["HANDBACK_URL", "https://example.com/handback"],
  ["HANDBACK_URL", "https://owner:hunter2@example.com"],
  ["HANDBACK_SIGNUP", "yes"],
  ["HANDBACK_SECRET", "hunter2"],
  ["DATABASE_URL", "mysql://owner:hunter2@localhost/handback"],
  ["DATABASE_URL", "postgres://owner:hunter2#@localhost/handback"],
  ["DATABASE_URL", "postgres://owner:123/hunter2@localhost/handback"],
  ["DATABASE_URL", "postgres://owner:123?hunter2@localhost/handback"],
  ["DATABASE_URL", "postgres://owner:hunter2%ff@localhost/handback"],
  ["REDIS_URL", "localhost:6379"],
])("%s=%s is refused by name, without repeating a password", (name, value) => {
  expect(() => parseConfig({ [name]: value })).toThrow(new RegExp(`^${name} (?!.*hunter2)`));
});
