ALTER TYPE "activity" ADD VALUE 'waiting_limit';
ALTER TYPE "activity" ADD VALUE 'waiting_error';
ALTER TYPE "activity" ADD VALUE 'waiting_sign_in';

-- A question from a progress update becomes one that can be answered. A relay takes answers only to questions that it
-- holds, so a launched agent's stays as the session's note and in its history.
-- Row-level security would hide every row from the INSERT, and from the trigger that counts its bytes.
ALTER TABLE "sessions" NO FORCE ROW LEVEL SECURITY;
ALTER TABLE "questions" NO FORCE ROW LEVEL SECURITY;
ALTER TABLE "workspaces" NO FORCE ROW LEVEL SECURITY;
ALTER TABLE "storage_entries" NO FORCE ROW LEVEL SECURITY;
INSERT INTO "questions" ("id", "workspace_id", "session_id", "text", "at_relay", "created_at", "expires_at")
SELECT gen_random_uuid(), "workspace_id", "id", "question", false, "changed_at", '9999-01-01T00:00:00Z'
FROM "sessions" WHERE "question" IS NOT NULL AND "state" = 'running' AND "place" IS DISTINCT FROM 'terminal';
ALTER TABLE "sessions" FORCE ROW LEVEL SECURITY;
ALTER TABLE "questions" FORCE ROW LEVEL SECURITY;
ALTER TABLE "workspaces" FORCE ROW LEVEL SECURITY;
ALTER TABLE "storage_entries" FORCE ROW LEVEL SECURITY;

ALTER TABLE "sessions" DROP COLUMN "question",
  ADD COLUMN "has_worked" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "returned_by" TEXT,
  ADD COLUMN "typed_at" TIMESTAMPTZ(3);
