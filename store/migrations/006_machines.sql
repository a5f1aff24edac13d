-- For a session of another machine: its id there, and whether its agent can resume it there.
ALTER TABLE sessions ADD COLUMN far_id TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN far_resumable INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sessions_by_far_id ON sessions (far_id) WHERE far_id != '';

-- Sessions of other machines that have no row here: they were started from here and
-- have not been synced yet, or the user has deleted them.
CREATE TABLE far_sessions (
    far_id  TEXT NOT NULL,
    machine TEXT NOT NULL,
    deleted INTEGER NOT NULL,
    UNIQUE (far_id, machine)
) STRICT;

-- The machines that history has come from. A row outlives the saved machine.
CREATE TABLE machine_histories (
    machine   TEXT NOT NULL UNIQUE,
    identity  TEXT NOT NULL,    -- Of the store there. Two names for one machine have the same.
    digests   TEXT NOT NULL,    -- JSON: of its list of sessions, at the last complete sync.
    synced_at INTEGER NOT NULL  -- 0 before the first complete sync.
) STRICT;

-- How much of each session of another machine has been taken in.
CREATE TABLE machine_cursors (
    identity TEXT NOT NULL,
    far_id   TEXT NOT NULL,
    version  TEXT NOT NULL, -- The one that was taken in whole, or ''.
    cursor   TEXT NOT NULL, -- JSON.
    UNIQUE (far_id, identity)
) STRICT;
