/** What the adapters share in finding out which mode a CLI is in. */
import { z } from "zod";
import { GrowingFiles } from "../store/growing-files.ts";
import type { RecordedMode } from "./adapter.ts";
import { type Autonomy, UNKNOWN } from "./autonomy.ts";
import { parseRow } from "./row-transcript.ts";

/** The name that begins an argument which also holds its value. A short option's value may follow it directly. */
function joinedOption(argument: string, names: string[]): string | undefined {
  return names.find((name) => argument.startsWith(name.startsWith("--") ? `${name}=` : name));
}

/** Every value that the arguments give an option of one of these names. */
export function optionValues(userArguments: string[], ...names: string[]): string[] {
  return userArguments.flatMap((argument, index) => {
    if (names.includes(argument)) return userArguments[index + 1] ?? [];
    const name = joinedOption(argument, names);
    return name ? argument.slice(name.length).replace(/^=/, "") : [];
  });
}

/** The arguments without the options of these names, and without their values. */
export function withoutOptions(userArguments: string[], names: string[]): string[] {
  return userArguments.filter(
    (argument, index) =>
      !names.includes(argument) && !names.includes(userArguments[index - 1] ?? "") && !joinedOption(argument, names),
  );
}

/** A later version of a CLI may have modes that the table lacks. */
export function lookUp(modes: Record<string, Autonomy>, name: string): Autonomy {
  return (Object.hasOwn(modes, name) && modes[name]) || UNKNOWN;
}

const dated = z.object({ timestamp: z.coerce.date() });

/** The last row of the file that fits the schema. Only the lines that hold `word` are parsed. */
export async function lastRecordedMode(
  file: string | undefined,
  word: string,
  row: z.ZodType<Autonomy>,
): Promise<RecordedMode | undefined> {
  if (!file) return undefined;
  let last: RecordedMode | undefined;
  for await (const line of new GrowingFiles().newLines(file)) {
    const autonomy = line.includes(word) && parseRow(line, row);
    const at = autonomy && parseRow(line, dated)?.timestamp.getTime();
    if (autonomy && at) last = { autonomy, at };
  }
  return last;
}

/** What stands under the input box. Undefined while a dialog, whose text may be an agent's, is in the box's place. */
export function statusLineOf(lines: string[], inputMark: string): string | undefined {
  const [top, bottom] = lines.flatMap((line, index) => (line.startsWith("──") ? index : [])).slice(-2);
  if (top === undefined || bottom === undefined || !lines[top + 1]?.startsWith(inputMark)) return undefined;
  return lines.slice(bottom + 1).join("\n");
}
