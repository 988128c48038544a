-- AlterTable
ALTER TABLE "projects" ADD COLUMN     "archived" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "former_keys" (
    "workspace_id" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "task_id" UUID NOT NULL,

    CONSTRAINT "former_keys_pkey" PRIMARY KEY ("workspace_id","key")
);

-- CreateTable
CREATE TABLE "deletions" (
    "id" UUID NOT NULL,
    "workspace_id" UUID NOT NULL,
    "project_id" UUID NOT NULL,
    "numbers" INTEGER[],
    "title" TEXT NOT NULL,
    "worktrees" JSONB NOT NULL,
    "file_ids" UUID[],
    "bytes" DOUBLE PRECISION NOT NULL,
    "by" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "deletions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "deleted_rows" (
    "id" BIGSERIAL NOT NULL,
    "workspace_id" UUID NOT NULL,
    "deletion_id" UUID NOT NULL,
    "table_name" TEXT NOT NULL,
    "content" JSONB NOT NULL,

    CONSTRAINT "deleted_rows_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "former_keys_task_id_idx" ON "former_keys"("task_id");

-- CreateIndex
CREATE INDEX "deletions_project_id_at_idx" ON "deletions"("project_id", "at");

-- CreateIndex
CREATE UNIQUE INDEX "deletions_workspace_id_id_key" ON "deletions"("workspace_id", "id");

-- CreateIndex
CREATE INDEX "deleted_rows_workspace_id_deletion_id_table_name_idx" ON "deleted_rows"("workspace_id", "deletion_id", "table_name");

-- AddForeignKey
ALTER TABLE "former_keys" ADD CONSTRAINT "former_keys_workspace_id_task_id_fkey" FOREIGN KEY ("workspace_id", "task_id") REFERENCES "tasks"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "deletions" ADD CONSTRAINT "deletions_workspace_id_project_id_fkey" FOREIGN KEY ("workspace_id", "project_id") REFERENCES "projects"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "deleted_rows" ADD CONSTRAINT "deleted_rows_workspace_id_deletion_id_fkey" FOREIGN KEY ("workspace_id", "deletion_id") REFERENCES "deletions"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

CALL isolate_by_workspace('former_keys');
CALL isolate_by_workspace('deletions');
CALL isolate_by_workspace('deleted_rows');
