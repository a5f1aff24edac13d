-- Set where the title is the agent's own, and not the first prompt.
ALTER TABLE sessions ADD COLUMN titled INTEGER NOT NULL DEFAULT 0;
-- The time of the first imported prompt: NULL if there is none, 1 << 62 if it is not known.
ALTER TABLE sessions ADD COLUMN first_prompt_at INTEGER;
UPDATE sessions SET first_prompt_at = 1 << 62 WHERE key IN (SELECT session FROM blocks WHERE kinds & 1);

-- Set while what is stored of the source comes from an earlier release's parser.
ALTER TABLE sources ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
UPDATE sources SET outdated = 1 WHERE key IN (SELECT source FROM cursors);
-- Cleared where the source's present version has nothing that its parser knows.
ALTER TABLE sources ADD COLUMN understood INTEGER NOT NULL DEFAULT 1;
-- Set when its session was deleted while it was in the table "withheld".
ALTER TABLE sources ADD COLUMN withheld INTEGER NOT NULL DEFAULT 0;

-- JSON: which stored messages and requests the source did not have up to the cursor.
ALTER TABLE cursors ADD COLUMN unmatched TEXT;

-- In a fork, the source that owns the steps of which this block has copies.
ALTER TABLE blocks ADD COLUMN origin INTEGER;

-- Further files of a source, as in an added home. Each is read whole when it changes.
CREATE TABLE copies (
    source   INTEGER NOT NULL REFERENCES sources,
    path     TEXT NOT NULL,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    problem  TEXT NOT NULL,
    UNIQUE (source, path)
) STRICT;

-- The times that a source says the user took back. Its own messages carry a mark;
-- these are for the session's runs and its other sources.
CREATE TABLE undone (
    source INTEGER NOT NULL REFERENCES sources,
    since  INTEGER NOT NULL,
    until  INTEGER NOT NULL,
    PRIMARY KEY (source, since, until)
) STRICT, WITHOUT ROWID;
