-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "labels" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- CreateTable
CREATE TABLE "comments" (
    "id" BIGSERIAL NOT NULL,
    "workspace_id" UUID NOT NULL,
    "task_id" UUID NOT NULL,
    "user_id" UUID,
    "by" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "edited_at" TIMESTAMPTZ(3),

    CONSTRAINT "comments_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "task_alerts" (
    "id" BIGSERIAL NOT NULL,
    "workspace_id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "task_id" UUID NOT NULL,
    "comment_id" BIGINT,
    "by" TEXT NOT NULL,
    "item_key" UUID NOT NULL,
    "joins_until" TIMESTAMPTZ(3),
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "task_alerts_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "comments_task_id_id_idx" ON "comments"("task_id", "id");

-- CreateIndex
CREATE INDEX "comments_user_id_idx" ON "comments"("user_id");

-- CreateIndex
CREATE UNIQUE INDEX "comments_workspace_id_id_key" ON "comments"("workspace_id", "id");

-- CreateIndex
CREATE INDEX "task_alerts_workspace_id_user_id_id_idx" ON "task_alerts"("workspace_id", "user_id", "id");

-- CreateIndex
CREATE INDEX "task_alerts_task_id_idx" ON "task_alerts"("task_id");

-- CreateIndex
CREATE INDEX "task_alerts_comment_id_idx" ON "task_alerts"("comment_id");

-- AddForeignKey
ALTER TABLE "comments" ADD CONSTRAINT "comments_workspace_id_task_id_fkey" FOREIGN KEY ("workspace_id", "task_id") REFERENCES "tasks"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "comments" ADD CONSTRAINT "comments_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task_alerts" ADD CONSTRAINT "task_alerts_workspace_id_user_id_fkey" FOREIGN KEY ("workspace_id", "user_id") REFERENCES "memberships"("workspace_id", "user_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task_alerts" ADD CONSTRAINT "task_alerts_workspace_id_task_id_fkey" FOREIGN KEY ("workspace_id", "task_id") REFERENCES "tasks"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "task_alerts" ADD CONSTRAINT "task_alerts_workspace_id_comment_id_fkey" FOREIGN KEY ("workspace_id", "comment_id") REFERENCES "comments"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

CALL isolate_by_workspace('comments');
CALL isolate_by_workspace('task_alerts');

CREATE INDEX "tasks_labelled" ON "tasks" ("workspace_id", "project_id", "number") WHERE "labels" <> '{}';

-- Search. Each text is cut into words by itself, so that a new comment is indexed without reading the others.
CREATE FUNCTION words_of_task(task tasks) RETURNS SETOF text LANGUAGE sql STABLE ROWS 30 AS $$
  SELECT DISTINCT word FROM (
    VALUES (task.title || ' ' || task.description), (array_to_string(task.done_when, ' '))
    UNION ALL SELECT text FROM comments WHERE task_id = task.id
  ) texts(body), indexed_words(body, '') word
$$;

-- Row-level security would hide the stored rows from this transaction. Others wait for its locks, and never see it lifted.
ALTER TABLE "tasks" NO FORCE ROW LEVEL SECURITY;
ALTER TABLE "task_words" NO FORCE ROW LEVEL SECURITY;
ALTER TABLE "word_endings" NO FORCE ROW LEVEL SECURITY;
WITH added AS (
  INSERT INTO "task_words" ("workspace_id", "project_id", "word", "number")
  SELECT "workspace_id", "project_id", word, "number" FROM "tasks", indexed_words(array_to_string("done_when", ' '), '') word
  ON CONFLICT DO NOTHING RETURNING "workspace_id", "project_id", "word"
)
INSERT INTO "word_endings" ("workspace_id", "project_id", "ending", "word")
  SELECT "workspace_id", "project_id", endings_of("word"), "word" FROM (SELECT DISTINCT * FROM added) words
  ON CONFLICT DO NOTHING;
ALTER TABLE "tasks" FORCE ROW LEVEL SECURITY;
ALTER TABLE "task_words" FORCE ROW LEVEL SECURITY;
ALTER TABLE "word_endings" FORCE ROW LEVEL SECURITY;

-- Comments count against the quota for text.
CREATE FUNCTION stored_bytes(item comments) RETURNS bigint LANGUAGE sql STABLE AS $$
  SELECT 200::bigint + octet_length(item.text) $$;
CREATE TRIGGER quota_text AFTER INSERT OR DELETE OR UPDATE OF text ON comments
  FOR EACH ROW EXECUTE FUNCTION record_storage('text');

CREATE OR REPLACE PROCEDURE recount_storage() LANGUAGE plpgsql AS $$
DECLARE
  workspace uuid;
  was_server text := coalesce(current_setting('handback.server', true), '');
  was_inside text := coalesce(current_setting('handback.workspace', true), '');
BEGIN
  PERFORM set_config('handback.server', 'on', true);
  FOR workspace IN SELECT id FROM workspaces LOOP
    PERFORM set_config('handback.workspace', workspace::text, true);
    DELETE FROM storage_entries WHERE workspace_id = workspace;
    INSERT INTO storage_entries (workspace_id, kind, amount)
    SELECT workspace, kind, sum(amount) FROM (
      SELECT 'projects' AS kind, 1::bigint AS amount FROM projects WHERE workspace_id = workspace
      UNION ALL SELECT 'tasks', 1 FROM tasks WHERE workspace_id = workspace
      UNION ALL SELECT 'images', stored_bytes(item) FROM images item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM tasks item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM reports item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM questions item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM comments item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM sessions item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM session_events item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM workspace_events item WHERE workspace_id = workspace
    ) counted GROUP BY kind;
  END LOOP;
  PERFORM set_config('handback.server', was_server, true), set_config('handback.workspace', was_inside, true);
END
$$;
