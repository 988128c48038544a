import { formatBrief } from "@handback/protocol/tasks/brief";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ExactText } from "./exact-text.tsx";
import { revealHidden } from "./reveal-hidden.ts";

test("a dialog shows comments as the agent will read them, with nothing hidden", () => {
  const discussion = { comments: [{ by: "Ann", text: "[note]: hidden\nin\u200Bvisible" }], hasEarlier: true };
  const task = { id: "", key: "DEV-1", title: "Greet", description: "", doneWhen: [], reply: null, discussion };
  const comments =
    "Comments, oldest first (earlier ones are left out):\n\nAnn wrote:\n> [note]: hidden\n> in\u200Bvisible";
  expect(formatBrief(task)).toBe(`DEV-1: Greet\n\n${comments}`);
  const shown = renderToStaticMarkup(createElement(ExactText, { workspaceId: "", task }));
  expect(shown).toContain(renderToStaticMarkup(revealHidden(comments)));
});
