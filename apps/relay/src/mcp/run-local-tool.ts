/** Runs a tool call of the user's own agent, which comes through `handback mcp`. */
import { findTool } from "@handback/protocol/tools/catalogue";
import { paragraphs } from "@handback/protocol/wording";
import type { CloudLink } from "../link/cloud-link.ts";
import { IMAGES_LEFT_OUT, NoRoom, uploadImage } from "../link/upload-image.ts";
import type { AskParts } from "../policy/agent-requests.ts";
import { requirePairing } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import type { ProjectFolders } from "../store/project-folders.ts";
import { forwardTool, RECONNECT_MILLISECONDS } from "./forward-tool.ts";
import { readImages } from "./read-images.ts";

type Parts = AskParts & { paths: Paths; projects: Pick<ProjectFolders, "holding">; link: CloudLink };

export interface LocalCall {
  tool: string;
  given: Record<string, unknown>;
  /** The real path of the folder that the agent runs in. */
  folder: string;
}

export async function runLocalTool(parts: Parts, call: LocalCall, signal: AbortSignal): Promise<string> {
  const { link, projects, paths } = parts;
  const { given, folder } = call;
  const tool = findTool("local", call.tool);
  link.follow(requirePairing(paths));
  const images = await readImages(tool, given, folder);
  await link.reach(RECONNECT_MILLISECONDS);
  const workspaceId = projects.holding(folder)?.workspaceId;
  const caller = { local: true, workspaceId } as const;
  const name = `An agent on ${link.name}`;
  try {
    for (const image of images) await uploadImage(link.requireConnection(), workspaceId, image);
  } catch (error) {
    if (!(error instanceof NoRoom) || tool !== "finish_task") throw error;
    const textOnly = { caller, tool, arguments: { ...given, images: undefined } };
    return paragraphs(await forwardTool(parts, textOnly, name, signal), IMAGES_LEFT_OUT);
  }
  const forwarded = { caller, tool, arguments: given, images: images.map(({ id }) => id) };
  return forwardTool(parts, forwarded, name, signal);
}
