/** Runs a tool on the server for an agent on this computer, and puts to the owner whatever comes back as a request. */
import type { RequestedAction } from "@handback/protocol/commands/order";
import type { CallInput } from "@handback/protocol/link/calls";
import { Refusal } from "@handback/protocol/refusal";
import type { ToolName } from "@handback/protocol/tools/catalogue";
import { findTool } from "@handback/protocol/tools/catalogue";
import type { ToolAnswer } from "@handback/protocol/tools/tool";
import type { ImageSender } from "../images/image-sender.ts";
import { readImages } from "../images/read-images.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import { Unanswered } from "../link/connection.ts";
import { type AskParts, askOwner } from "../policy/agent-requests.ts";
import { requirePairing } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { ProjectFolders } from "../store/project-folders.ts";
import { proposeQueue } from "./propose-queue.ts";
import { withRequestId } from "./request-ids.ts";

/** Covers a relay or a server that has just restarted. */
export const RECONNECT_MILLISECONDS = 2000;

/** By then the server has either taken a call whose answer was lost, or never will. */
const UNANSWERED_MILLISECONDS = 60_000;

/** The server may not turn just any call into a request in an agent's name. */
export const REQUEST_TYPES: Partial<Record<ToolName, RequestedAction["type"]>> = {
  start_session: "start",
  request_changes: "send_back",
  close_session: "close",
};

export async function forwardTool(
  parts: AskParts,
  call: CallInput<"call_tool"> & { tool: ToolName },
  agentName: string,
  signal: AbortSignal,
): Promise<ToolAnswer> {
  const { text, data, request } = await withRequestId(call, signal, (sent) =>
    parts.link.call("call_tool", sent, signal),
  );
  if (!request) return { text, data };
  if (request.type !== REQUEST_TYPES[call.tool]) {
    throw new Refusal(
      "refused",
      `The server answered ${call.tool} with a request that does not fit it. Tell the user.`,
    );
  }
  await askOwner(parts, request, agentName, signal);
  return { text };
}

type Parts = AskParts & {
  paths: Paths;
  projects: Pick<ProjectFolders, "holding">;
  link: CloudLink;
  imageSender: ImageSender;
};

export interface LocalCall {
  tool: string;
  given: Record<string, unknown>;
  wantsData: boolean;
  /** The real path of the folder that the agent runs in. */
  folder: string;
}

/** For the user's own agent, whose calls come through `handback mcp`. */
export async function runLocalTool(parts: Parts, call: LocalCall, signal: AbortSignal): Promise<ToolAnswer> {
  const { link, projects, paths, imageSender } = parts;
  const { given, wantsData, folder } = call;
  const tool = findTool("local", call.tool);
  link.follow(requirePairing(paths));
  const images = await readImages(paths, tool, given, folder);
  await link.reach(RECONNECT_MILLISECONDS);
  const workspaceId = projects.holding(folder)?.workspaceId;
  const caller = { local: true, workspaceId } as const;
  const name = `An agent on ${link.name}`;
  if (tool === "queue_tasks") return { text: await proposeQueue(parts, { name, workspaceId }, given, signal) };
  const sendImages = imageSender.hold(workspaceId, images);
  try {
    const answer = await forwardTool(parts, { caller, tool, arguments: given, images, wantsData }, name, signal);
    sendImages();
    return answer;
  } catch (error) {
    // The server says of each image whether it wants it, and one that it does not want is deleted.
    setTimeout(sendImages, error instanceof Unanswered ? UNANSWERED_MILLISECONDS : 0).unref();
    throw error;
  }
}
