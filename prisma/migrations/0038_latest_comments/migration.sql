-- A task's comments, newest first. Like `task_in_full`, it keeps one plan, which reads the index backwards.
CREATE FUNCTION latest_comments(task uuid, amount int) RETURNS json
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_sort = off SET enable_seqscan = off SET jit = off
AS $$
BEGIN
  RETURN array_to_json(ARRAY(
    SELECT json_build_object('by', "by", 'text', text) FROM comments
    WHERE task_id BETWEEN task AND task ORDER BY task_id DESC, id DESC LIMIT amount));
END
$$;
