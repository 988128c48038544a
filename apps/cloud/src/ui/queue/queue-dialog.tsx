"use client";
/** Queue: shows all that would run, in its order, and sends that as one signed order. */
import { ACTIONS } from "@handback/protocol/commands/actions";
import type { QueueAction, QueuedTask } from "@handback/protocol/commands/order";
import { whyQueueUnfit } from "@handback/protocol/queue/approval";
import { describeElsewhere, isUnpushed, workElsewhere } from "@handback/protocol/tasks/starting-point";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import { count } from "@handback/protocol/wording";
import { ListOrdered } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useOptimistic, useState, useTransition } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { PreparedQueue, QueueChoice } from "../../core/queue/prepare-queue.ts";
import { useNow } from "../browser/account.tsx";
import { useDispatch } from "../browser/use-dispatch.ts";
import { folderEntry } from "../computers/computer.ts";
import { LaunchNotice } from "../computers/launch-notice.tsx";
import { computerOptions } from "../computers/presence.tsx";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Checkbox, Select } from "../kit/fields.tsx";
import { bringIntoView, ErrorNotice, Notice } from "../kit/notice.tsx";
import { LastEdited } from "../tasks/shown-text.tsx";
import { ProjectObstacles, UnmetNeeds } from "../tasks/start-obstacles.tsx";
import { addressWith, type QueueQuery } from "./queue-address.ts";
import { beginningOf, TermsFields } from "./queue-terms.tsx";
import { QueuedTexts } from "./queued-texts.tsx";
import { type SuggestedTerms, useTerms } from "./use-terms.ts";

export interface Offer {
  choice: QueueChoice;
  prepared: PreparedQueue;
  computer: ComputerView;
  computers: ComputerView[];
  suggested: SuggestedTerms;
  /** The queue that these tasks would join is paused. */
  isPaused: boolean;
  /** The keys of the tasks that wait in that queue already, and need no new approval. */
  queued: string[];
}

/** What is signed is what was read. The person's own choices replace it, and a live update does not. */
function useShownOffer(current: Offer): { shown: Offer; isOutdated: boolean; update(): void } {
  const [shown, setShown] = useState(current);
  if (JSON.stringify(shown.choice) !== JSON.stringify(current.choice)) setShown(current);
  const signed = ({ prepared }: Offer): string => JSON.stringify([prepared.computerId, prepared.entries]);
  return { shown, isOutdated: signed(shown) !== signed(current), update: () => setShown(current) };
}

function Obstacles({ entries, computer }: { entries: QueuedTask[]; computer: ComputerView }): ReactNode {
  const starts = entries.map(({ start }) => start);
  return [...new Map(starts.map(({ project }) => [project.id, project])).values()].map((project) => {
    const agents = new Set(starts.filter((start) => start.project.id === project.id).map(({ agent }) => agent));
    const folder = folderEntry(computer, project.id);
    return (
      <div key={project.id} className="space-y-4 empty:hidden">
        <ProjectObstacles {...{ project, computer }} agents={[...agents]} />
        {folder?.untrustedBy
          ?.filter((agent) => agents.has(agent))
          .map((agent) => (
            <Notice key={agent} tone="warn" title={`${DOER_NAMES[agent]} does not trust the folder yet`}>
              <p>
                Its tasks would wait until you answer its question. Before you leave, run it once in{" "}
                <code className="wrap-anywhere">{folder.folder}</code>, or answer in the first task's terminal.
              </p>
            </Notice>
          ))}
        {folder && !folder.checks?.length && (
          <Notice tone="neutral">
            {project.name} has no checks on {computer.name}, so the queue takes each agent's word that it is done.
          </Notice>
        )}
      </div>
    );
  });
}

function LeftOut({ tasks }: { tasks: PreparedQueue["leftOut"] }): ReactNode {
  if (tasks.length === 0) return null;
  return (
    <Notice tone="warn" title={`${count(tasks.length, "task")} left out`}>
      <ul className="max-h-40 space-y-1 overflow-y-auto">
        {tasks.map(({ key, reason }) => (
          <li key={key}>{reason.includes(key) ? reason : `${key}: ${reason}`}</li>
        ))}
      </ul>
    </Notice>
  );
}

