// Every measure, by its name on the command line, in the order in which they run.
import type { Measure } from "./measure.ts";
import { commands } from "./measures/commands.ts";
import { computers } from "./measures/computers.ts";
import { echo } from "./measures/echo.ts";
import { imports } from "./measures/imports.ts";
import { inbox } from "./measures/inbox.ts";
import { installedSize } from "./measures/installed-size.ts";
import { manyTasks } from "./measures/many-tasks.ts";
import { memory } from "./measures/memory.ts";
import { output } from "./measures/output.ts";
import { queue } from "./measures/queue.ts";
import { start } from "./measures/start.ts";
import { toolCalls } from "./measures/tool-calls.ts";

export const MEASURES: Record<string, Measure> = {
  // First, so that it finds the same processes whichever measures follow.
  memory,
  start,
  queue,
  commands,
  echo,
  output,
  size: installedSize,
  inbox,
  calls: toolCalls,
  tasks: manyTasks,
  imports,
  computers,
};
