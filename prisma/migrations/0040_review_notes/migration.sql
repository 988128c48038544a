-- CreateTable
CREATE TABLE "line_comments" (
    "id" UUID NOT NULL,
    "workspace_id" UUID NOT NULL,
    "session_id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "path" TEXT NOT NULL,
    "side" TEXT NOT NULL,
    "line" INTEGER NOT NULL,
    "start_line" INTEGER,
    "version" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "round" INTEGER NOT NULL,
    "sent_in_run" INTEGER,
    "resolved" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "line_comments_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "read_marks" (
    "workspace_id" UUID NOT NULL,
    "session_id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "path_digest" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "version" TEXT NOT NULL,

    CONSTRAINT "read_marks_pkey" PRIMARY KEY ("session_id","user_id","path_digest")
);

-- CreateIndex
CREATE INDEX "line_comments_session_id_idx" ON "line_comments"("session_id");

-- CreateIndex
CREATE INDEX "line_comments_workspace_id_user_id_idx" ON "line_comments"("workspace_id", "user_id");

-- CreateIndex
CREATE INDEX "read_marks_workspace_id_user_id_idx" ON "read_marks"("workspace_id", "user_id");

-- AddForeignKey
ALTER TABLE "line_comments" ADD CONSTRAINT "line_comments_workspace_id_session_id_fkey" FOREIGN KEY ("workspace_id", "session_id") REFERENCES "sessions"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "line_comments" ADD CONSTRAINT "line_comments_workspace_id_user_id_fkey" FOREIGN KEY ("workspace_id", "user_id") REFERENCES "memberships"("workspace_id", "user_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "read_marks" ADD CONSTRAINT "read_marks_workspace_id_session_id_fkey" FOREIGN KEY ("workspace_id", "session_id") REFERENCES "sessions"("workspace_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "read_marks" ADD CONSTRAINT "read_marks_workspace_id_user_id_fkey" FOREIGN KEY ("workspace_id", "user_id") REFERENCES "memberships"("workspace_id", "user_id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "line_comments" ADD CONSTRAINT "line_comments_side" CHECK ("side" IN ('old', 'new'));

CALL isolate_by_workspace('line_comments');
CALL isolate_by_workspace('read_marks');

-- Both count against the quota for text.
CREATE FUNCTION stored_bytes(item line_comments) RETURNS bigint LANGUAGE sql STABLE AS $$
  SELECT 200::bigint + octet_length(item.path) + octet_length(item.text) $$;
CREATE FUNCTION stored_bytes(item read_marks) RETURNS bigint LANGUAGE sql STABLE AS $$
  SELECT 200::bigint + octet_length(item.path) $$;
CREATE TRIGGER quota_text AFTER INSERT OR DELETE OR UPDATE OF path, text ON line_comments
  FOR EACH ROW EXECUTE FUNCTION record_storage('text');
CREATE TRIGGER quota_text AFTER INSERT OR DELETE OR UPDATE OF path ON read_marks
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
      UNION ALL SELECT 'text', stored_bytes(item) FROM line_comments item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM read_marks item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM sessions item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM session_events item WHERE workspace_id = workspace
      UNION ALL SELECT 'text', stored_bytes(item) FROM workspace_events item WHERE workspace_id = workspace
    ) counted GROUP BY kind;
  END LOOP;
  PERFORM set_config('handback.server', was_server, true), set_config('handback.workspace', was_inside, true);
END
$$;
