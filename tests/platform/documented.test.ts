// Whatever the two programs offer is in the docs. The lists come from their own help and settings.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { projectSettings } from "../../apps/relay/src/store/project-settings.ts";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { outputOf } from "../support/program.ts";
import { prepareSystem } from "../support/system.ts";

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(REPOSITORY_ROOT, "docs")).map((name) => `docs/${name}`),
];
const docs = pages
  .filter((page) => page.endsWith(".md"))
  .map((page) => readFileSync(join(REPOSITORY_ROOT, page), "utf8"))
  .join("\n");
const system = await prepareSystem();

const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);

function expectDocumented(names: string[], before: string, sample: string) {
  expect(names).toContain(sample);
  expect(names.filter((name) => !new RegExp(`${before}${name}(?![\\w-])`).test(docs))).toEqual([]);
}

/** Each command with its help. One whose line in its parent's list shows neither options nor commands needs no run. */
async function helpOf(run, words: string[] = []): Promise<{ command: string; help: string }[]> {
  const help = await outputOf(run([...words, "--help"]));
  const all = [{ command: words.join(" "), help }];
  const listed = /^Commands:\n((?: .*\n?)+)/m.exec(help)?.[1] ?? "";
  for (const [, name, usage] of listed.matchAll(/^ {2}(?!help\b)([\w-]+)((?: \S+)*)/gm)) {
    if (usage.startsWith(" <")) all.push({ command: [...words, name].join(" "), help: "" });
    else all.push(...(await helpOf(run, [...words, name])));
  }
  return all;
}

test.each([
  ["handback-cloud", system.cloud, "admin pair-code", "--no-relay"],
  ["handback", system.handback, "service install", "--watch"],
])("every command and option of %s", async (program, run, command, option) => {
  const helps = await helpOf(run);
  expectDocumented(
    helps.slice(1).map((one) => one.command),
    `(\`|${program} )`,
    command,
  );
  expectDocumented([...new Set(helps.flatMap(({ help }) => found(help, /^ {2}(?:-\w, )?(--[\w-]+)/gm)))], "", option);
});

test("every variable that the server reads", () => {
  const read = new Set<string>();
  const given = {
    SMTP_URL: "smtp://localhost",
    HANDBACK_METRICS_PORT: "9000",
    HANDBACK_OIDC_ISSUER: "https://example.com",
  };
  const get = (_target, name: string) => {
    if (/^(?!XDG_|HOME$)[A-Z][A-Z_\d]+$/.test(name)) read.add(name);
    return /_CLIENT_/.test(name) ? "made-up" : given[name];
  };
  parseConfig(new Proxy({}, { get }));
  expectDocumented([...read], "", "HANDBACK_SIGNUP");
});

test("every setting of a computer and of a project", async () => {
  const settings = Object.keys(JSON.parse(await outputOf(system.handback(["config", "list", "--json"]))));
  expectDocumented(
    settings.map((key) => key.replace(/^agents\.\w+/, "agents.NAME")),
    "`",
    "max-sessions",
  );
  expectDocumented(Object.keys(projectSettings.shape), "`", "isolate");
});
