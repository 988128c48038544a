/** Renders what people and agents wrote. HTML stays text, images become links, and links lead only to the web or to mail. */
import { type CSSProperties, createElement, Fragment, type ReactNode } from "react";
import { OutsideLink } from "./outside-link.tsx";
import { describeImage, type MarkdownNode, parseMarkdown } from "./parse-markdown.ts";

const TASK_MARK = /^\[([ xX])\]\s/;

/** Joins neighbouring pieces of text, so that a paragraph of many lines is one string. */
function renderAll(nodes: readonly MarkdownNode[]): ReactNode[] {
  const rendered: ReactNode[] = [];
  for (const piece of nodes.map(render)) {
    const last = rendered.at(-1);
    if (typeof piece === "string" && typeof last === "string") rendered[rendered.length - 1] = last + piece;
    else rendered.push(piece);
  }
  return rendered;
}

function renderParagraph({ token, children }: MarkdownNode, key: number, isFirstOfItem = false): ReactNode {
  const content = renderAll(children);
  const [first] = content;
  const mark = isFirstOfItem && typeof first === "string" && TASK_MARK.exec(first);
  if (mark) {
    const isDone = mark[1] !== " ";
    const box = <input key="box" type="checkbox" disabled checked={isDone} aria-label={isDone ? "Done" : "Not done"} />;
    content.splice(0, 1, box, first.slice("[ ]".length));
  }
  // The paragraphs of a tight list are hidden.
  return createElement(token.hidden ? Fragment : "p", { key }, content);
}

function render(node: MarkdownNode, key: number): ReactNode {
  const { token, children } = node;
  switch (token.type) {
    case "text":
      return token.content;
    case "softbreak":
      return "\n";
    case "hardbreak":
    case "hr":
      return createElement(token.tag, { key });
    case "code_inline":
      return <code key={key}>{token.content}</code>;
    case "code_block":
    case "fence":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll a wide one
        <pre key={key} tabIndex={0}>
          <code>{token.content}</code>
        </pre>
      );
    case "link_open":
      return (
        <OutsideLink key={key} href={token.attrGet("href")}>
          {renderAll(children)}
        </OutsideLink>
      );
    case "image":
      return (
        <OutsideLink key={key} href={token.attrGet("src")}>
          {token.content ? `Image: ${describeImage(token)}` : "Image"}
        </OutsideLink>
      );
    case "paragraph_open":
      return renderParagraph(node, key);
    case "list_item_open":
      return (
        <li key={key}>
          {children.map((child, index) =>
            child.token.tag === "p" ? renderParagraph(child, index, index === 0) : render(child, index),
          )}
        </li>
      );
    default:
      return createElement(token.tag === "s" ? "del" : token.tag, { key, ...attributesOf(node) }, renderAll(children));
  }
}

function attributesOf({ token }: MarkdownNode): object {
  // The arrow keys scroll a wide table.
  if (token.tag === "table") return { tabIndex: 0 };
  if (token.tag === "ol") return { start: token.attrGet("start") };
  const textAlign = String(token.attrGet("style") ?? "").split(":")[1] as CSSProperties["textAlign"];
  return textAlign ? { style: { textAlign } } : {};
}

interface MarkdownProps {
  children: string;
  /** How many texts of a list share one text's limits. */
  among?: number;
}

export function Markdown({ children, among }: MarkdownProps): ReactNode {
  const nodes = parseMarkdown(children, among);
  if (nodes) return <div className="prose">{renderAll(nodes)}</div>;
  return (
    <div className="prose">
      <div className="text-muted text-xs">Shown as plain text: it has too much formatting.</div>
      <div className="whitespace-pre-wrap">{children}</div>
    </div>
  );
}
