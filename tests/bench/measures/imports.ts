// `handback task import` of a list, an issues file and a CSV, beside one a tenth the size, each into a project of its own.
// Every task has a description and two Done when items. Each time is the whole command's, with its start.
// The last row is how long a file with one item too many takes to be refused.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import { makeScratchFolder } from "../../support/scratch.ts";
import type { Figure, Measure } from "../measure.ts";

const title = (number: number) => `Mend the total of order ${number}`;
const words = (number: number) => `Customer c${number % 700} saw a wrong total after changing the address.`;
const CHECKS = "- [ ] The total is right\n- [ ] A test covers it";

const FILES: Record<string, (numbers: number[]) => string> = {
  "list.md": (numbers) =>
    numbers.map((n) => `- ${title(n)}\n${words(n)}\n${CHECKS}`.replaceAll("\n", "\n  ")).join("\n"),
  "issues.json": (numbers) =>
    JSON.stringify(
      numbers.map((n) => ({
        title: title(n),
        body: `${words(n)}\n${CHECKS}`,
        url: `https://github.com/a/b/issues/${n}`,
      })),
    ),
  "tasks.csv": (numbers) =>
    ["Title,Description", ...numbers.map((n) => `${title(n)},"${words(n)}\n${CHECKS}"`)].join("\n"),
};

export const imports: Measure = async ({ size, handback }) => {
  const { system, agent } = await handback();
  const folder = makeScratchFolder("imports");
  const large = size(LIMITS.importedTasks, 200);
  let projects = 0;

  async function time(name: string, amount: number): Promise<number> {
    const [key, file] = [`IMP${++projects}`, join(folder, name)];
    await agent.call("create_project", { name: key, key });
    writeFileSync(file, FILES[name](Array.from({ length: amount }, (_, index) => index + 1)));
    const began = performance.now();
    const { stdout, stderr } = await system.handback(["task", "import", file, "--project", key]);
    const milliseconds = performance.now() - began;
    assert.match(stdout + stderr, amount > LIMITS.importedTasks ? /takes up to/ : new RegExp(`${key}-${amount} Mend`));
    return milliseconds;
  }

  if (size(true, false)) await time("list.md", large / 10);
  const overhead = await time("list.md", 1);
  const figures: Figure[] = [];
  for (const name of size(Object.keys(FILES), ["list.md"])) {
    const small = await time(name, large / 10);
    figures.push({
      name: `Import of ${large.toLocaleString("en")} tasks from \`${name}\``,
      unit: "ms",
      handback: await time(name, large),
      peer: { name: `Of ${large / 10}`, value: small },
      target: { of: "ratio", atMost: 10 },
    });
  }
  const refusal = await time("list.md", LIMITS.importedTasks + 1);
  return [
    ...figures,
    {
      name: "Refusal of too many tasks",
      unit: "ms",
      handback: refusal,
      peer: { name: "Import of one", value: overhead },
    },
  ];
};
