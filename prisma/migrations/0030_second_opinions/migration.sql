-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "opinion" JSONB,
ADD COLUMN     "reviewed_session_id" UUID;

-- CreateIndex
CREATE INDEX "sessions_reviewed_session_id_idx" ON "sessions"("reviewed_session_id");

-- An opinion counts against the quota for text.
CREATE OR REPLACE FUNCTION stored_bytes(item sessions) RETURNS bigint LANGUAGE sql STABLE AS $$
  SELECT 2000::bigint + coalesce(octet_length(item.opinion::text), 0) $$;
CREATE TRIGGER quota_opinion AFTER UPDATE OF opinion ON sessions FOR EACH ROW EXECUTE FUNCTION record_storage('text');
