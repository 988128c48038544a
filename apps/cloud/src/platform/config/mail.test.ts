import { expect, test } from "vitest";
import { parseConfig } from "./config.ts";

test.each([
  ["smtp://mail.example.com", { port: 587, tls: "required" }],
  ["SMTPS://Mail.Example.com/", { host: "mail.example.com", port: 465, tls: "implicit" }],
  ["smtp://LocalHost:25", { port: 25, tls: "off" }],
  ["smtp://[::1]:25?tls=required", { host: "::1", tls: "required" }],
  ["smtp://127.0.0.1.example.com", { tls: "required" }],
  ["smtp://relay:25?tls=off", { tls: "off" }],
  [" smtp://a%40b:p%2Fq@mail.example.com\r", { login: { user: "a@b", pass: "p/q" } }],
])("SMTP_URL=%s", (SMTP_URL, settings) => {
  expect(parseConfig({ SMTP_URL }).mail).toMatchObject(settings);
});

test.each([
  ["", { name: "Handback", address: "handback@tasks.example.com" }],
  ["a@example.com", { name: "Handback", address: "a@example.com" }],
  ['"Tasks, Inc" <a@example.com>', { name: "Tasks, Inc", address: "a@example.com" }],
])("SMTP_FROM=%s", (SMTP_FROM, from) => {
  const env = { SMTP_URL: "smtp://mail", SMTP_FROM, HANDBACK_URL: "https://tasks.example.com" };
  expect(parseConfig(env).mail.from).toEqual(from);
});

test.each([
  ["SMTP_URL", "mail.example.com:587"],
  ["SMTP_URL", "https://a:hunter2@mail.example.com"],
  ["SMTP_URL", "smtp://a:hunter2%@mail.example.com"],
  ["SMTP_URL", "smtp://a:hunter2@mail.example.com?ignoreTLS=true"],
  ["SMTP_URL", "smtps://a:hunter2@mail.example.com?tls=off"],
  ["SMTP_FROM", "Handback"],
])("%s=%s is refused by name, without repeating a password", (name, value) => {
  expect(() => parseConfig({ SMTP_URL: "smtp://mail", [name]: value })).toThrow(new RegExp(`^${name} (?!.*hunter2)`));
});
