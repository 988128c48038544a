-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "app_task_id" UUID;

-- CreateIndex
CREATE INDEX "sessions_workspace_id_app_task_id_idx" ON "sessions"("workspace_id", "app_task_id");
