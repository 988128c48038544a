-- AlterTable
ALTER TABLE "reports" ADD COLUMN     "checks" JSONB;

-- AlterTable
ALTER TABLE "sessions" ADD COLUMN     "checks" JSONB,
ADD COLUMN     "checks_at" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "tasks" ADD COLUMN     "held_by_checks" BOOLEAN NOT NULL DEFAULT false;

-- As in 0023, with whether checks hold each prerequisite.
CREATE OR REPLACE FUNCTION task_in_full(wanted_id uuid, project_key text, task_number int, only_project uuid) RETURNS json
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_sort = off SET enable_seqscan = off
-- A sort that cannot be avoided now counts as costly enough to compile.
SET jit = off
AS $$
DECLARE
  task tasks;
  project projects;
  report reports;
  tied_to uuid;
  launch record;
  has_launch boolean;
  started_since_launch boolean := false;
  computer_name text;
  prerequisites json;
  report_images json;
  assignee json;
BEGIN
  IF wanted_id IS NULL THEN
    SELECT * INTO project FROM projects WHERE key BETWEEN project_key AND project_key ORDER BY key;
    SELECT * INTO task FROM tasks WHERE project_id = project.id AND number BETWEEN task_number AND task_number ORDER BY number;
  ELSE
    SELECT * INTO task FROM tasks WHERE id BETWEEN wanted_id AND wanted_id ORDER BY id;
    SELECT * INTO project FROM projects WHERE id BETWEEN task.project_id AND task.project_id ORDER BY id;
  END IF;
  IF task.id IS NULL OR project.id <> only_project THEN RETURN NULL; END IF;

  SELECT json_agg(json_build_object(
    'id', id, 'number', number, 'title', title, 'status', status, 'outcome', outcome, 'heldByChecks', held_by_checks) ORDER BY rank)
  INTO prerequisites
  FROM (SELECT prerequisite_id FROM dependencies WHERE task_id BETWEEN task.id AND task.id ORDER BY task_id) dependency,
    LATERAL (SELECT * FROM tasks WHERE id BETWEEN prerequisite_id AND prerequisite_id ORDER BY id) prerequisite;

  tied_to := coalesce(task.computer_id, project.computer_id);
  IF tied_to IS NOT NULL THEN
    SELECT name INTO computer_name FROM computers WHERE id BETWEEN tied_to AND tied_to ORDER BY id;
  END IF;

  IF task.assignee_id IS NOT NULL THEN
    SELECT json_build_object('userId', user_id, 'name', name, 'email', email, 'role', role) INTO assignee
    FROM workspace_members() WHERE user_id = task.assignee_id;
  END IF;

  SELECT * INTO report FROM reports WHERE task_id = task.id ORDER BY number DESC LIMIT 1;
  IF FOUND THEN
    SELECT json_agg(json_build_object('id', id, 'caption', caption, 'width', width, 'height', height, 'refusal', refusal) ORDER BY position)
    INTO report_images
    FROM (SELECT * FROM images WHERE report_id BETWEEN report.id AND report.id ORDER BY report_id) image;
  END IF;

  -- A command belongs to no workspace, so its task is all that an index can be searched by.
  SELECT id, computer_id, type, state, needs, question_id, reason, session_id, created_at, expires_at INTO launch
  FROM commands WHERE task_id = task.id ORDER BY created_at DESC LIMIT 1;
  has_launch := FOUND;
  IF has_launch THEN
    PERFORM FROM sessions WHERE task_id BETWEEN task.id AND task.id AND state <> 'failed' AND created_at > launch.created_at
    ORDER BY task_id LIMIT 1;
    started_since_launch := FOUND;
  END IF;

  RETURN json_build_object(
    'task', task,
    'project', project,
    'prerequisites', coalesce(prerequisites, '[]'),
    'computerName', computer_name,
    'assignee', assignee,
    'report', CASE WHEN report.id IS NOT NULL THEN to_json(report) END,
    'images', coalesce(report_images, '[]'),
    'launch', CASE WHEN has_launch THEN to_json(launch) END,
    'startedSinceLaunch', started_since_launch);
END
$$;
