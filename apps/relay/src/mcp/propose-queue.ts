/** `queue_tasks` for an agent on this computer. Whatever the settings are, its queue waits for the owner. */
import { parseArguments } from "@handback/protocol/tools/arguments";
import { paragraphs } from "@handback/protocol/wording";
import { type AskParts, askOwner } from "../policy/agent-requests.ts";
import { prepareQueue } from "../policy/prepare-queue.ts";

export async function proposeQueue(
  parts: AskParts,
  agent: { name: string; workspaceId: string | undefined },
  given: Record<string, unknown>,
  signal: AbortSignal,
): Promise<string> {
  const { tasks, with_prerequisites: withPrerequisites, at_once: atOnce } = parseArguments("queue_tasks", given);
  const { action, leftOut } = await prepareQueue(
    (input) => parts.link.call("prepare_queue", input, signal),
    { tasks, withPrerequisites, workspace: agent.workspaceId },
    atOnce ? { atOnce } : {},
  );
  await askOwner(parts, action, agent.name, signal);
  const keys = action.entries.map(({ start }) => start.task.key).join(", ");
  return paragraphs(
    `Proposed a queue of ${keys}. It waits for the user, for up to 10 minutes, and nothing starts unless they allow it. Do not ask again.`,
    leftOut.length > 0 &&
      ["These prerequisites were left out, so what builds on them will wait:", ...leftOut].join("\n"),
  );
}
