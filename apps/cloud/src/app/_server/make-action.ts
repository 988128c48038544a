/**
 * Every server action is made here: it parses its input, calls one operation, and turns a refusal into its answer.
 * The input's type only checks our own pages. A request can hold anything, so it is parsed all the same.
 */
import { parseInput } from "@handback/protocol/input";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { refresh } from "next/cache";
import { z } from "zod";
import type { AccountContext, Context } from "../../core/context.ts";
import { requestId } from "../../core/ids.ts";
import { DATABASE_AWAY } from "../../core/outage.ts";
import { requireRate } from "../../core/rate-limits.ts";
import type { Services } from "../../core/services.ts";
import { sharedServices } from "../../core/shared-services.ts";
import type { Result } from "../../ui/browser/result.ts";
import { currentPerson } from "./request.ts";

type Operation<Scope, Schema extends z.ZodType, Value> = (scope: Scope, input: z.output<Schema>) => Promise<Value>;

async function answer<Value>(work: () => Promise<Value>): Promise<Result<Value>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    if (isRefusal(error)) return { ok: false, code: error.code, message: error.forPeople };
    if (sharedServices().isDatabaseAway()) return { ok: false, code: "unavailable", message: DATABASE_AWAY };
    throw error;
  }
}

/** The answer also carries the page as it is afterwards. */
function answerPerson<Value>(request: unknown, work: (ctx: AccountContext) => Promise<Value>): Promise<Result<Value>> {
  return answer(async () => {
    const actor = await currentPerson();
    if (!actor) throw new Refusal("unauthenticated", "You are signed out. Reload the page to sign in again.");
    requireRate(sharedServices(), actor, "actions");
    const value = await work({ services: sharedServices(), actor, requestId: parseInput(requestId, request) });
    refresh();
    return value;
  });
}

/** For someone who has no account yet. */
export function publicAction<Schema extends z.ZodType, Value>(
  schema: Schema,
  operation: Operation<Services, Schema, Value>,
): (input: z.input<Schema>) => Promise<Result<Value>> {
  return async (input) => answer(() => operation(sharedServices(), parseInput(schema, input)));
}

export function accountAction<Schema extends z.ZodType, Value>(
  schema: Schema,
  operation: Operation<AccountContext, Schema, Value>,
): (input: z.input<Schema>, requestId?: string) => Promise<Result<Value>> {
  return async (input, request) => answerPerson(request, (ctx) => operation(ctx, parseInput(schema, input)));
}

export function workspaceAction<Schema extends z.ZodType, Value>(
  schema: Schema,
  operation: Operation<Context, Schema, Value>,
): (workspaceId: string, input: z.input<Schema>, requestId?: string) => Promise<Result<Value>> {
  return async (workspaceId, input, request) =>
    answerPerson(request, (ctx) =>
      operation({ ...ctx, workspaceId: parseInput(z.string(), workspaceId) }, parseInput(schema, input)),
    );
}

/** For an action whose operation is `repeatable`. A page that calls it without a request id does not compile. */
export function creating<Given extends unknown[], Answer>(
  action: (...given: Given) => Answer,
): (...given: Required<Given>) => Answer {
  return action;
}