export function QueueDialog({
  offer,
  onQueued,
  onClose,
}: {
  offer: Offer;
  onQueued(): void;
  onClose(): void;
}): ReactNode {
  const router = useRouter();
  const now = useNow();
  const { shown, isOutdated, update } = useShownOffer(offer);
  const { workspaceId, entries, leftOut, prerequisites, about } = shown.prepared;
  const computer = offer.computers.find(({ id }) => id === shown.computer.id) ?? shown.computer;
  const { access, busy, error, dispatch } = useDispatch(computer, ACTIONS.queue.power);
  const [isChoosing, startChoosing] = useTransition();
  const [chosen, showChosen] = useOptimistic<QueueQuery, QueueQuery>(
    { on: computer.id, prerequisites: shown.choice.withPrerequisites ? "1" : undefined },
    (before, changes) => ({ ...before, ...changes }),
  );
  const { terms, change, forget } = useTerms(
    `${shown.prepared.workspaceId}:${shown.choice.readyIn ?? shown.choice.tasks.join()}`,
    shown.suggested,
  );
  const beginsAt = beginningOf(terms);
  const action: QueueAction = {
    type: "queue",
    workspaceId,
    entries,
    atOnce: terms.atOnce,
    beginsAt,
    hours: terms.hours,
  };
  const isPast = beginsAt !== undefined && !(beginsAt > now - 60_000);
  const problem = isPast ? "Choose a time that is still to come." : whyQueueUnfit(action, now);
  const hasFolders = entries.every(({ start }) => folderEntry(computer, start.project.id));
  const isReady =
    access?.obstacle === null && entries.length > 0 && hasFolders && !problem && !isOutdated && !isChoosing;

  /** The server prepares the tasks again. */
  function choose(query: QueueQuery): void {
    startChoosing(() => {
      showChosen(query);
      router.replace(addressWith(query), { scroll: false });
    });
  }

  function leave(how: () => void): void {
    forget();
    how();
  }

  function details({ start }: QueuedTask): ReactNode {
    const task = about[start.task.key];
    return (
      <>
        {task && <LastEdited editedBy={task.editedBy} editedAt={task.editedAt} />}
        <UnmetNeeds action={start} computer={computer} needs={task?.needs ?? []} />
        {workElsewhere(start, computer.id)
          .filter(isUnpushed)
          .map((work) => (
            <Notice key={work.task} tone="warn">
              {describeElsewhere(work)} {start.task.key} cannot start without it.
            </Notice>
          ))}
      </>
    );
  }

  const name = entries.length > 0 ? `Queue ${count(entries.length, "task")}` : "Queue";
  const button = (
    <Button
      variant="primary"
      icon={<ListOrdered />}
      busy={busy || isChoosing}
      disabled={!isReady}
      onClick={() => dispatch(action, () => leave(onQueued))}
    >
      {name}
    </Button>
  );
  return (
    <Dialog open onClose={() => leave(onClose)} title={name} action={button}>
      <ErrorNotice error={error} />
      {isOutdated && !busy && (
        <div ref={bringIntoView}>
          <Notice tone="warn" title="The tasks changed while this was open">
            <Button onClick={update}>Show them as they are now</Button>
          </Notice>
        </div>
      )}
      <div className="grid grid-cols-2 gap-3 md:grid-cols-[1.6fr_1fr_1fr_1fr]">
        <Select
          label="Computer"
          options={computerOptions(offer.computers)}
          value={chosen.on ?? computer.id}
          onChange={(on) => choose({ on })}
        />
        <TermsFields terms={terms} onChange={change} />
      </div>
      {problem && <Notice tone="warn">{problem}</Notice>}
      {prerequisites.length > 0 && (
        <Checkbox
          label="With what they wait for"
          hint={`Adds ${prerequisites.join(", ")}. Without this, they wait until that is done.`}
          value={Boolean(chosen.prerequisites)}
          onChange={(isWanted) => choose({ prerequisites: isWanted ? "1" : undefined })}
        />
      )}
      {entries.length > 0 && <LaunchNotice computer={computer} access={access} isQueue />}
      {offer.isPaused && <Notice tone="neutral">The queue is paused, so nothing starts until you resume it.</Notice>}
      {offer.queued.length > 0 && !busy && (
        <Notice tone="neutral" title={`Already queued: ${offer.queued.join(", ")}`}>
          This approval replaces the earlier one, and its beginning too.
        </Notice>
      )}
      <Obstacles {...{ entries, computer }} />
      <LeftOut tasks={leftOut} />
      {entries.length + leftOut.length === 0 && (
        <Notice tone="neutral">No task is ready. Each is blocked, begun or queued already.</Notice>
      )}
      {entries.length > 0 && (
        <div className="space-y-2">
          <h3 className="font-medium">What the agents will read, in order</h3>
          <QueuedTexts entries={entries} under={details} />
        </div>
      )}
    </Dialog>
  );
}
