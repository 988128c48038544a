import { serversFor } from "@handback/protocol/link/description";
import { Refusal } from "@handback/protocol/refusal";
import { meetsNeeds } from "@handback/protocol/sessions/environment";
import type { Agent } from "@handback/protocol/tasks/vocabulary";
import { computerOf } from "../actor.ts";
import type { AccountContext } from "../context.ts";
import type { KeyedTask } from "../tasks/find-task.ts";
import { tiedComputerId } from "../tasks/get-task.ts";
import { type ComputerView, listComputers } from "./list-computers.ts";

/** As an agent is told. */
export const NO_COMPUTER_YET = "The user has no computer yet. They add one in the dashboard, under Computers.";

/** For a task that is tied to none: one whose agent has what it needs, online first, else the default. */
export function suggestComputer(
  computers: readonly ComputerView[],
  { needs, projectId }: { needs: readonly string[]; projectId: string },
  agent: Agent,
): ComputerView | undefined {
  const hasNeeds = ({ description }: ComputerView): boolean =>
    needs.length > 0 && meetsNeeds((description && serversFor(description, agent, projectId)) ?? [], needs);
  const defaultFirst = computers.toSorted((one, other) => Number(other.isDefault) - Number(one.isDefault));
  const able = defaultFirst.filter(hasNeeds);
  return able.find((computer) => computer.online) ?? able[0] ?? defaultFirst[0];
}

/** The one named, else the task's or its project's, else the asking agent's own, else the one suggested. */
export async function chooseComputer(
  ctx: AccountContext,
  task: KeyedTask,
  { agent, named }: { agent: Agent; named?: string | undefined },
): Promise<ComputerView> {
  if (named) return findComputer(ctx, named);
  const computers = await listComputers(ctx);
  const tied = tiedComputerId(task);
  const wanted = tied ?? computerOf(ctx.actor);
  const chosen = wanted ? computers.find(({ id }) => id === wanted) : suggestComputer(computers, task, agent);
  if (chosen) return chosen;
  if (tied) throw new Refusal("refused", `${task.key} is tied to a teammate's computer. Only they can start it there.`);
  throw new Refusal("refused", "You have no computer yet. Add one under Computers.", { instead: NO_COMPUTER_YET });
}

/** One of the actor's computers, by id or name, or by a start of either that only one has. */
export async function findComputer(ctx: AccountContext, reference: string): Promise<ComputerView> {
  const computers = await listComputers(ctx);
  const wanted = reference.trim().toLowerCase();
  const exact = computers.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted);
  const byName = computers.filter(({ name }) => name.toLowerCase().startsWith(wanted));
  const byId = computers.filter(({ id }) => id.startsWith(wanted));
  const [found, another] = [exact, byName, byId].find((matches) => matches.length > 0) ?? [];
  if (found && !another) return found;

  const names = computers.map(({ name }) => name).join(", ");
  const mend = names ? `Choose from: ${names}.` : "The user has not added one yet.";
  const quoted = JSON.stringify(reference);
  if (found) throw new Refusal("invalid_input", `${quoted} fits several computers. ${mend}`);
  throw new Refusal("not_found", `There is no computer ${quoted}. ${mend}`);
}
