-- AlterTable
ALTER TABLE "images" ADD COLUMN     "name" TEXT,
ADD COLUMN     "task_id" UUID,
ADD COLUMN     "thumbnail" BYTEA;

-- AlterTable
ALTER TABLE "questions" ADD COLUMN     "attachments" JSONB NOT NULL DEFAULT '[]';

-- AlterTable
ALTER TABLE "reports" ADD COLUMN     "reply_attachments" JSONB NOT NULL DEFAULT '[]';

-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "attachments" JSONB NOT NULL DEFAULT '[]',
ADD COLUMN     "reply_attachments" JSONB NOT NULL DEFAULT '[]';

-- CreateIndex
CREATE INDEX "images_task_id_idx" ON "images"("task_id");

-- AddForeignKey
ALTER TABLE "images" ADD CONSTRAINT "images_workspace_id_task_id_fkey" FOREIGN KEY ("workspace_id", "task_id") REFERENCES "tasks"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- An attachment may be a single byte, so it also counts for its row.
CREATE OR REPLACE FUNCTION stored_bytes(item images) RETURNS bigint LANGUAGE sql STABLE AS $$
  SELECT item.bytes::bigint + CASE WHEN item.name IS NULL THEN 0 ELSE 1000 END $$;
