// Copilot moves a running command to the background to read a message, and tells its model later that the command has ended.
import type { Agent as Script } from "../support/model/conversation.ts";
import type { ToolResult } from "../support/model/exchange.ts";

/** Keeps the turn going until the model has been told. Otherwise the news would begin a turn that no test answers. */
export async function awaitCommandEnd(script: Script, { text }: ToolResult): Promise<void> {
  const [, shellId] = /shellId:? ?(\d+)/.exec(text) ?? [];
  if (shellId === undefined || text.includes("completed with exit code")) return;
  const isTold = () => JSON.stringify(script.lastRequest.body).includes(`(shellId: ${shellId}) has completed`);
  while (!isTold()) await script.callTool("list_bash");
}
