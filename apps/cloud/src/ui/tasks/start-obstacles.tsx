/** What would keep a start from working, said before it is sent. */

import type { ProjectIdentity, StartAction } from "@handback/protocol/commands/order";
import { serversFor } from "@handback/protocol/link/description";
import { DEFAULT_QUEUE_HOURS } from "@handback/protocol/queue/vocabulary";
import { meetsNeeds } from "@handback/protocol/sessions/environment";
import { type Agent, DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Access } from "../computers/access.ts";
import { folderEntry, folderOn } from "../computers/computer.ts";
import { LaunchNotice } from "../computers/launch-notice.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { Link } from "../kit/link.tsx";
import { Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";

interface ProjectObstaclesProps {
  project: ProjectIdentity;
  agents: Agent[];
  computer: ComputerView;
}

/** What stands in the way of any of the project's tasks on that computer. */
export function ProjectObstacles({ project, agents, computer }: ProjectObstaclesProps): ReactNode {
  const { description } = computer;
  const missing = agents.filter((agent) => description && !serversFor(description, agent, project.id));
  const { folder, shortcomings = [] } = folderEntry(computer, project.id) ?? {};
  return (
    <>
      {!folder && (
        <Notice tone="warn" title={`${project.name} has no folder on ${computer.name}`}>
          <Link href={pathsIn(project.workspaceId).folders(project.key)} className="link">
            Set its folder
          </Link>
        </Notice>
      )}
      {missing.map((agent) => (
        <Notice key={agent} tone="warn">
          {computer.name} did not find {DOER_NAMES[agent]} when it last looked. Install it there first.
        </Notice>
      ))}
      {shortcomings.map(({ message, mend }) => (
        <Notice key={message} tone="warn">
          <p>{message}</p>
          {mend && <CopyLine text={mend} />}
        </Notice>
      ))}
    </>
  );
}

interface UnmetNeedsProps {
  action: StartAction;
  computer: ComputerView;
  needs: string[];
}

export function UnmetNeeds({ action: { project, agent }, computer, needs }: UnmetNeedsProps): ReactNode {
  const servers = computer.description && serversFor(computer.description, agent, project.id);
  const unmet = servers ? needs.filter((need) => !meetsNeeds(servers, [need])) : [];
  if (unmet.length === 0) return null;
  return (
    <Notice tone="warn">
      This task needs {unmet.join(", ")}, which {computer.name} does not list among the MCP servers of{" "}
      {DOER_NAMES[agent]}.
    </Notice>
  );
}

interface StartObstaclesProps extends Omit<UnmetNeedsProps, "computer"> {
  computer: ComputerView | undefined;
  access: Access | undefined;
  blockedBy: string[];
  /** The dialog offers Start when ready. */
  canQueue: boolean;
}

export function StartObstacles({
  action,
  computer,
  access,
  needs,
  blockedBy,
  canQueue,
}: StartObstaclesProps): ReactNode {
  const { project, agent } = action;
  if (!computer) {
    return (
      <Notice tone="warn" title="You have no computer that this task can run on">
        <Link href={pathsIn(project.workspaceId).computers} className="link">
          Add a computer
        </Link>
      </Notice>
    );
  }
  return (
    <>
      {folderOn(computer, project.id) && <LaunchNotice computer={computer} access={access} />}
      <ProjectObstacles {...{ project, computer }} agents={[agent]} />
      <UnmetNeeds {...{ action, computer, needs }} />
      {blockedBy.length > 0 && (
        <Notice tone="neutral">
          This task still waits for {blockedBy.join(", ")}. You can start it anyway.
          {canQueue && ` Start when ready queues it, and is good for ${DEFAULT_QUEUE_HOURS} hours.`}
        </Notice>
      )}
    </>
  );
}
