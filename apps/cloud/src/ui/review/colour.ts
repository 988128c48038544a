/** Colours a file's lines, and marks the words that changed. Some code makes this very slow, so only a worker calls it. */
import { type HunkData, type HunkTokens, markEdits, type TokenNode, tokenize } from "react-diff-view";
import { refractor } from "refractor";
import docker from "refractor/lang/docker.js";
import jsx from "refractor/lang/jsx.js";
import toml from "refractor/lang/toml.js";
import tsx from "refractor/lang/tsx.js";
import { COLOURED } from "./diff-limits.ts";

for (const grammar of [docker, jsx, toml, tsx]) refractor.register(grammar);

/** Endings that are no name of their language in refractor. */
const LANGUAGES = new Map(
  Object.entries({
    cjs: "js",
    mjs: "js",
    cts: "ts",
    mts: "ts",
    h: "c",
    cc: "cpp",
    hpp: "cpp",
    rs: "rust",
    pl: "perl",
    m: "objc",
    zsh: "bash",
    vue: "html",
    svelte: "html",
    jsonc: "json",
  }),
);

function isTooMuch(hunks: HunkData[]): boolean {
  const lengths = hunks.flatMap(({ changes }) => changes.map(({ content }) => content.length));
  return (
    lengths.some((length) => length > COLOURED.lineLength) ||
    lengths.reduce((total, length) => total + length + 1, 0) > COLOURED.characters ||
    hunks.some(({ oldStart, newStart }) => Math.max(oldStart, newStart) > COLOURED.lastLine)
  );
}

function tokensOf(hunks: HunkData[], path: string): HunkTokens {
  const ending = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const language = LANGUAGES.get(ending) ?? ending;
  const enhancers = [markEdits(hunks, { type: "line" })];
  if (!refractor.listLanguages().includes(language)) return tokenize(hunks, { enhancers });
  // react-diff-view takes the list of nodes that refractor gave before its version 4.
  const highlight = (code: string): unknown => refractor.highlight(code, language).children;
  return tokenize(hunks, { highlight: true, refractor: { highlight: highlight as never }, language, enhancers });
}

/** The page makes an element for each node that holds others. */
function isTooMuchToDraw(tokens: HunkTokens): boolean {
  let nodes: TokenNode[] = [...tokens.old, ...tokens.new].flat();
  let elements = 0;
  for (let depth = 0; nodes.length > 0; depth++) {
    elements += nodes.filter(({ children }) => children).length;
    if (elements > COLOURED.elements || depth > COLOURED.depth) return true;
    nodes = nodes.flatMap(({ children }) => children ?? []);
  }
  return false;
}

export function colour(hunks: HunkData[], path: string): HunkTokens | undefined {
  if (isTooMuch(hunks)) return undefined;
  const tokens = tokensOf(hunks, path);
  return isTooMuchToDraw(tokens) ? undefined : tokens;
}
