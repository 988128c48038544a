/** The part of the Start dialog that says what a task's worktree begins with, and lets the person choose its base. */
import type { PrerequisiteWork, StartAction } from "@handback/protocol/commands/order";
import {
  describeElsewhere,
  describeLag,
  expectedBase,
  hasWorktree,
  isRequired,
  isUnpushed,
  type RepositoryOverview,
  repositoryOn,
  workElsewhere,
} from "@handback/protocol/tasks/starting-point";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { Checkbox, Select } from "../kit/fields.tsx";
import { Notice } from "../kit/notice.tsx";

/** An empty `base` leaves it to the computer. */
export type StartingChoices = Pick<StartAction, "base" | "fromUpstream" | "allowMissing">;

function repositoryFor(action: StartAction, computer: ComputerView | undefined): RepositoryOverview {
  return computer && repositoryOn(computer.description, action.project.id);
}

function isNewWorktree(action: StartAction, repository: RepositoryOverview): boolean {
  return repository?.bases !== undefined && action.where !== "cloud" && !hasWorktree(repository, action);
}

function workToFetch(action: StartAction, computer: ComputerView | undefined): PrerequisiteWork[] {
  return computer && isNewWorktree(action, repositoryFor(action, computer)) ? workElsewhere(action, computer.id) : [];
}

/** The order holds only the choices that the dialog shows now. */
export function withChoices(offered: StartAction, choices: StartingChoices, computer?: ComputerView): StartAction {
  const action = { ...offered, base: (choices.base ?? offered.base) || undefined };
  const isBehind = expectedBase(repositoryFor(action, computer), action)?.lag !== undefined;
  return {
    ...action,
    fromUpstream: (choices.fromUpstream && isBehind) || undefined,
    allowMissing: (choices.allowMissing && workToFetch(action, computer).some(isRequired)) || undefined,
  };
}

export function lacksWork(action: StartAction, computer: ComputerView | undefined): boolean {
  return !action.allowMissing && workToFetch(action, computer).some(isUnpushed);
}

interface StartingPointProps {
  action: StartAction;
  computer: ComputerView;
  taskBase: string | undefined;
  /** Of the task's latest session on that computer. */
  earlierBase: string | undefined;
  onChoose(choices: StartingChoices): void;
}

function describePrerequisites(
  { buildsOn, prerequisiteWork = [] }: StartAction,
  away: string[],
  base?: string,
): string {
  const forOthers = prerequisiteWork.filter((work) => base && work.base && work.base !== base);
  const here = buildsOn.filter((key) => !away.includes(key) && !forOthers.some(({ task }) => task === key));
  return [
    ...(here.length > 0 ? [`A new worktree also gets the unmerged work of ${here.join(", ")}.`] : []),
    ...forOthers.map(
      (work) => `${work.task} is for ${work.base}. Its work is left out if more of that branch would come with it.`,
    ),
  ].join(" ");
}

export function StartingPoint({ action, computer, taskBase, earlierBase, onChoose }: StartingPointProps): ReactNode {
  const repository = repositoryFor(action, computer);
  if (!repository?.bases && !taskBase && !action.base) return null;
  const { bases = [], defaultBase } = repository ?? {};
  const goesOn = hasWorktree(repository, action);
  const usual = goesOn ? earlierBase : defaultBase;
  const names = new Set([taskBase, action.base, ...bases.map(({ name }) => name)].flatMap((name) => name ?? []));
  const options = [
    { value: "", label: `Default (${usual ?? (goesOn ? "as before" : "whatever is checked out")})` },
    ...[...names].map((name) => ({ value: name, label: name })),
  ];
  const base = expectedBase(repository, action);
  const name = action.base ?? usual;
  const local = bases.find((each) => each.name === name?.replace(/^(origin|upstream)\//, ""));
  const isNew = isNewWorktree(action, repository);
  const away = workToFetch(action, computer);
  const awayKeys = away.map(({ task }) => task);
  const inPlace = "It gets no worktree, so its folder must have the base checked out.";
  const hint = isNew ? describePrerequisites(action, awayKeys, name) : goesOn ? "It goes on in its worktree." : inPlace;
  return (
    <>
      <Select
        label="Base"
        hint={hint}
        options={options}
        value={action.base ?? ""}
        onChange={(value) => onChoose({ base: value })}
      />
      {isNew && name && !base && (
        <Notice tone="warn">
          {computer.name} does not list a branch {name}.{" "}
          {local
            ? `For a remote's branch, choose ${local.name} here.`
            : "If only the remote has it, run git fetch there first."}
        </Notice>
      )}
      {base?.lag && (
        <Notice tone="warn" title={describeLag(base)}>
          <Checkbox
            label={`Start from ${base.lag.upstream}`}
            hint={`The work is still merged into ${base.name}.`}
            value={action.fromUpstream ?? false}
            onChange={(fromUpstream) => onChoose({ fromUpstream })}
          />
        </Notice>
      )}
      {away.length > 0 && (
        <Notice tone={away.some(isUnpushed) ? "warn" : "neutral"}>
          {away.map((work) => (
            <p key={work.task}>{describeElsewhere(work)}</p>
          ))}
          {away.some(isRequired) && (
            <Checkbox
              label="Start without that work if it cannot be fetched"
              value={action.allowMissing ?? false}
              onChange={(allowMissing) => onChoose({ allowMissing })}
            />
          )}
        </Notice>
      )}
    </>
  );
}
