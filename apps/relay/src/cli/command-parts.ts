/** What the declarations of many commands share. */
import type { Command } from "commander";
import { requireOwner } from "./context.ts";

export const JSON_OPTION = ["--json", "print JSON"] as const;

/** A command that acts as this computer's owner. */
export function ownerCommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).hook("preAction", requireOwner);
}
