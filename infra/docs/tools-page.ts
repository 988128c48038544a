// The tool reference, from the catalogue that the servers publish.
import { type PlainSchema, plainSchema } from "@handback/protocol/tools/arguments";
import { TOOL_NAMES, TOOLS, type ToolName } from "@handback/protocol/tools/catalogue";
import type { Tool } from "@handback/protocol/tools/tool";
import { paragraphs } from "@handback/protocol/wording";
import { table } from "./table.ts";

const INTRODUCTION = `# Tools

These are the MCP tools that an agent gets. There are three kinds of caller:

${table(
  ["Caller", "Connects through", "Reaches"],
  [
    ["launched", "The relay that started it", "Its project. It reports on its own task only."],
    ["local", "`handback mcp`", "The workspace of the folder's project, or else your personal one."],
    ["hosted", "`/api/mcp`, with a token", "The token's workspace."],
  ],
)}

Tools answer in plain text, except those for [worktrees and sessions](sessions.md#let-agents-work-with-each-other), which answer in JSON.
The errors of those tools begin with \`not_found\`, \`invalid_input\`, \`conflict\`, \`refused\`, \`declined\` or \`needs_confirmation\`.
A refusal is a tool error: it changes nothing and says what to do instead. Keys match in any
letter case. A list, an object or a number may be sent as a JSON string. Sizes are in [Limits](limits.md).

The read-only tools, except \`read_more\`, also give structured content, and publish its schema. A \`notice\` in it says what to know before trusting the rest.
A launched session's data holds only what its text does. Claude Code, Codex and Copilot get the text alone, because they would show their model the data in its place or beside it.`;

const EFFECTS: Record<Tool["effect"], string> = {
  reads: "Read-only.",
  adds: "",
  overwrites: "Marked destructive.",
  launches: "Marked open-world, so that clients ask first.",
};

function typeOf(schema: PlainSchema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(", ");
  return schema.items ? `list of ${typeOf(schema.items)}s` : (schema.type ?? "");
}

function parameterRows({ properties = {}, required = [] }: PlainSchema, prefix = ""): string[][] {
  return Object.entries(properties).flatMap(([name, field]) => [
    [`\`${prefix}${name}\`${required.includes(name) ? " (required)" : ""}`, typeOf(field), field.description ?? ""],
    ...parameterRows(field.items ?? field, `${prefix}${name}${field.items ? "[]" : ""}.`),
  ]);
}

function section(name: ToolName): string {
  const { description, effect, callers, queued, atRelay } = TOOLS[name];
  const rows = parameterRows(plainSchema(name));
  const notes = [
    EFFECTS[effect],
    callers && `For ${callers.join(" and ")} callers only.`,
    (queued || (atRelay && callers)) && "A launched session can call it while the server is unreachable.",
  ];
  return paragraphs(
    `## \`${name}\``,
    description,
    notes.filter(Boolean).join(" "),
    rows.length > 0 && table(["Parameter", "Type", "Meaning"], rows),
  );
}

export const TOOLS_PAGE = paragraphs(INTRODUCTION, ...TOOL_NAMES.map(section));
