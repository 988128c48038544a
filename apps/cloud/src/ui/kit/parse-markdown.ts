/** Parses GitHub's kind of Markdown, and gives up on text that would cost too much to parse or to show. */
import { LIMITS } from "@handback/protocol/limits";
import MarkdownIt, { type StateBlock, type StateInline, type Token } from "markdown-it";

export const MARKDOWN_LIMITS = {
  /** Elements inside one another. A level of a list takes two. */
  depth: 32,
  /** Paragraphs, list items, table cells, links and the like. */
  elements: 5000,
  /** A link counts as one more element for each of these in its address, since references repeat addresses. */
  addressCharacters: 50,
  /** Each look at a line, a sign or a run of words. The longest ordinary text takes under half of these. */
  steps: 100_000,
};

/** The parser reads ordinary text a few times over. It rereads the rest of the text for each quote of some kinds. */
const MOST_READINGS = 32;
/** Starting on a line costs about as much as reading this many characters. */
const LINE_COST = 16;

/** A quick look at what follows `www.`, since the full check is slow to fail. */
const HOST = /^(?:[\w-]{1,63}\.){0,6}[\w-]{1,63}(?![\w-]|\.[\w-])/;

type Allowance = { elements: number; steps: number; characters: number };

class TooCostly extends Error {}

/** The parser tries this rule first at each place in a paragraph. It never matches. */
function chargeForStep(state: StateBlock | StateInline): boolean {
  const allowance = state.env as Allowance;
  if (--allowance.steps < 0 || state.tokens.length > MARKDOWN_LIMITS.steps) throw new TooCostly();
  return false;
}

/** The parser tries this rule first on each line that it looks at. It never matches. */
function chargeForLine(state: StateBlock, line: number): boolean {
  const allowance = state.env as Allowance;
  allowance.characters -= LINE_COST + (state.eMarks[line] ?? 0) - (state.bMarks[line] ?? 0);
  // An element of a block takes three tokens at most.
  const isTooMany = state.tokens.length > 3 * allowance.elements;
  if (isTooMany || allowance.characters < 0 || state.level > MARKDOWN_LIMITS.depth) throw new TooCostly();
  return chargeForStep(state);
}

/** Keeps a footnote as it was typed. The parser would take one of a single word for a link's definition, and hide it. */
function keepFootnote(state: StateBlock, line: number): boolean {
  const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  if (!state.src.startsWith("[^", start)) return false;
  state.push("paragraph_open", "p", 1);
  Object.assign(state.push("inline", "", 0), { content: state.src.slice(start, state.eMarks[line]), children: [] });
  state.push("paragraph_close", "p", -1);
  state.line = line + 1;
  return true;
}

// The parser drops what is past its own limit without a word, so that limit lies beyond ours.
const parser = new MarkdownIt({ html: false, linkify: true, maxNesting: MARKDOWN_LIMITS.depth + 3 });
parser.block.ruler.before("table", "charge", chargeForLine, { alt: ["paragraph", "reference", "blockquote", "list"] });
parser.inline.ruler.before("text", "charge", chargeForStep);
parser.block.ruler.before("reference", "footnote", keepFootnote);
// OutsideLink decides what is linked, and keeps the words of any other link.
parser.validateLink = () => true;
// Decoding an address could make it look like another.
parser.normalizeLinkText = (address) => address;
parser.linkify.set({ maxLength: LIMITS.url }).add("www.", {
  validate(text, start, linkify) {
    const rest = text.slice(start, start + LIMITS.url);
    return HOST.test(rest) ? Math.max(0, linkify.testSchemaAt(`//${rest}`, "http:", 0) - "//".length) : 0;
  },
  normalize(match) {
    match.url = `http://${match.url}`;
  },
});

/** A tree of a text's tokens. A token that opens an element holds what is in it. */
export interface MarkdownNode {
  token: Token;
  children: MarkdownNode[];
}

function costOf(token: Token): number {
  if (!token.tag || token.hidden || token.type === "softbreak") return 0;
  const address = String(token.attrGet("href") ?? token.attrGet("src") ?? "");
  return 1 + Math.floor(address.length / MARKDOWN_LIMITS.addressCharacters);
}

function toTree(tokens: readonly Token[], allowance: Allowance): MarkdownNode[] {
  const root: MarkdownNode[] = [];
  const open = [root];
  for (const token of tokens.flatMap((block) => (block.type === "inline" ? (block.children ?? []) : block))) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const node = { token, children: [] };
    open.at(-1)?.push(node);
    if (token.nesting > 0) open.push(node.children);
    allowance.elements -= costOf(token);
    if (allowance.elements < 0 || open.length - 1 > MARKDOWN_LIMITS.depth) throw new TooCostly();
  }
  return root;
}

/** Gives null for text that is past a limit. `among` says how many texts share the limits of elements and steps. */
export function parseMarkdown(text: string, among = 1): MarkdownNode[] | null {
  const allowance = {
    elements: MARKDOWN_LIMITS.elements / among,
    steps: MARKDOWN_LIMITS.steps / among,
    characters: MOST_READINGS * (text.length + LINE_COST),
  };
  try {
    return toTree(parser.parse(text, allowance), allowance);
  } catch (error) {
    if (error instanceof TooCostly) return null;
    throw error;
  }
}

/** An image's description, without its formatting. */
export function describeImage(image: Token): string {
  return parser.renderer.renderInlineAsText(image.children ?? [], parser.options, {});
}
