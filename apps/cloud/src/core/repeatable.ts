/** Makes a creation safe to repeat: a caller who lost the answer asks again with the same request id, and gets that answer. */
import { hkdfSync } from "node:crypto";
import { decrypt, encrypt } from "../platform/secrets/cipher.ts";
import { type AccountContext, type AccountWork, readAccount } from "./context.ts";

/** Long enough for a browser that is opened again after a holiday, and sends the titles that it had left. */
export const REPEATABLE_DAYS = 30;

interface Creation<Ctx extends AccountContext, Input, Made> {
  name: string;
  create(ctx: Ctx, input: Input): Promise<Made>;
  /** What `find` needs. It may be a secret. */
  remember(made: Made): string;
  /** Checks the actor as `create` does. It gives nothing if what was made has since gone, and the repeat then makes another. */
  find(tx: Ctx & AccountWork, remembered: string): Promise<Made | null | undefined>;
}

/** The request id is never stored, so even the server cannot read a remembered secret until the caller repeats it. */
function keysFor(ctx: AccountContext, name: string, input: unknown): { digest: string; key: Buffer } {
  const workspaceId = "workspaceId" in ctx ? ctx.workspaceId : null;
  const request = JSON.stringify([ctx.actor.userId, workspaceId, name, ctx.requestId, input]);
  const bytes = Buffer.from(hkdfSync("sha256", request, ctx.services.keys.derive("creation"), "", 64));
  return { digest: bytes.toString("base64url", 0, 32), key: bytes.subarray(32) };
}

/** A call is a repeat if its person, workspace, input and `requestId` are all the same. Without an id it never is. */
export function repeatable<Ctx extends AccountContext, Input, Made>(
  creation: Creation<Ctx, Input, Made>,
): (ctx: Ctx, input: Input) => Promise<Made> {
  return (ctx, input) => {
    if (ctx.requestId === undefined) return creation.create(ctx, input);
    const { digest, key } = keysFor(ctx, creation.name, input);
    return readAccount(ctx, async (open) => {
      const tx = { ...ctx, ...open, requestId: undefined };
      // A repeat that overtakes the first call waits for it here.
      await tx.db.execute`SELECT pg_advisory_xact_lock(hashtextextended(${digest}, 0))`;
      const [earlier] = await tx.db.query<{ sealed: string }>`SELECT sealed FROM creations WHERE digest = ${digest}`;
      const remembered = earlier && decrypt(key, digest, Buffer.from(earlier.sealed, "base64url"));
      const found = remembered && (await creation.find(tx, remembered.toString()));
      if (found) return found;

      const made = await creation.create(tx, input);
      const sealed = encrypt(key, digest, Buffer.from(creation.remember(made))).toString("base64url");
      await tx.db.execute`
        INSERT INTO creations (digest, user_id, sealed, created_at)
        VALUES (${digest}, ${tx.actor.userId}::uuid, ${sealed}, ${tx.now}::timestamptz)
        ON CONFLICT (digest) DO UPDATE SET sealed = excluded.sealed, created_at = excluded.created_at`;
      return made;
    });
  };
}
