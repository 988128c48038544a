/** Whether a task can be started, and with what. The operation checks again. */
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { keysToBuildOn } from "@handback/protocol/tasks/dependencies";
import { plannedModel } from "@handback/protocol/tasks/models";
import { isClosed, whoDoes } from "@handback/protocol/tasks/vocabulary";
import { holdsLaunch } from "../../core/commands/view-command.ts";
import { suggestComputer } from "../../core/computers/choose-computer.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { identityOf } from "../../core/projects/find-project.ts";
import { revisionOf } from "../../core/queue/queued-tasks.ts";
import { briefOf } from "../../core/tasks/find-task.ts";
import { tiedComputerId } from "../../core/tasks/get-task.ts";
import type { TaskDetail } from "../../core/tasks/get-task-detail.ts";
import { folderOn } from "../computers/computer.ts";
import type { StartOffer } from "./start-button.tsx";

export function startOffer(
  { task, sessions, launches, prerequisiteWork, usedModels, queued }: TaskDetail,
  computers: ComputerView[],
): StartOffer | null {
  const doer = whoDoes(task, task.project);
  if (isClosed(task.status) || doer === "human" || sessions.some(({ state }) => isActive(state))) return null;
  if (task.project.archived) return null;
  const tied = tiedComputerId(task);
  const own = computers.filter(({ id }) => !tied || id === tied);
  const allowed = own.filter((computer) => !holdsLaunch(computer, launches));
  if (allowed.length === 0 && own.length > 0) return null;
  const withFolder = allowed.filter((computer) => folderOn(computer, task.projectId));
  const blockedBy = task.waitsFor.filter(({ met }) => !met).map(({ key }) => key);
  const canQueue = blockedBy.length > 0 && task.status !== "in_review" && queued?.state !== "waiting";
  const toQueue = { ...task, prerequisiteWork, hasActiveSession: false };
  return {
    offer: {
      action: {
        type: "start",
        project: identityOf(task.project),
        task: briefOf(task),
        agent: doer,
        where: task.runIn,
        ...plannedModel(task, doer),
        buildsOn: keysToBuildOn(task.waitsFor),
        prerequisiteWork,
        base: task.base ?? undefined,
      },
      editedBy: task.editedBy,
      editedAt: task.editedAt,
    },
    computers: allowed,
    suggestedId: suggestComputer(withFolder.length > 0 ? withFolder : allowed, task, doer)?.id,
    isTiedToTeammate: tied !== null && allowed.length === 0,
    earlierBases: sessions.flatMap(({ computerId, base }) => (computerId && base ? { computerId, base } : [])),
    needs: task.needs,
    usedModels,
    blockedBy,
    revisions: canQueue ? Object.fromEntries(allowed.map(({ id }) => [id, revisionOf(toQueue, id)])) : {},
  };
}
