// Fills a shared workspace with work in every state, under names as long as they may be.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import { DEFAULT_TRUST } from "@handback/protocol/trust/settings";
import type { Page } from "@playwright/test";
import { Work } from "../../demo/work.ts";
import { outputOf } from "../../support/program.ts";
import { taskWorktree } from "../../support/repository.ts";
import { launchOnWire, pairWithCode } from "../../support/wire.ts";
import type { World } from "./fixtures.ts";
import { connectHostedAgent } from "./server-actions.ts";
import { OWNER } from "./steps.ts";

const UNBROKEN = "Internationalization_and_localization_".repeat(8);
export const longName = (start: string) => `${start} ${UNBROKEN}`.slice(0, LIMITS.name);
const longTitle = (start: string) => `${start}, in every language that we support: ${UNBROKEN}`.slice(0, LIMITS.title);

const MARKDOWN = `See [the notes](https://example.com/notes) and \`${UNBROKEN}\`.

| Language | State |
| --- | --- |
| ${UNBROKEN} | Translated |

\`\`\`
${UNBROKEN}
\`\`\``;
const CODE = `// Greets whoever comes by.\nexport function greet(name: string, times = 1) {\n  return "${UNBROKEN}";\n}\n`;
const DONE_WHEN = ["It reads well", UNBROKEN];
const REPORT = {
  outcome: "partial",
  summary: "The greeting is translated, except on the sign-in page.",
  details: MARKDOWN,
  verify: ["Open the home page."],
  questions: ["Should the sign-in page follow?"],
  criteria: [
    { item: "1", verdict: "met" },
    { item: "2", verdict: "not_met", note: "One page is left." },
  ],
};
const TITLES = ["Greet visitors", "Translate the footer", "Check the links", "Pick a font", "Cache the feed"];

/** A computer that exists only as the far end of its socket. */
async function addComputer({ system }: World, name: string) {
  const code = await outputOf(system.cloud(["admin", "pair-code", OWNER.email]));
  const link = await (
    await pairWithCode({ url: system.url, services: { now: () => new Date() } }, code, name)
  ).connect();
  const basics = {
    platform: "linux",
    version: "0.1.0",
    program: "handback",
    trust: DEFAULT_TRUST,
    maxSessions: 5,
    defaultAgent: "claude",
  };
  const lists = {
    agents: [{ name: "claude", mcpServers: [] }],
    folders: [],
    linkedBrowsers: [],
    authenticators: [],
    passkeys: [],
  };
  link.send({ type: "describe", description: { ...basics, ...lists } });
  return link;
}

/**
 * `page` is in the workspace. WEB-1 is handed back by the real Claude Code, WEB-2 too on a second computer, where
 * WEB-3 waits for a permission, WEB-4 has stopped and WEB-5 asks a question. WEB-6 waits for others.
 */
export async function fillWorkspace(page: Page, world: World, workspaceName: string) {
  const { system, model, repository } = world;
  const run = (...words: string[]) => outputOf(system.handback(words, { cwd: repository.folder }));
  await run("project", "add", "--key", "WEB", "--name", longName("Website"), "--workspace", workspaceName);
  const planner = await connectHostedAgent(page, longName("Planner"));
  const task = { project: "WEB", description: MARKDOWN, done_when: DONE_WHEN };
  for (const [index, title] of TITLES.entries()) {
    await planner.call("create_task", { ...task, title: index % 2 ? title : longTitle(title), priority: "high" });
  }
  await planner.call("create_task", { ...task, title: longTitle("Release"), waits_for: ["WEB-1", "WEB-3", "WEB-4"] });
  await planner.call("create_project", { name: "Billing", key: "PAY" });
  await planner.client.close();

  const handedBack = model.script(async (agent) => {
    const work = new Work(agent, "WEB-1", 0);
    await work.call("start_task");
    const folder = taskWorktree(repository.folder, "WEB-1");
    writeFileSync(join(folder, "greeting.txt"), "Good morning\n");
    writeFileSync(join(folder, `${UNBROKEN.slice(0, 120)}.ts`), CODE);
    await work.call("finish_task", REPORT);
  });
  await run("start", "WEB-1");
  const shell = await run("new", "--agent", "shell", "--label", longName("Shell"), "--prompt", "echo Ready");

  const laptop = await addComputer(world, longName("Laptop"));
  const plan = ["Read the code", UNBROKEN.slice(0, 150), "Commit"].map((step, place) => ({ step, done: place < 1 }));
  async function launch(key: string) {
    const launched = await launchOnWire(laptop, key);
    await laptop.tell(launched.queued("start_task", {}));
    await laptop.tell(launched.queued("report_progress", { plan }));
    const usage = { inputTokens: 12_000, cachedTokens: 400_000, outputTokens: 3000, workingMilliseconds: 420_000 };
    await laptop.tell({ type: "usage", ...launched.run, usage });
    return launched;
  }
  await laptop.tell((await launch("WEB-2")).queued("finish_task", REPORT));
  const asking = (await launch("WEB-3")).run;
  await laptop.tell({ type: "activity", ...asking, activity: "waiting_permission" });
  const input = JSON.stringify({ command: `curl https://example.com/${UNBROKEN}` });
  await laptop.call("show_prompts", {
    prompts: [{ id: randomUUID(), sessionId: asking.sessionId, tool: "Bash", input }],
  });
  await laptop.tell({ type: "ended", ...(await launch("WEB-4")).run, how: "stopped" });
  const { caller } = await launch("WEB-5");
  await laptop.tell({ type: "question", caller, id: randomUUID(), text: `For how long? ${UNBROKEN}` });
  await handedBack.finished();
  return { laptop, shell: /\b[0-9a-f]{8}\b/.exec(shell)[0] };
}
