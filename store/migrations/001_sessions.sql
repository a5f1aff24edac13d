-- Times are Unix milliseconds. "key" is a row's own; "id" is what users see.

CREATE TABLE sessions (
    key        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    runtime    TEXT NOT NULL,
    native_id  TEXT NOT NULL,
    title      TEXT NOT NULL,
    cwd        TEXT NOT NULL,
    standing   TEXT NOT NULL DEFAULT '{}', -- "Always" decisions, as JSON.
    started_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_native_id ON sessions (runtime, native_id);
CREATE INDEX sessions_by_update ON sessions (updated_at);

CREATE TABLE runs (
    key             INTEGER PRIMARY KEY,
    session         INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number          INTEGER NOT NULL,
    id              TEXT NOT NULL UNIQUE,
    label           TEXT NOT NULL,
    model           TEXT NOT NULL, -- As asked for; usage has the one that answered.
    effort          TEXT NOT NULL,
    permission_mode TEXT NOT NULL,
    status          TEXT NOT NULL,
    owner           TEXT NOT NULL, -- The pid and start time of the Paddock that ran it.
    stop_requested  INTEGER NOT NULL DEFAULT 0,
    started_at      INTEGER NOT NULL,
    UNIQUE (session, number)
) STRICT;
-- This index is the lock on a session.
CREATE UNIQUE INDEX one_live_run ON runs (session) WHERE status = 'running';

CREATE TABLE messages (
    key     INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    run     INTEGER REFERENCES runs ON DELETE CASCADE,
    role    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    detail  TEXT NOT NULL, -- JSON: what the kind has besides its text.
    at      INTEGER NOT NULL
) STRICT;
CREATE INDEX messages_by_session ON messages (session);
CREATE INDEX messages_by_run ON messages (run);

-- A message's text is apart from its row, in pieces: a stream appends without
-- rewriting, and text can move into compressed blocks without touching messages.
CREATE TABLE chunks (
    key     INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    text    TEXT NOT NULL
) STRICT;
CREATE INDEX chunks_by_message ON chunks (message);

CREATE TABLE images (
    key        INTEGER PRIMARY KEY,
    message    INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    media_type TEXT NOT NULL,
    data       BLOB NOT NULL
) STRICT;
CREATE INDEX images_by_message ON images (message);

CREATE TABLE usage (
    session        INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    run            INTEGER REFERENCES runs ON DELETE CASCADE,
    at             INTEGER NOT NULL,
    model          TEXT NOT NULL,
    input          INTEGER NOT NULL,
    output         INTEGER NOT NULL,
    cache_read     INTEGER NOT NULL,
    cache_write    INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL,
    reasoning      INTEGER NOT NULL,
    cost_usd       REAL,
    cost_source    TEXT
) STRICT;
CREATE INDEX usage_by_session ON usage (session);
CREATE INDEX usage_by_run ON usage (run);

CREATE TABLE process_trees (
    name   TEXT PRIMARY KEY,
    run_id TEXT NOT NULL,
    owner  TEXT NOT NULL
) STRICT;

CREATE TABLE trusted_folders (
    path TEXT PRIMARY KEY
) STRICT;

-- What users save by name. A key's row has its links and hosts, never its value.
CREATE TABLE saved (
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    doc        TEXT NOT NULL, -- JSON.
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT;

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;
