-- CreateEnum
CREATE TYPE "mail_state" AS ENUM ('waiting', 'delayed', 'sent', 'refused', 'failed');

-- AlterTable
ALTER TABLE "invitations" ADD COLUMN     "mail_state" "mail_state";

-- AlterTable
ALTER TABLE "users" ADD COLUMN     "disabled_at" TIMESTAMPTZ(3),
ADD COLUMN     "is_inviter" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "password_reset_at" TIMESTAMPTZ(3),
ADD COLUMN     "unconfirmed_email" TEXT;

-- CreateTable
CREATE TABLE "ended_sign_ins" (
    "token_hash" TEXT NOT NULL,
    "user_id" UUID NOT NULL,
    "reason" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "ended_sign_ins_pkey" PRIMARY KEY ("token_hash")
);

-- CreateTable
CREATE TABLE "notices" (
    "id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "text" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "notices_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "ended_sign_ins_user_id_idx" ON "ended_sign_ins"("user_id");

-- CreateIndex
CREATE INDEX "notices_user_id_idx" ON "notices"("user_id");

-- CreateIndex
CREATE UNIQUE INDEX "users_unconfirmed_email_key" ON "users"("unconfirmed_email");

-- AddForeignKey
ALTER TABLE "ended_sign_ins" ADD CONSTRAINT "ended_sign_ins_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "notices" ADD CONSTRAINT "notices_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CALL isolate_by_person('ended_sign_ins');
CALL isolate_by_person('notices');

-- The oldest account is taken for the operator's: the first run's link or `admin create-user` made it.
-- Row-level security would hide every row from an UPDATE outside the server's scope.
SELECT set_config('handback.server', 'on', true);
UPDATE "users" SET "is_inviter" = true WHERE "id" = (SELECT "id" FROM "users" ORDER BY "created_at", "id" LIMIT 1);
SELECT set_config('handback.server', '', true);
