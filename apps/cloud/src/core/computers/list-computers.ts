import type { Transaction } from "@handback/db/database";
import type { Computer } from "@handback/db/generated/client";
import { fingerprint } from "@handback/protocol/commands/signatures";
import type { ComputerDescription } from "@handback/protocol/link/description";
import { lockAccount } from "../accounts/lock-account.ts";
import { type AccountContext, readAccount } from "../context.ts";

export type ComputerView = Pick<Computer, "id" | "name" | "isDefault" | "lastSeenAt" | "createdAt"> & {
  online: boolean;
  /** Changes whenever it connects again, which ends every channel to it. */
  connectionId: string | null;
  fingerprint: string;
  /** Null until it has connected. */
  description: ComputerDescription | null;
};

/** The actor's own computers. Nobody sees anyone else's. */
export async function listComputers(ctx: AccountContext): Promise<ComputerView[]> {
  const computers = await readAccount(ctx, ({ db }) => db.computer.findMany({ orderBy: { createdAt: "asc" } }));
  return computers.map(
    ({ id, name, isDefault, lastSeenAt, createdAt, gatewayId, connectionId, publicKey, description }) => ({
      id,
      name,
      isDefault,
      lastSeenAt,
      createdAt,
      online: gatewayId !== null,
      connectionId,
      fingerprint: fingerprint(publicKey),
      description: description as ComputerDescription | null,
    }),
  );
}

/** A person's computers, oldest first. Nobody else adds, renames or removes one until the transaction ends. */
export async function lockComputers(db: Transaction, userId: string): Promise<Computer[]> {
  await lockAccount(db, userId);
  return db.computer.findMany({ where: { userId }, orderBy: { createdAt: "asc" } });
}
