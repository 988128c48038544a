-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "assignee_email" TEXT;

CREATE INDEX "tasks_awaited_assignee" ON "tasks" ("workspace_id", "assignee_email") WHERE "assignee_email" IS NOT NULL;
