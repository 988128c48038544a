/** How much a workspace may store. Triggers record what each change adds or frees, in `storage_entries`. */
import { Refusal } from "@handback/protocol/refusal";
import { count } from "@handback/protocol/wording";
import type { QuotaKind } from "../platform/config/operating.ts";
import type { Work } from "./context.ts";

/** Work that has been done already is taken until the text is at this many times its quota. */
const RESERVE = 2;

const megabytes = (bytes: number): string => `${(bytes / 1024 ** 2).toLocaleString("en")} MB`;

const FULL: Record<QuotaKind, (quota: number) => string> = {
  projects: (quota) => `This workspace has its ${count(quota, "project")}.`,
  tasks: (quota) => `This workspace has its ${count(quota, "task")}.`,
  text: (quota) => `This workspace has used its ${megabytes(quota)} for text.`,
  images: (quota) => `This workspace has used its ${megabytes(quota)} for images and attachments.`,
};

function refuseOver({ services, actor }: Work, kind: QuotaKind, used: bigint | undefined, times = 1): void {
  const quota = services.config.quotas[kind];
  if (Number(used ?? 0) <= quota * times) return;
  services.metrics.limited.inc({ limit: kind });
  const wayOn = kind === "images" && actor.kind !== "person" ? " Go on without the image." : "";
  throw new Refusal("refused", `${FULL[kind](quota)}${wayOn} The server's operator can raise that.`);
}

/**
 * Undoes the transaction if it leaves the workspace over the quota. Transactions are judged one at a time, so the quota
 * is exact, and as their last step, so that lock is in no deadlock.
 */
export function holdToQuota(tx: Work, kind: QuotaKind, { isWorkDone = false }: { isWorkDone?: boolean } = {}): void {
  tx.beforeCommit(`${tx.workspaceId} ${kind} ${isWorkDone}`, async () => {
    const [row] = await tx.db.query<{ used: bigint }>`
      SELECT settle_storage(${tx.workspaceId}::uuid, ${kind}) AS used`;
    refuseOver(tx, kind, row?.used, isWorkDone ? RESERVE : 1);
  });
}

/** Refuses early, before a step that a rollback would not undo. `more` is what that step will add. */
export async function checkQuota(tx: Work, kind: QuotaKind, more: number = 0): Promise<void> {
  const { _sum } = await tx.db.storageEntry.aggregate({
    where: { workspaceId: tx.workspaceId, kind },
    _sum: { amount: true },
  });
  refuseOver(tx, kind, (_sum.amount ?? 0n) + BigInt(more));
}
