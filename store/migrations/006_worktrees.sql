-- Worktrees.
SELECT 1;
