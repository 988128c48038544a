/** What pages work out from a computer's description. The computer itself still decides. */
import type { ComputerDescription } from "@handback/protocol/link/description";
import type { ComputerView } from "../../core/computers/list-computers.ts";

/** A line to paste into a terminal on that computer. */
export function commandLine(computer: ComputerView | undefined, words: string): string {
  return `${computer?.description?.program ?? "handback"} ${words}`;
}

export function folderEntry(
  computer: ComputerView,
  projectId: string,
): ComputerDescription["folders"][number] | undefined {
  return computer.description?.folders.find((entry) => entry.projectId === projectId);
}

export function folderOn(computer: ComputerView, projectId: string): string | undefined {
  return folderEntry(computer, projectId)?.folder;
}

export function hasAccepted(computer: ComputerView, identity: string): boolean {
  return computer.description?.authenticators.includes(identity) ?? false;
}

export function hasAcceptedPasskey(computer: ComputerView, fingerprint: string): boolean {
  return computer.description?.passkeys.includes(fingerprint) ?? false;
}
