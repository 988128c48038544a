/** `handback check`: runs a project's checks on a task's work, and exits with the result. */
import type { CheckResult } from "@handback/protocol/checks/results";
import { type ChecksVerdict, verdictOf } from "@handback/protocol/checks/verdict";
import { paragraphs } from "@handback/protocol/wording";
import { type JsonOption, quote, show, table } from "./context.ts";
import { withRelay } from "./relay-client.ts";
import { findSession } from "./sessions.ts";

const OUTPUT_LINES = 40;

const CAUSES = { timeout: "it ran out of time", unstarted: "it could not run", stopped: "it was stopped" };
const REMARKS: Partial<Record<ChecksVerdict, string>> = {
  none: "The project has no checks any more.",
  stale:
    "The result is stale: the files or the checks changed meanwhile. If a check writes files, put them in .gitignore.",
};

function asRow({ name, result, cause, milliseconds, failsOnBase }: CheckResult): string[] {
  const seconds = milliseconds === undefined ? "" : `${(milliseconds / 1000).toFixed(1)} s`;
  return [name, result, seconds, cause ? CAUSES[cause] : failsOnBase ? "it fails on the base too" : ""];
}

export async function check(task: string, options: JsonOption): Promise<void> {
  const { sessionId } = await findSession(task);
  const { run, failures } = await withRelay((relay) => relay.call("check", { sessionId }));
  const verdict = verdictOf(run);
  const checks = run?.checks ?? [];
  const outputs = failures.map(
    ({ name, output }) => `${name}:\n${quote(output.trimEnd().split("\n").slice(-OUTPUT_LINES).join("\n"))}`,
  );
  show(
    options,
    { verdict, tree: run?.tree ?? null, checks, failures },
    paragraphs(...outputs, table(checks.map(asRow)), REMARKS[verdict]),
  );
  if (verdict !== "passed") process.exitCode = 1;
}
