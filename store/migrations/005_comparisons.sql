-- One prompt, given to several agents.
CREATE TABLE comparisons (
    id             TEXT PRIMARY KEY,
    root           TEXT NOT NULL,
    dir            TEXT NOT NULL,
    owner          TEXT NOT NULL, -- The Paddock that runs it, or '' once it has ended.
    stop_requested INTEGER NOT NULL,
    started_at     INTEGER NOT NULL,
    doc            TEXT NOT NULL  -- JSON.
) STRICT;

-- One agent's part in a comparison. By session id, since it is there before the first run.
CREATE TABLE comparison_entries (
    comparison TEXT NOT NULL,
    number     INTEGER NOT NULL,
    session_id TEXT NOT NULL,
    doc        TEXT NOT NULL, -- JSON.
    UNIQUE (comparison, number)
) STRICT;

-- Set where a chat's agent gets the history tools.
ALTER TABLE picks ADD COLUMN history INTEGER NOT NULL DEFAULT 0;

-- The search filter has other grams, and marks for edits. The next sync builds it again.
DELETE FROM filter;
UPDATE blocks SET slot = NULL;
