/** `handback status`: succeeds only while the relay is connected. */
import { type JsonOption, show, warn } from "./context.ts";
import { read } from "./read.ts";

export async function status(options: JsonOption): Promise<void> {
  const faults = await read("faults", null);
  // First, since a damaged pairing ends the command.
  for (const fault of faults) warn(fault);
  const { data, text, problem } = await read("status", faults);
  show(options, data, text);
  if (problem) {
    warn(problem);
    process.exitCode = 1;
  }
}
