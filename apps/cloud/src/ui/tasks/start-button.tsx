"use client";
import { ACTIONS, powerOf } from "@handback/protocol/commands/actions";
/** Start: shows exactly what would run and where, and sends that as a signed order. */
import type { StartAction } from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { DEFAULT_QUEUE_HOURS } from "@handback/protocol/queue/vocabulary";
import { chooseModel, MODEL_NAME, MODEL_NAME_RULE, whyModelUnfit } from "@handback/protocol/tasks/models";
import { DOER_NAMES, PLACES, type Place } from "@handback/protocol/tasks/vocabulary";
import { ListOrdered, Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { isTurnedDown, requireDone, useOrder } from "../browser/use-order.ts";
import { folderOn } from "../computers/computer.ts";
import { computerOptions } from "../computers/presence.tsx";
import { useAccess } from "../computers/use-access.ts";
import { Button, type ButtonProps } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Select } from "../kit/fields.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";
import { ModelFields } from "./model-fields.tsx";
import { ShownText, useShownText } from "./shown-text.tsx";
import { StartObstacles } from "./start-obstacles.tsx";
import { lacksWork, type StartingChoices, StartingPoint, withChoices } from "./starting-point.tsx";
import { PLACE_NAMES } from "./task-marks.tsx";

const PLACE_HINTS: Record<Place, string | undefined> = {
  terminal: undefined,
  desktop: "Opens the app with the first message filled in. It reports back only if you connected it to Handback.",
  cloud: "Sends the task and the code to the agent's vendor. It reports back only if you connected it to Handback.",
};

export interface StartOffer {
  offer: { action: StartAction; editedBy: string; editedAt: Date };
  /** Those that the task may run on. */
  computers: ComputerView[];
  suggestedId: string | undefined;
  /** Of the task's sessions, newest first. */
  earlierBases: { computerId: string; base: string }[];
  needs: string[];
  usedModels: string[];
  /** Keys of the dependencies that are not met. */
  blockedBy: string[];
  /** By computer's id, what an approval of the task carries. It is empty unless Start when ready is offered. */
  revisions: Record<string, string>;
  isTiedToTeammate: boolean;
}

interface StartButtonProps extends StartOffer, Pick<ButtonProps, "variant"> {
  label: string;
}

export function StartDialog({
  offer,
  computers,
  suggestedId,
  earlierBases,
  needs,
  usedModels,
  blockedBy,
  revisions,
  isTiedToTeammate,
  onClose,
}: StartOffer & { onClose(): void }): ReactNode {
  const shown = useShownText({ task: offer.action.task, editedBy: offer.editedBy, editedAt: offer.editedAt });
  const [where, setWhere] = useState(offer.action.where);
  const [computerId, setComputerId] = useState(suggestedId);
  const [choices, choose] = useState<StartingChoices>({});
  const [typed, setTyped] = useState(chooseModel(offer.action));
  const { model, effort } = chooseModel(where === "terminal" && { ...typed, model: typed.model?.trim() });
  const computer = computers.find(({ id }) => id === computerId);
  const action = withChoices({ ...offer.action, task: shown.task, where, model, effort }, choices, computer);
  const isNamedWell = !model || (model.length <= LIMITS.name && MODEL_NAME.test(model));
  const modelProblem = isNamedWell ? whyModelUnfit(action) : `Model ${MODEL_NAME_RULE}.`;
  const folder = computer && folderOn(computer, action.project.id);
  const access = useAccess(computer, powerOf(action));
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const router = useRouter();
  const [isQueueing, setQueueing] = useState(false);
  const queueAccess = useAccess(computer, ACTIONS.queue.power);
  const revision = where === "terminal" && computer ? revisions[computer.id] : undefined;

  /** The task's page shows what came of it, whatever that was. */
  async function start(): Promise<void> {
    if (computer) await send(computer.id, action, access);
    onClose();
  }

  async function startWhenReady(): Promise<void> {
    if (!computer || !revision) return;
    const { workspaceId } = action.project;
    const entries = [{ start: action, met: action.buildsOn.filter((key) => !blockedBy.includes(key)), revision }];
    const command = await send(
      computer.id,
      { type: "queue", workspaceId, entries, hours: DEFAULT_QUEUE_HOURS },
      queueAccess,
    );
    if (isTurnedDown(command)) requireDone(command);
    onClose();
    // Only that page shows an approval that the computer has not heard of.
    if (command.state === "pending") router.push(pathsIn(workspaceId).queue);
  }

  function press(work: () => Promise<void>): void {
    setQueueing(work === startWhenReady);
    run(work);
  }

  const isReady =
    access?.obstacle === null &&
    folder !== undefined &&
    !shown.isOutdated &&
    !lacksWork(action, computer) &&
    !modelProblem;
  const button = (
    <>
      <Button
        variant={revision ? "plain" : "primary"}
        icon={<Play />}
        busy={busy && !isQueueing}
        disabled={!isReady || (busy && isQueueing)}
        onClick={() => press(start)}
      >
        Start {DOER_NAMES[action.agent]}
      </Button>
      {revision && (
        <Button
          variant="primary"
          icon={<ListOrdered />}
          busy={busy && isQueueing}
          disabled={!isReady || (busy && !isQueueing)}
          className="max-md:basis-full!"
          onClick={() => press(startWhenReady)}
        >
          Start when ready
        </Button>
      )}
    </>
  );
  return (
    <Dialog open onClose={onClose} title={`Start ${action.task.key}`} action={button}>
      <ErrorNotice error={error} />
      {computer && (
        <div className="space-y-1.5">
          <div className="grid grid-cols-2 gap-3">
            <Select
              label="Computer"
              options={computerOptions(computers)}
              value={computer.id}
              onChange={setComputerId}
            />
            <Select<Place>
              label="Run in"
              options={PLACES.map((value) => ({ value, label: PLACE_NAMES[value] }))}
              value={where}
              onChange={setWhere}
            />
          </div>
          <p className="text-muted text-xs">
            {folder && (
              <>
                The project's folder is <code>{folder}</code>.{" "}
              </>
            )}
            {PLACE_HINTS[where]}
          </p>
        </div>
      )}
      {computer && where === "terminal" && (
        <ModelFields
          agent={action.agent}
          choice={typed}
          usedModels={usedModels}
          problem={modelProblem}
          onChange={setTyped}
        />
      )}
      {computer && (
        <StartingPoint
          {...{ action, computer }}
          taskBase={offer.action.base}
          earlierBase={earlierBases.find((each) => each.computerId === computer.id)?.base}
          onChoose={(more) => choose({ ...choices, ...more })}
        />
      )}
      {isTiedToTeammate ? (
        <Notice tone="warn" title="This task is tied to a teammate's computer">
          Only they can start it there. To run it yourself, edit the task and choose one of your computers.
        </Notice>
      ) : (
        <StartObstacles {...{ action, computer, access, needs, blockedBy }} canQueue={revision !== undefined} />
      )}
      <ShownText workspaceId={action.project.workspaceId} shown={shown} title="What the agent will read" />
    </Dialog>
  );
}

export function StartButton(props: StartButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant={props.variant} icon={<Play />} onClick={() => setOpen(true)}>
        {props.label}
      </Button>
      {isOpen && <StartDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
