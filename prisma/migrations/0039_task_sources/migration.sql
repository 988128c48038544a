-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "import_id" UUID,
ADD COLUMN     "source" JSONB,
ADD COLUMN     "source_key" TEXT;

-- CreateIndex
CREATE INDEX "tasks_workspace_id_source_key_idx" ON "tasks"("workspace_id", "source_key");

-- CreateIndex
CREATE INDEX "tasks_workspace_id_import_id_idx" ON "tasks"("workspace_id", "import_id");
