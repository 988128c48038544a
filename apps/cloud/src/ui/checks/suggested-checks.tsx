/** For a project that has no checks on a computer: the lines that would set some there. */
import { posixQuoted } from "@handback/protocol/shell-word";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { commandLine, folderEntry } from "../computers/computer.ts";
import { CopyLine } from "../kit/copy-line.tsx";
import { Disclosure } from "../kit/disclosure.tsx";

const EXAMPLE = { name: "test", line: "YOUR TEST COMMAND" };

interface SuggestedChecksProps {
  project: { id: string; key: string };
  computer: ComputerView;
}

export function SuggestedChecks({ project, computer }: SuggestedChecksProps): ReactNode {
  const entry = folderEntry(computer, project.id);
  if (!entry || entry.checks?.length) return null;
  const suggested = entry.suggestedChecks?.length ? entry.suggestedChecks : [EXAMPLE];
  return (
    <Disclosure label={`Set up checks on ${computer.name}`}>
      <div className="space-y-2">
        <p className="text-muted text-sm">
          The computer runs each check after a hand-back, and sends a failure back to the agent. A check runs the
          agent's code as you, with no prompt, so it can be set only there:
        </p>
        {suggested.map(({ name, line }) => (
          <CopyLine
            key={name}
            text={commandLine(computer, `project set ${project.key} check.${name} ${posixQuoted(line)}`)}
          />
        ))}
      </div>
    </Disclosure>
  );
}
