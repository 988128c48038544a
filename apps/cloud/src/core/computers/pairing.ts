/** A computer joins an account by presenting a code that the account made. */

import { exportPublicKey } from "@handback/protocol/commands/signatures";
import { computerIdFor, type PairingAnswer, type PairingRequest } from "@handback/protocol/link/pairing";
import { Refusal } from "@handback/protocol/refusal";
import { authenticatorIdentities } from "../accounts/check-code.ts";
import { hashCredential, newTypedCode, plainCode } from "../accounts/credentials.ts";
import { requireFreshFactor } from "../accounts/fresh-code.ts";
import { requireEnabled } from "../accounts/require-enabled.ts";
import { logSecurity } from "../accounts/security-log.ts";
import { requireActor } from "../actor.ts";
import { publishChange } from "../changes.ts";
import { type AccountContext, readAccount } from "../context.ts";
import { repeatable } from "../repeatable.ts";
import type { Services } from "../services.ts";
import { lockComputers } from "./list-computers.ts";

export const PAIRING_CODE_MILLISECONDS = 15 * 60_000;

function hashCode(services: Services, typed: string): string {
  return hashCredential(services, "pairing-code", plainCode(typed));
}

interface PairingCode {
  code: string;
  expiresAt: Date;
}

function addPairingCode(ctx: AccountContext): Promise<PairingCode> {
  const { userId } = requireActor(ctx.actor, "person", "operator");
  const code = newTypedCode();
  return readAccount(ctx, async (tx) => {
    const { db, now, services } = tx;
    await requireFreshFactor(tx);
    await requireEnabled(db, userId);
    const expiresAt = new Date(now.getTime() + PAIRING_CODE_MILLISECONDS);
    await db.pairingCode.deleteMany({ where: { expiresAt: { lte: now } } });
    await db.pairingCode.create({ data: { codeHash: hashCode(services, code), userId, expiresAt } });
    return { code, expiresAt };
  });
}

export const createPairingCode = repeatable<AccountContext, void, PairingCode>({
  name: "pairing code",
  create: addPairingCode,
  remember: ({ code }) => code,
  async find(tx, code) {
    await requireFreshFactor(tx);
    const where = { codeHash: hashCode(tx.services, code), expiresAt: { gt: tx.now } };
    const found = await tx.db.pairingCode.findUnique({ where });
    return found && { code, expiresAt: found.expiresAt };
  },
});

function freeName(wanted: string, taken: readonly { name: string }[]): string {
  let name = wanted;
  for (let suffix = 2; taken.some((other) => other.name.toLowerCase() === name.toLowerCase()); suffix++) {
    name = `${wanted} ${suffix}`;
  }
  return name;
}

export async function pairComputer(services: Services, input: PairingRequest, address: string): Promise<PairingAnswer> {
  const id = await computerIdFor(input);
  const now = services.now();
  const where = { codeHash: hashCode(services, input.code), expiresAt: { gt: now } };
  const computer = await services.throttle.guess("pairing", { address }, () =>
    services.database.asServer(async (db) => {
      const code = await db.pairingCode.findUnique({ where });
      if (!code || (await db.pairingCode.deleteMany({ where })).count === 0) return null;
      const { userId } = code;
      const others = await lockComputers(db, userId);
      const name = freeName(input.name, others);
      const data = { id, userId, name, publicKey: input.publicKey, isDefault: others.length === 0, createdAt: now };
      await logSecurity({ db, actor: { userId }, now }, "computer", `Paired ${name}, from ${address}.`);
      const authenticators = await authenticatorIdentities(services, db, userId);
      return { ...(await db.computer.create({ data, include: { user: true } })), authenticators };
    }),
  );
  if (!computer) {
    throw new Refusal("refused", "That pairing code is wrong, used or expired. Make a new one under Computers → Add.");
  }
  publishChange(services, { kind: "account", userId: computer.userId });
  const cloudKey = exportPublicKey(services.keys.signing);
  return {
    computerId: computer.id,
    name: computer.name,
    account: computer.user.email,
    cloudKey,
    authenticators: computer.authenticators,
  };
}
