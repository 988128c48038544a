/** next-auth's endpoints. */
import type { NextRequest } from "next/server";
import nextAuth from "next-auth";
import { sharedServices } from "../../../../core/shared-services.ts";
import { authOptions } from "../../../_server/auth-options.ts";

async function handle(request: NextRequest, context: { params: Promise<{ nextauth: string[] }> }): Promise<Response> {
  // This one would let anyone write to the server's log.
  if ((await context.params).nextauth[0] === "_log") return new Response(null, { status: 204 });
  return nextAuth(request, context, authOptions(sharedServices()));
}

export { handle as GET, handle as POST };
