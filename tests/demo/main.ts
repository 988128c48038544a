// The demo at a terminal: it starts, prints its link, and ends on Ctrl-C.
import { dirname } from "node:path";
import { startDemo } from "./start-demo.ts";

let hasStarted = false;
let isStopping = false;
// Repeats are ignored, because npm passes on a Ctrl-C that the terminal has already delivered.
const stopRequested = new Promise<void>((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      isStopping = true;
      resolve();
    });
  }
});
// A terminal that was closed takes no more output, and there is still the cleaning up to do.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

function welcome({ link, account, system, repository }: Awaited<ReturnType<typeof startDemo>>): string {
  return `
Handback's SCRIPTED DEMO is running. Open this link, and press Start on a task:

  ${link}

The dashboard, Claude Code and git are real. The model is a script: no AI is involved, and its token counts are made up.

  DEMO-1  a false claim that a check catches, and a diff to review and merge
  DEMO-2  a question, and a permission prompt
  DEMO-3  an image, a partial hand-back, and Request changes

To try a queue, select DEMO-5 to DEMO-9 in the project's list and press Queue. Two chains then run by themselves:
one agent fails its check and mends that, and one goes quiet and is told to carry on.

Repository: ${repository.folder}
Data:       ${dirname(system.home)}
Home:       ${system.environment.HOME}
Account:    ${account.email}, with the password ${account.password}

Ctrl-C ends the demo and removes all of it.`;
}

try {
  const demo = await startDemo({ onProgress: console.error });
  hasStarted = true;
  if (!isStopping) console.log(welcome(demo));
  await stopRequested;
  console.error("\nEnding the demo…");
  await demo.stop();
} catch (error) {
  // A Ctrl-C during the set-up also ends the step that was under way.
  console.error(isStopping && !hasStarted ? "The demo was interrupted." : `The demo failed. ${error.message}`);
  process.exitCode = 1;
}
process.exit();
