/** What the declarations of commands share. A declaration imports its command's code only when that runs. */
import { type Command, InvalidArgumentError } from "commander";
import { requireOwner } from "../context.ts";

export const JSON_OPTION = ["--json", "print JSON"] as const;

export function wholeNumber(typed: string): number {
  if (!/^\d+$/.test(typed.trim())) throw new InvalidArgumentError("Give a whole number.");
  return Number(typed);
}

/** A command that acts as this computer's owner. */
export function ownerCommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).hook("preAction", requireOwner);
}
