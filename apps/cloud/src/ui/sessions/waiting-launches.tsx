/** Launches with no task that wait for an offline computer, each with its Cancel. */
import type { ReactNode } from "react";
import { listWaitingTaskless } from "../../core/commands/taskless-launches.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Context } from "../../core/context.ts";
import { OfflineNotice } from "../computers/presence.tsx";
import { CancelLaunch } from "../tasks/start-notice.tsx";

interface WaitingLaunchesProps {
  ctx: Context;
  computers: readonly ComputerView[];
  /** Shows only this project's. */
  projectId?: string;
  /** Shows only orders of this type. */
  type?: string;
  /** Shows only this session's. */
  sessionId?: string;
}

export async function WaitingLaunches({
  ctx,
  computers,
  projectId,
  type,
  sessionId,
}: WaitingLaunchesProps): Promise<ReactNode> {
  if (computers.every(({ online }) => online)) return null;
  return (await listWaitingTaskless(ctx, projectId)).map(({ launch, summary }) => {
    const computer = computers.find(({ id }) => id === launch.computerId);
    if (!computer || (type && launch.type !== type) || (sessionId && launch.sessionId !== sessionId)) return null;
    return (
      <OfflineNotice key={launch.id} computer={computer} meaning={`This is waiting for it: ${summary}.`}>
        <CancelLaunch workspaceId={ctx.workspaceId} start={launch} />
      </OfflineNotice>
    );
  });
}
