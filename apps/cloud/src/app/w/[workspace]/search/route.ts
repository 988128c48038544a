/** Answers the palette as it is typed in. A server action would wait its turn, and render the whole page again. */
import { parseInput } from "@handback/protocol/input";
import { isRefusal } from "@handback/protocol/refusal";
import type { NextRequest } from "next/server";
import { requireRate } from "../../../../core/rate-limits.ts";
import { sharedServices } from "../../../../core/shared-services.ts";
import { searchTasks, taskSearch } from "../../../../core/tasks/search-tasks.ts";
import type { WorkspaceProps } from "../../../_server/page-context.ts";
import { currentPerson } from "../../../_server/request.ts";

function answer(body: object): Response {
  return Response.json(body, { headers: { "cache-control": "no-store" } });
}

export async function GET(request: NextRequest, { params }: WorkspaceProps): Promise<Response> {
  const actor = await currentPerson();
  if (!actor) return answer({ ok: false, code: "unauthenticated", message: "You are signed out. Reload the page." });
  try {
    const ctx = { services: sharedServices(), actor, workspaceId: (await params).workspace };
    requireRate(ctx.services, actor, "actions");
    const input = parseInput(taskSearch, Object.fromEntries(request.nextUrl.searchParams));
    return answer({ ok: true, value: await searchTasks(ctx, input) });
  } catch (error) {
    if (isRefusal(error)) return answer({ ok: false, code: error.code, message: error.forPeople });
    throw error;
  }
}
