-- AlterTable
ALTER TABLE "commands" ADD COLUMN     "withdrawal" TEXT;

DROP TRIGGER arrival ON tasks;
DROP FUNCTION note_arrival();
DROP INDEX "tasks_done_latest", "tasks_canceled_latest";

-- A task with no arrival was sorted by its rank. Row-level security would hide every row from an UPDATE.
ALTER TABLE "tasks" ALTER COLUMN "arrival" TYPE DOUBLE PRECISION USING coalesce("arrival", "rank"),
  ALTER COLUMN "arrival" SET NOT NULL,
  ALTER COLUMN "arrival" SET DEFAULT EXTRACT(epoch FROM clock_timestamp());

CREATE INDEX "tasks_done_latest" ON "tasks" ("workspace_id", "project_id", "arrival") WHERE "status" = 'done';
CREATE INDEX "tasks_canceled_latest" ON "tasks" ("workspace_id", "project_id", "arrival") WHERE "status" = 'canceled';

-- The one file that owns a task's status sets `arrival` with it. A write from elsewhere would leave sessions unsettled.
CREATE FUNCTION refuse_bare_status() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'Change a task''s status through core/tasks/task-status.ts, which also settles its sessions.';
END
$$;
CREATE TRIGGER bare_status BEFORE UPDATE OF status ON tasks
  FOR EACH ROW WHEN (OLD.status <> NEW.status AND OLD.arrival = NEW.arrival) EXECUTE FUNCTION refuse_bare_status();
