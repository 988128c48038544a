"use client";
/** A session's buttons and menu, and the dialog that each opens. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { CircleDot, CirclePause, CircleStop, Play, Trash2, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { Button } from "../kit/button.tsx";
import { Menu } from "../kit/menu.tsx";
import { ButtonRow } from "../kit/page.tsx";
import { pathsIn } from "../paths.ts";
import type { Wording } from "../tasks/shown-text.tsx";
import { HaltDialog } from "./halt-dialog.tsx";
import { ResumeDialog, ResumeTaskDialog } from "./resume-dialog.tsx";
import { actionsFor, SESSION_ACTIONS, type SessionAction, type Situation } from "./session-actions.ts";
import { sessionName } from "./session-words.ts";
import { SettleDialog } from "./settle-dialog.tsx";

const ICONS: Record<SessionAction, ReactNode> = {
  resume: <Play />,
  interrupt: <CirclePause />,
  stop: <CircleStop />,
  review: <CircleDot />,
  close: <X />,
  delete: <Trash2 />,
};

interface SessionControlsProps extends Pick<Situation, "task"> {
  project: ProjectIdentity;
  session: SessionView & { isPast?: boolean };
  computer: ComputerView | undefined;
  /** Its task's text. Without it, a session on a task is resumed from that task's page. */
  wording?: Wording | undefined;
  /** In a list, everything is in the menu. */
  isInList?: boolean;
}

export function SessionControls(props: SessionControlsProps): ReactNode {
  const { project, session, computer, task, wording, isInList } = props;
  const router = useRouter();
  const paths = pathsIn(project.workspaceId);
  const [chosen, setChosen] = useState<SessionAction | null>(null);
  const onClose = (): void => setChosen(null);
  const resumesHere = Boolean(wording) || !session.taskId;
  const offersResume = resumesHere || Boolean(isInList && !session.isPast);
  const { shown, inMenu } = actionsFor({ session, computer, task, offersResume });

  function choose(action: SessionAction): void {
    if (action === "resume" && !resumesHere) router.push(paths.session(session.shortId));
    else setChosen(action);
  }

  function finish(): void {
    const hasLostPage = chosen === "delete" && !isInList && !session.taskId;
    if (hasLostPage) router.replace(paths.project(project.key));
    else onClose();
  }

  function dialogFor(action: SessionAction): ReactNode {
    if (action === "review" || action === "close")
      return <SettleDialog {...{ action, session, onClose }} isCurrent={Boolean(task?.isCurrent)} />;
    if (!computer) return null;
    const shared = { session, computer, onClose };
    if (action !== "resume") return <HaltDialog {...shared} halt={action} onDone={finish} />;
    if (wording) return <ResumeTaskDialog {...shared} project={project} wording={wording} />;
    return !session.taskId && <ResumeDialog {...shared} project={project} />;
  }

  const items = (isInList ? [...shown, ...inMenu] : inMenu).map((action) => ({
    label: SESSION_ACTIONS[action].label,
    hint: SESSION_ACTIONS[action].keeps,
    icon: ICONS[action],
    isDanger: action === "delete",
    onClick: () => choose(action),
  }));
  return (
    <>
      {!isInList && (
        <ButtonRow isLong={shown.length > 1}>
          {shown.map((action) => (
            <Button
              key={action}
              variant={action === "resume" ? "plain" : "quiet"}
              icon={ICONS[action]}
              title={SESSION_ACTIONS[action].keeps}
              onClick={() => choose(action)}
            >
              {SESSION_ACTIONS[action].label}
            </Button>
          ))}
        </ButtonRow>
      )}
      <Menu label={`More for session ${sessionName(session)}`} items={items} />
      {chosen && dialogFor(chosen)}
    </>
  );
}
