// Whatever the two programs offer is in the docs, and whatever a release documented is still offered.
// The lists come from the programs' own help, settings and tools.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { plainSchema } from "@handback/protocol/tools/arguments";
import { TOOL_NAMES } from "@handback/protocol/tools/catalogue";
import { expect, test } from "vitest";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { projectSettings } from "../../apps/relay/src/store/project-settings.ts";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { scripts } from "../../package.json";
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

const RELEASED = readFileSync(join(REPOSITORY_ROOT, "tests/upgrade/0.1.0/names.txt"), "utf8").split("\n");

function releasedNames(kind: string) {
  const names = RELEASED.filter((line) => line.startsWith(`${kind} `)).map((line) => line.slice(kind.length + 1));
  expect(names, kind).not.toEqual([]);
  return names;
}

function expectKept(kind: string, offered: string[]) {
  expect(releasedNames(kind).filter((name) => !offered.includes(name))).toEqual([]);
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
  const optionsIn = (help: string) => found(help, /^ {2}(?:-\w, )?(--[\w-]+)/gm);
  expectDocumented([...new Set(helps.flatMap(({ help }) => optionsIn(help)))], "", option);
  expectKept(
    program,
    helps.flatMap((one) => ["", ...optionsIn(one.help)].map((name) => `${one.command} ${name}`.trim())),
  );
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
  expectKept("server-variable", [...read]);
});

test("every setting of a computer and of a project", async () => {
  const settings = Object.keys(JSON.parse(await outputOf(system.handback(["config", "list", "--json"]))));
  expectDocumented(
    settings.map((key) => key.replace(/^agents\.\w+/, "agents.NAME")),
    "`",
    "max-sessions",
  );
  expectDocumented(Object.keys(projectSettings.shape), "`", "isolate");
  expectKept("setting", settings);
  expectKept("project-setting", Object.keys(projectSettings.shape));
});

/** Such as `status`, `status=todo` and `criteria[].verdict`. */
function parametersOf(schema, path = ""): string[] {
  return [
    ...(schema.enum ?? []).map((value) => `${path}=${value}`),
    ...(schema.anyOf ?? []).flatMap((choice) => parametersOf(choice, path)),
    ...(schema.items ? parametersOf(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => {
      const name = path ? `${path}.${key}` : key;
      return [name, ...parametersOf(inner, name)];
    }),
  ];
}

test("every released tool is still there, with its parameters and their choices", () => {
  expectKept(
    "tool",
    TOOL_NAMES.flatMap((tool) => [tool, ...parametersOf(plainSchema(tool)).map((name) => `${tool} ${name}`)]),
  );
});

test("every released npm script is still there, and the code still names each variable of the other programs", () => {
  expectKept("script", Object.keys(scripts));
  const wanted = releasedNames("other-variable").flatMap((name) => ["-e", name]);
  const words = ["grep", "-how", ...wanted, "--", "apps", "infra", ":!*.test.ts"];
  expectKept("other-variable", execFileSync("git", words, { cwd: REPOSITORY_ROOT, encoding: "utf8" }).split("\n"));
});
