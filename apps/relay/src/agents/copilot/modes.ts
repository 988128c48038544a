/** Copilot's permission modes. Neither its status line nor its record shows that all tools were allowed at its launch. */
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { LaunchContext, ModeReader } from "../adapter.ts";
import { type Autonomy, anyOf, exactly, NEVER_ASKS } from "../autonomy.ts";
import { lastRecordedMode, lookUp } from "../read-modes.ts";
import { homeOf, readUserFile } from "../user-files.ts";
import { findEvents } from "./transcript.ts";

const MODES = { manual: exactly("asks"), assisted: exactly("reviewed"), "allow-all": exactly("anything") };
const STATUS_WORDS = { "Manual Approval": MODES.manual, Assisted: MODES.assisted, "Allow All": MODES["allow-all"] };
const RECORDED = { off: MODES.manual, on: MODES["allow-all"] };

const settings = z.object({ defaultPermissionMode: z.string().optional() });
const row = z
  .object({ type: z.literal("session.permissions_changed"), data: z.object({ allowAllPermissionMode: z.string() }) })
  .transform(({ data }) => lookUp(RECORDED, data.allowAllPermissionMode));

export function copilotHome(context: LaunchContext): string {
  return context.environment.COPILOT_HOME || join(homeOf(context), ".copilot");
}

function predict(context: LaunchContext, userArguments: string[]): Autonomy {
  const has = (...flags: string[]): boolean => userArguments.some((word) => flags.includes(word));
  const allowsTools = /^(true|1|yes|on|y)$/i.test(context.environment.COPILOT_ALLOW_ALL?.trim() ?? "");
  if (allowsTools || has("--allow-all-tools")) return NEVER_ASKS;
  if (has("--yolo", "--allow-all")) return MODES["allow-all"];
  const names = ["settings.json", "config.json"].flatMap(
    (name) => readUserFile(join(copilotHome(context), name), settings, parse).defaultPermissionMode ?? [],
  );
  if (has("--assisted-approval")) names.push("assisted");
  return names.length > 0 ? anyOf(...names.map((name) => lookUp(MODES, name))) : MODES.manual;
}

export const modes: ModeReader = {
  predict,
  readStatusLine: (text) => Object.entries(STATUS_WORDS).find(([words]) => text.includes(`· ${words}`))?.[1],
  readRecord: (folder, id) => lastRecordedMode(findEvents(folder, id), '"session.permissions_changed"', row),
};
