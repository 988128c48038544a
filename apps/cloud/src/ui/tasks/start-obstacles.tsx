/** What would keep a start from working, said before it is sent. */

import type { StartAction } from "@handback/protocol/commands/order";
import { serversFor } from "@handback/protocol/link/description";
import { meetsNeeds } from "@handback/protocol/sessions/environment";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Access } from "../computers/access.ts";
import { folderOn } from "../computers/computer.ts";
import { LaunchNotice } from "../computers/launch-notice.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Link } from "../kit/link.tsx";
import { Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";

interface StartObstaclesProps {
  action: StartAction;
  computer: ComputerView | undefined;
  access: Access | undefined;
  needs: string[];
  blockedBy: string[];
}

export function StartObstacles({ action, computer, access, needs, blockedBy }: StartObstaclesProps): ReactNode {
  const { project, agent } = action;
  const paths = pathsIn(project.workspaceId);
  if (!computer) {
    return (
      <Notice tone="warn" title="You have no computer that this task can run on">
        <Link href={paths.computers} className="link">
          Add a computer
        </Link>
      </Notice>
    );
  }
  const servers = computer.description && serversFor(computer.description, agent, project.id);
  const lacksAgent = computer.description && !servers;
  const unmet = servers ? needs.filter((need) => !meetsNeeds(servers, [need])) : [];
  const { shortcomings = [] } = computer.description?.folders.find(({ projectId }) => projectId === project.id) ?? {};
  return (
    <>
      {folderOn(computer, project.id) && <LaunchNotice computer={computer} access={access} />}
      {!folderOn(computer, project.id) && (
        <Notice tone="warn" title={`${project.name} has no folder on ${computer.name}`}>
          <Link href={paths.folders(project.key)} className="link">
            Set its folder
          </Link>
        </Notice>
      )}

      {lacksAgent && (
        <Notice tone="warn">
          {computer.name} did not find {DOER_NAMES[agent]} when it last looked. Install it there first.
        </Notice>
      )}
      {unmet.length > 0 && (
        <Notice tone="warn">
          This task needs {unmet.join(", ")}, which {computer.name} does not list among the MCP servers of{" "}
          {DOER_NAMES[agent]}.
        </Notice>
      )}
      {shortcomings.map(({ message, mend }) => (
        <Notice key={message} tone="warn">
          <p>{message}</p>
          {mend && <CopyLine text={mend} />}
        </Notice>
      ))}
      {blockedBy.length > 0 && (
        <Notice tone="neutral">This task still waits for {blockedBy.join(", ")}. You can start it anyway.</Notice>
      )}
    </>
  );
}
