/** One computer's queue: what has come of it, what holds it up, and its entries. */
import { describeSummary, type QueueSummary, type SummaryGroup } from "@handback/protocol/queue/summary";
import { isUnfinished } from "@handback/protocol/queue/vocabulary";
import { formatUsage, isUsed } from "@handback/protocol/sessions/usage";
import { count } from "@handback/protocol/wording";
import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { QueueView } from "../../core/queue/list-queues.ts";
import { OfflineNotice } from "../computers/presence.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { ListGroup } from "../kit/list.tsx";
import { Notice } from "../kit/notice.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { pathsIn } from "../paths.ts";
import { GROUP_NAMES, type Group, linesIn, reviewOrder } from "./queue-groups.ts";
import { QueueOrder } from "./queue-orders.tsx";
import { QueueRow } from "./queue-row.tsx";
import { PauseWords } from "./queue-words.tsx";

interface QueueProps {
  queue: QueueView;
  computer: ComputerView;
}

/** Only what passed its checks is green. */
const COLOURS: Partial<Record<SummaryGroup, string>> = {
  passed: "bg-good",
  unchecked: "bg-muted",
  failedChecks: "bg-bad",
  failedStart: "bg-bad",
  needYou: "bg-warn",
  running: "bg-accent",
};

const ORDER_NAMES: Record<string, string> = {
  pause_queue: "Your pause",
  remove_queued: "Your removal",
  stop_queue: "Your stop",
};

/** The sentence above it says the same. */
function Progress({ summary }: { summary: QueueSummary }): ReactNode {
  const colours = Object.entries(summary).flatMap(([group, amount]) =>
    Array<string>(amount).fill(COLOURS[group as SummaryGroup] ?? "bg-edge"),
  );
  return (
    <div aria-hidden className={`flex h-1.5 overflow-hidden rounded-full ${colours.length > 50 ? "" : "gap-0.5"}`}>
      {colours.map((colour, index) => (
        <span key={index} className={`flex-1 ${colour}`} />
      ))}
    </div>
  );
}

function isGoing({ entries, elsewhere }: QueueView): boolean {
  return elsewhere > 0 || entries.some(({ state }) => isUnfinished(state));
}

function Buttons({ queue, computer }: QueueProps): ReactNode {
  const [first] = reviewOrder(queue.entries);
  const isOrdered = (type: string): boolean => queue.orders.some((order) => order.type === type);
  const hasAgents = queue.entries.some(({ state, session }) => state === "needs_person" && session?.live);
  const mayHalt = !isOrdered("stop_queue");
  const others =
    queue.elsewhere > 0 ? ` That includes ${count(queue.elsewhere, "task")} in your other workspaces.` : "";
  const confirm = {
    title: "Stop everything?",
    text: `This stops the queue's agents on ${computer.name}, and removes the tasks that wait.${others} Their worktrees and reports are kept.`,
    variant: "danger",
  } as const;
  return (
    <div className="flex flex-wrap gap-2 empty:hidden max-md:*:flex-auto">
      {isGoing(queue) && mayHalt && !queue.isPaused && !isOrdered("pause_queue") && (
        <QueueOrder computer={computer} action={{ type: "pause_queue" }} label="Pause" icon={<Pause />} />
      )}
      {isGoing(queue) && queue.isPaused && computer.online && (
        <QueueOrder computer={computer} action={{ type: "resume_queue" }} label="Resume" icon={<Play />} />
      )}
      {(isGoing(queue) || hasAgents) && mayHalt && (
        <QueueOrder
          {...{ computer, confirm }}
          action={{ type: "stop_queue" }}
          label="Stop everything"
          variant="danger"
        />
      )}
      {first && (
        <ButtonLink href={pathsIn(first.workspaceId).task(first.key)} variant="primary">
          Review in order
        </ButtonLink>
      )}
    </div>
  );
}

function Holdups({ queue, computer }: QueueProps): ReactNode {
  const { isPaused, pausedAgents, orders } = queue;
  const isWaiting = (type: string): boolean => orders.some((order) => order.type === type);
  if (!isGoing(queue) && orders.length === 0) return null;
  return (
    <>
      <OfflineNotice
        computer={computer}
        meaning="This is what it last said, and nothing new starts until it is back."
      />
      {Object.entries(ORDER_NAMES).map(
        ([type, name]) =>
          isWaiting(type) && (
            <Notice key={type} tone="neutral">
              {name} is waiting for {computer.name}. Nothing starts before it has arrived.
            </Notice>
          ),
      )}
      {isPaused && <Notice tone="neutral">The queue is paused. What runs goes on, and nothing new starts.</Notice>}
      {pausedAgents.map((pause) => (
        <Notice key={pause.agent} tone="warn">
          <p>
            <PauseWords pause={pause} />. Its tasks wait meanwhile.
          </p>
          {/* The same order would also resume a paused queue. */}
          {computer.online && !isPaused && (
            <QueueOrder computer={computer} action={{ type: "resume_queue" }} label="Try again now" />
          )}
        </Notice>
      ))}
    </>
  );
}

export function QueueSection({ queue, computer }: QueueProps): ReactNode {
  const { summary, usage, startedAt, elsewhere } = queue;
  return (
    <section aria-label={`Queue on ${computer.name}`}>
      <div className="space-y-3.5 border-b px-4 py-4 md:px-5 md:py-5">
        <div className="flex flex-col justify-between gap-x-6 gap-y-3 md:flex-row md:items-center">
          <div className="min-w-0 space-y-1">
            <h2 className="font-semibold text-lg">{describeSummary(summary)}</h2>
            <p className="flex flex-wrap gap-x-3 gap-y-0.5 text-muted text-xs">
              <span>On {computer.name}</span>
              {isGoing(queue) && <span>{queue.atOnce} at once</span>}
              {startedAt && (
                <span>
                  Began <TimeAgo at={startedAt} />
                </span>
              )}
              {isUsed(usage) && <span>{formatUsage(usage)}</span>}
              {elsewhere > 0 && <span>{elsewhere} more in your other workspaces</span>}
            </p>
          </div>
          <Buttons {...{ queue, computer }} />
        </div>
        <Progress summary={summary} />
        <Holdups {...{ queue, computer }} />
      </div>
      {Object.entries(GROUP_NAMES).map(([group, title]) => {
        const lines = linesIn(queue.entries, group as Group);
        if (group === "waiting") lines.sort((one, other) => (one.place ?? 0) - (other.place ?? 0));
        return (
          lines.length > 0 && (
            <ListGroup key={group} title={title} amount={lines.length}>
              {lines.map((line) => (
                <QueueRow key={line.id} {...{ line, computer }} />
              ))}
            </ListGroup>
          )
        );
      })}
    </section>
  );
}
