-- The user's own title, which outranks the agent's.
ALTER TABLE sessions ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN starred INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sessions_by_folder ON sessions (cwd);

-- The agent's transcript of the time from started_at to ended_at repeats the run.
ALTER TABLE runs ADD COLUMN ended_at INTEGER NOT NULL DEFAULT 0;
UPDATE runs SET ended_at = 2000 + coalesce((SELECT max(at) FROM messages WHERE run = runs.key), started_at);
-- Set once the run's text has been copied into blocks, for search.
ALTER TABLE runs ADD COLUMN packed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_to_pack ON runs (session) WHERE NOT packed;

-- By id, since a link is made before its session's first run.
CREATE TABLE links (
    child  TEXT PRIMARY KEY,
    parent TEXT NOT NULL,
    kind   TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_parent ON links (parent);

-- Sessions whose runs had secrets that an import would not know to redact.
CREATE TABLE withheld (
    id TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- An agent's transcript of one session or subagent. Its row is never removed.
CREATE TABLE sources (
    key        INTEGER PRIMARY KEY,
    runtime    TEXT NOT NULL,
    name       TEXT NOT NULL,
    session    INTEGER REFERENCES sessions ON DELETE SET NULL,
    path       TEXT NOT NULL DEFAULT '',
    size       INTEGER NOT NULL DEFAULT -1, -- With modified, the version that was read to its end.
    modified   INTEGER NOT NULL DEFAULT 0,
    title      INTEGER NOT NULL DEFAULT 0, -- A checksum of the title that the agent keeps apart.
    resumable  INTEGER NOT NULL DEFAULT 0,
    unreadable INTEGER NOT NULL DEFAULT 0, -- Lines.
    problem    TEXT NOT NULL DEFAULT '',   -- Why it could not be read at all.
    UNIQUE (runtime, name)
) STRICT;
CREATE INDEX sources_by_session ON sources (session, resumable);

CREATE TABLE cursors (
    source INTEGER PRIMARY KEY REFERENCES sources,
    cursor BLOB
) STRICT;

-- The model requests of a source, packed. They are priced when they are read.
CREATE TABLE requests (
    source INTEGER PRIMARY KEY REFERENCES sources,
    data   BLOB
) STRICT;

-- The source that first had each step of a conversation. Any other has a copy.
CREATE TABLE steps (
    key    INTEGER PRIMARY KEY,
    source INTEGER NOT NULL
) STRICT;

-- Native sessions that are never to be imported again.
CREATE TABLE deleted (
    runtime   TEXT NOT NULL,
    native_id TEXT NOT NULL,
    PRIMARY KEY (runtime, native_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE blocks (
    key     INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    source  INTEGER,          -- NULL for the copy of a run's text.
    first   INTEGER NOT NULL, -- The place of its first message in the source.
    count   INTEGER NOT NULL,
    size    INTEGER NOT NULL,
    kinds   INTEGER NOT NULL,
    oldest  INTEGER NOT NULL,
    newest  INTEGER NOT NULL,
    slot    INTEGER           -- In the filter. Until it has one, every search reads it.
) STRICT;
CREATE INDEX blocks_by_session ON blocks (session, source, first);
CREATE INDEX blocks_by_time ON blocks (newest, slot);
CREATE INDEX blocks_to_index ON blocks (size) WHERE slot IS NULL;

CREATE TABLE block_data (
    block INTEGER PRIMARY KEY REFERENCES blocks ON DELETE CASCADE,
    data  BLOB NOT NULL
) STRICT;

-- The pages of package grams, 128 to a segment. They can be rebuilt from the blocks.
CREATE TABLE filter (
    key  INTEGER PRIMARY KEY,
    bits BLOB NOT NULL
) STRICT;
