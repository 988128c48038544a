/** The extension that gives Copilot messages, and passes its permission prompts to the keeper while their dialogs show. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { PROMPT_PATH } from "../../keeper/contract.ts";
import type { Invocation, LaunchContext, RunDetails } from "../adapter.ts";
import { receiverSource } from "../extension-messages.ts";
import { coveringFolders } from "../user-files.ts";
import { copilotHome } from "./modes.ts";

export const PLUGIN_NAME = "handback-status";
export const PROJECT_EXTENSIONS = join(".github", "extensions");

const NAME = "handback";
const RECEIVER_FILE = "receiver.mjs";
const KEEPER_FILE = "keeper.json";
const FEATURES_VARIABLE = "COPILOT_CLI_ENABLED_FEATURE_FLAGS";
/** Lets this one extension answer prompts, for this run alone. Otherwise Copilot would ask about that at every start. */
const CONSENT = `--allow-tool=extension-permission-access(plugin:${PLUGIN_NAME}:${NAME})`;
/** The oldest Copilot that is known to honour `CONSENT`. */
const CONSENT_VERSION = "1.0.102";

/**
 * Only an extension with a handler for prompts may answer them. This handler decides nothing, so the dialog shows as
 * usual. The keeper's call is made with `node:http`, because `fetch` gives up after five minutes and may use a proxy.
 */
const SOURCE = `import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { joinSession } from "@github/copilot-sdk/extension";
import { receiveMessages } from "./${RECEIVER_FILE}";

function readJson(path) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return {};
  }
}

const keeper = readJson(new URL("${KEEPER_FILE}", import.meta.url));
const { version = "" } = readJson(join(process.env.COPILOT_SDK_PATH ?? "", "..", "package.json"));
const mayAnswer = keeper.url && version.localeCompare("${CONSENT_VERSION}", "en", { numeric: true }) >= 0;
const session = await joinSession(mayAnswer ? { onPermissionRequest: () => ({ kind: "no-result" }) } : {});

const calls = new Map();

async function ask({ requestId, promptRequest, permissionRequest }) {
  const headers = { authorization: "Bearer " + keeper.key };
  const response = await new Promise((resolve, reject) => {
    const call = request(keeper.url, { method: "POST", headers, agent: false }, resolve).on("error", reject);
    calls.set(requestId, call);
    call.end(JSON.stringify({ request: promptRequest, command: permissionRequest.fullCommandText }));
  });
  const { decision } = await json(response);
  if (decision) await session.rpc.permissions.handlePendingPermissionRequest({ requestId, result: decision });
}

if (mayAnswer) {
  session.on("permission.requested", ({ data }) => {
    if (data.resolvedByHook || calls.has(data.requestId)) return;
    // Whatever fails, the dialog in the terminal is still there.
    ask(data)
      .catch(() => {})
      .finally(() => calls.delete(data.requestId));
  });
  session.on("permission.completed", ({ data }) => calls.get(data.requestId)?.destroy());
}

// An interruption reverses the order of the messages that Copilot has not read, so it gets one at a time.
let unread;
session.on("user.message", ({ data }) => {
  if (data.content === unread) unread = undefined;
});
session.on("session.idle", () => {
  unread = undefined;
});
receiveMessages(async (prompt) => {
  if (unread !== undefined) return false;
  unread = prompt;
  try {
    await session.send({ prompt, mode: "immediate" });
    return true;
  } catch (error) {
    unread = undefined;
    throw error;
  }
});
`;

function hasEntries(folder: string): boolean {
  try {
    return readdirSync(folder).length > 0;
  } catch {
    return false;
  }
}

/** The switch for extensions is for all of them, so it would also start those that the user has left off. */
function hasOtherExtensions(context: LaunchContext): boolean {
  const ofProject = coveringFolders(context.folder).map((folder) => join(folder, PROJECT_EXTENSIONS));
  return [join(copilotHome(context), "extensions"), ...ofProject].some(hasEntries);
}

/** What a launch needs for the extension. Where the switch is left to the user, it runs if they have turned that on. */
export function extensionLaunch({ context, connection, privateFolder, isReviewer }: RunDetails): Invocation {
  if (isReviewer) return { args: [] };
  const keeper = connection ? { url: new URL(PROMPT_PATH, connection.mcpUrl).href, key: connection.key } : {};
  const features = [context.environment[FEATURES_VARIABLE], "EXTENSIONS"].filter(Boolean).join(",");
  const folder = `extensions/${NAME}`;
  return {
    args: connection ? [CONSENT] : [],
    nestedFiles: {
      [`${folder}/extension.mjs`]: SOURCE,
      [`${folder}/${RECEIVER_FILE}`]: receiverSource(privateFolder),
      [`${folder}/${KEEPER_FILE}`]: JSON.stringify(keeper),
    },
    variables: hasOtherExtensions(context) ? {} : { [FEATURES_VARIABLE]: features },
  };
}
