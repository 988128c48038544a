/** What the keeper is asked, to launch a program in a terminal. */
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { SpawnRequest } from "../keeper/contract.ts";
import type { Paths } from "../store/paths.ts";
import type { Invocation, LaunchContext, ProgramAdapter, RunDetails } from "./adapter.ts";
import { exemptFromProxy } from "./no-proxy.ts";
import { toRun } from "./npm-shim.ts";
import { shellCommand } from "./shell.ts";

const KEY_BYTES = 32;

export interface Launch extends LaunchContext {
  /** The id of the command that asks. */
  id: string;
  adapter: ProgramAdapter;
  executable: string;
  /** A line for the user's shell, to run first. */
  setup?: string;
}

export interface SessionLaunch
  extends Launch,
    Pick<
      RunDetails,
      "filesFolder" | "conversationId" | "conversationName" | "firstMessage" | "userArguments" | "isReviewer"
    > {
  /** Further files for its private folder, by name. */
  files?: Record<string, string>;
  /** Left out for a session that starts unconnected. */
  mcpUrl?: string;
}

function newKey(): string {
  return randomBytes(KEY_BYTES).toString("base64url");
}

/** For any invocation, such as a CLI's cloud command. Unless the invocation holds the key, nobody learns it. */
export function requestFor(launch: Launch, invocation: Invocation, key: string = newKey()): SpawnRequest {
  const { id, adapter, executable, folder, environment, setup } = launch;
  return {
    id,
    files: {},
    variables: {},
    ...invocation,
    ...toRun(executable, invocation.args, environment),
    folder,
    environment,
    key,
    setup: setup ? shellCommand(environment, setup) : undefined,
    rules: adapter.terminal,
    asksTrust: !adapter.isTrusted(launch),
  };
}

export function sessionRequest(paths: Paths, launch: SessionLaunch): SpawnRequest {
  const { id, adapter, mcpUrl, conversationId, conversationName, firstMessage, userArguments } = launch;
  const key = newKey();
  const invocation = adapter.invocation({
    context: launch,
    conversationId,
    conversationName,
    firstMessage,
    connection: mcpUrl ? { mcpUrl, key } : undefined,
    privateFolder: join(paths.runs, id),
    filesFolder: launch.filesFolder,
    userArguments,
    isReviewer: launch.isReviewer,
  });
  const variables = { ...invocation.variables, ...(mcpUrl && exemptFromProxy(mcpUrl, launch.environment)) };
  return requestFor(launch, { ...invocation, variables, files: { ...launch.files, ...invocation.files } }, key);
}
