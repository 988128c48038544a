import { LIMITS } from "@handback/protocol/limits";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./markdown.tsx";
import { MARKDOWN_LIMITS } from "./parse-markdown.ts";

const render = (text, among = 1) => renderToStaticMarkup(createElement(Markdown, { among }, text));

test("HTML is shown as text", () => {
  const html = render("<script>alert(1)</script>\n\nA <b onclick=x>word</b>");
  expect(html).toContain("&lt;script&gt;alert(1)&lt;/script&gt;");
  expect(html).not.toMatch(/<script|<b /);
});

test("an image is a link, and loads nothing", () => {
  const html = render("![A chart](https://example.com/chart.png)");
  expect(html).toContain('href="https://example.com/chart.png"');
  expect(html).not.toMatch(/<img|<link/);
});

test.each(["javascript:alert(1)", "data:text/html,x", "/api/auth/signout", "//example.com", "irc://example.com"])(
  "a link to %s keeps only its words",
  (address) => {
    expect(render(`[words](${address})`)).toContain("<p>words</p>");
  },
);

test.each(["https://example.com/", "HTTP://example.com/", "mailto:owner@example.com"])("%s is linked", (address) => {
  expect(render(`[words](${address})`)).toContain(`href="${address}"`);
});

test.each([
  ["| a | b |\n| - | -: |\n| 1 | 2 |", '<tbody><tr><td>1</td><td style="text-align:right">2</td></tr></tbody>'],
  ["- [x] shipped", 'checked=""/> shipped</li>'],
  ["- [ ] next\n\n- other", '<li><p><input type="checkbox" disabled="" aria-label="Not done"/> next</p></li>'],
  ["~~old~~ **new** `a<b`", "<del>old</del> <strong>new</strong> <code>a&lt;b</code>"],
  ["3. three\n4. four", '<ol start="3"><li>three</li><li>four</li></ol>'],
  ["one\ntwo  \nthree\n\n---", "<p>one\ntwo<br/>three</p><hr/>"],
  ["```js\n<a>\n```", '<pre tabindex="0"><code>&lt;a&gt;\n</code></pre>'],
  ["See https://example.com/a_b.", 'href="https://example.com/a_b"'],
  ["See http://localhost:3000/a.", 'href="http://localhost:3000/a"'],
  ["See www.example.com/a.", 'href="http://www.example.com/a"'],
  ["Ask owner@example.com", 'href="mailto:owner@example.com"'],
  ["Edit README.md and main.rs", "<p>Edit README.md and main.rs</p>"],
  ["It works[^1]\n\n[^1]: Untested.", "<p>It works[^1]</p><p>[^1]: Untested.</p>"],
])("%j is formatted", (text, html) => {
  expect(render(text)).toContain(html);
});

const plainly = (text) => renderToStaticMarkup(createElement("div", { className: "whitespace-pre-wrap" }, text));

test.each([
  ["nested lists", `${"- ".repeat(6000)}x`],
  ["nested quotes", ">".repeat(5000)],
  ["nested emphasis", `${"*a **a ".repeat(100)}b${" a** a*".repeat(100)}`],
  ["a table that multiplies its cells", `${"|a".repeat(200)}\n${"|-".repeat(200)}\n${"a\n".repeat(200)}`],
  ["references that multiply an address", `[a]: https://a.b/${"c".repeat(1000)}\n\n${"[a] ".repeat(90)}`, LIMITS.list],
  ["quotes that each reread the rest", ">#\na\n".repeat(1000)],
  ["very many brackets", "[a".repeat(100_000)],
  ["very many paragraphs", "a\n\n".repeat(60_000)],
])("text with %s is shown whole, as plain text", (_what, text, among = 1) => {
  expect(render(text, among).includes(plainly(text))).toBe(true);
});

test("text is formatted up to the stated depth, and loses no words past it", () => {
  const quoted = (depth) => `${">".repeat(depth)} words`;
  expect(render(quoted(MARKDOWN_LIMITS.depth - 1))).toContain("<blockquote><p>words</p>");
  for (const more of [0, 1, 2, 3, 4]) {
    const text = quoted(MARKDOWN_LIMITS.depth + more);
    expect(render(text)).toContain(plainly(text));
  }
});

test("the longest ordinary description is formatted", () => {
  const section = `## Heading\n\n${"Some ordinary words, as a design has them.\n".repeat(7)}\n- One \`item\`\n  - Another\n\n`;
  const sections = Math.floor(LIMITS.document / section.length);
  expect(render(section.repeat(sections)).match(/<h2>/g)).toHaveLength(sections);
});

test("the entries of a list share one limit", () => {
  const text = "*a* ".repeat(1000);
  expect(render(text)).toContain("<em>");
  expect(render(text, LIMITS.list)).toContain(plainly(text));
});
