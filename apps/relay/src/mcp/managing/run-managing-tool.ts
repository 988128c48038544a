/** Runs the tools that the relay answers from what is on this computer. Results are JSON, and changes are logged. */
import { isRefusal, Refusal, type RefusalCode } from "@handback/protocol/refusal";
import { parseArguments } from "@handback/protocol/tools/arguments";
import { TOOLS, type ToolInput, type ToolName } from "@handback/protocol/tools/catalogue";
import type { ManagingToolName } from "@handback/protocol/tools/managing-tools";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import { excerpt } from "@handback/protocol/wording";
import type { ChangeParts } from "../../actions/worktrees.ts";
import { messageOf } from "../../printable.ts";
import type { Log } from "../../store/log.ts";
import { type Call, findSession, nameOf } from "./call.ts";
import { createSession, type LaunchToolParts, resumeSession } from "./launch-tools.ts";
import {
  deleteSession,
  interruptSession,
  readSessionOutput,
  type SessionToolParts,
  sendSessionInput,
  stopSession,
} from "./session-tools.ts";
import { viewSession } from "./views.ts";
import { createWorktree, deleteWorktree, listBranches, listWorktrees, renameWorktree } from "./worktree-tools.ts";

export type ManagingParts = LaunchToolParts & SessionToolParts & ChangeParts & { log: Log };
export type RelayToolName = ManagingToolName | "start_session";
type Handler<Name extends RelayToolName> = (call: Call<ManagingParts>, input: ToolInput<Name>) => Promise<object>;

const TARGET_CHARACTERS = 100;
/** Agents are promised a short list of codes. */
const NEAREST_CODES: Partial<Record<RefusalCode, RefusalCode>> = { throttled: "refused", unavailable: "conflict" };

const HANDLERS: { [Name in RelayToolName]: Handler<Name> } = {
  whoami: (call) => viewSession(call, call.caller),
  list_worktrees: listWorktrees,
  list_branches: listBranches,
  get_session: async (call, { session }) => viewSession(call, findSession(call, session)),
  read_session_output: readSessionOutput,
  create_worktree: createWorktree,
  rename_worktree: renameWorktree,
  create_session: createSession,
  async start_session(call, { session = "", ...others }) {
    if (!call.caller.hasAgentTools) throw new Refusal("refused", "The user has set agent-tools to off.");
    if (Object.values(others).some(Boolean)) throw new Refusal("invalid_input", "With `session`, give nothing else.");
    return resumeSession(call, session);
  },
  send_session_input: sendSessionInput,
  stop_session: stopSession,
  interrupt_session: interruptSession,
  delete_session: deleteSession,
  delete_worktree: deleteWorktree,
};

function withCode(error: unknown): unknown {
  if (!isRefusal(error) || error.message.startsWith(`${error.code}: `)) return error;
  const code = NEAREST_CODES[error.code] ?? error.code;
  return new Refusal(code, `${code}: ${error.message}`);
}

/** Only names go in the log, and only a reason's first line: the rest may quote a program's output. */
export async function logged<Value>(
  { parts, caller }: Call<ManagingParts>,
  tool: ToolName,
  given: Record<string, unknown>,
  work: () => Promise<Value>,
): Promise<Value> {
  const target = excerpt(
    String(given.session ?? given.worktree ?? given.branch ?? given.task ?? ""),
    TARGET_CHARACTERS,
  );
  const log = (result: string): void => parts.log(`${nameOf(caller)}: ${tool} ${target}: ${result}`);
  try {
    const value = await work();
    log("ok");
    return value;
  } catch (error) {
    log(messageOf(error).split("\n")[0] ?? "");
    throw error;
  }
}

export function runManagingTool<Name extends RelayToolName>(
  call: Call<ManagingParts>,
  tool: Name,
  given: Record<string, unknown>,
): Promise<ToolAnswer> {
  const handler: Handler<Name> = HANDLERS[tool];
  const run = async (): Promise<ToolAnswer> => {
    try {
      const data = { ...(await handler(call, parseArguments(tool, given))) };
      return { text: JSON.stringify(data), data };
    } catch (error) {
      throw withCode(error);
    }
  };
  return TOOLS[tool].effect === "reads" ? run() : logged(call, tool, given, run);
}
