import { randomUUID } from "node:crypto";
import { ACTIONS, ORDER_VERSION, powerOf } from "@handback/protocol/commands/actions";
import type { StartAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import {
  describeElsewhere,
  hasWorktree,
  isUnpushed,
  repositoryOn,
  workElsewhere,
} from "@handback/protocol/tasks/starting-point";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { decide } from "@handback/protocol/trust/decide";
import { computerOf, requireActor } from "../actor.ts";
import { holdTask } from "../commands/check-order.ts";
import { awaitOutcome, placeFreshStart } from "../commands/send-order.ts";
import type { CommandView } from "../commands/view-command.ts";
import { chooseComputer } from "../computers/choose-computer.ts";
import type { ComputerView } from "../computers/list-computers.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { findTask } from "../tasks/find-task.ts";
import { checkFree } from "./create-session.ts";
import { checkTie, startActionFor } from "./launch.ts";

type Routed<Sent> = { action: StartAction; computer: ComputerView } & (
  | /** For the agent's own computer, whose relay asks the user. */ { route: "here" }
  | /** The computer is offline and would refuse an agent, so nothing waits for it. */ { route: "unsent" }
  | { route: "sent"; command: Sent }
);

export type StartRequest = Routed<CommandView>;

/** The computer would refuse too, but only after it had asked the user. */
function checkWorkArrives(action: StartAction, { id, name, description }: ComputerView): void {
  if (action.allowMissing || hasWorktree(repositoryOn(description, action.project.id), action)) return;
  const unpushed = workElsewhere(action, id).filter(isUnpushed);
  if (unpushed.length === 0) return;
  throw new Refusal("conflict", `${unpushed.map(describeElsewhere).join(" ")} A start on ${name} would lack it.`, {
    hint: "Start on that computer, ask the user to push the work, or give allow_missing.",
  });
}

async function routeStart(tx: Work, input: ToolInput<"start_session">): Promise<Routed<{ id: string }>> {
  if (!input.task || input.session) {
    throw new Refusal(
      "invalid_input",
      "Give `task`. Only a launched session resumes a `session`, and it then gives no `task`.",
    );
  }
  const task = await findTask(tx, input.task);
  await holdTask(tx, task.id);
  await checkFree(tx, task);
  const action = {
    ...(await startActionFor(tx, task, input)),
    ...(input.from_upstream && { fromUpstream: true }),
    ...(input.allow_missing && { allowMissing: true }),
  };
  const computer = await chooseComputer(tx, task, { agent: action.agent, named: input.computer });
  checkTie(task, computer.id);
  checkWorkArrives(action, computer);
  if (computer.id === computerOf(tx.actor)) return { route: "here", action, computer };

  const trust = computer.description?.trust;
  if (!computer.online && trust && decide(powerOf(action), "agent", trust).verdict === "refuse") {
    return { route: "unsent", action, computer };
  }
  const id = randomUUID();
  const expiresAt = tx.now.getTime() + ACTIONS.start.lifetime.milliseconds;
  await placeFreshStart(tx, { version: ORDER_VERSION, id, computerId: computer.id, expiresAt, action });
  return { route: "sent", action, computer, command: { id } };
}

/** An agent's request for a new session, which goes to a computer to decide. */
export async function requestStart(ctx: Context, input: ToolInput<"start_session">): Promise<StartRequest> {
  requireActor(ctx.actor, "hosted", "local", "launched");
  const request = await readWorkspace(ctx, (tx) => routeStart(tx, input));
  if (request.route !== "sent") return request;
  return { ...request, command: await awaitOutcome(ctx, request.command.id, request.computer.online ? undefined : 0) };
}
