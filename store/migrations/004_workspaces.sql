-- A session's workspace is its machine ('' for this one), its root and its cwd.
-- The roots of existing rows are looked up in the file system after this script.
ALTER TABLE sessions ADD COLUMN machine TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN root TEXT NOT NULL DEFAULT '';
CREATE INDEX sessions_by_root ON sessions (root);
-- '' is the agent's default account.
ALTER TABLE sessions ADD COLUMN account TEXT NOT NULL DEFAULT '';

-- The session's old folder, from its first run in another until the agent has resumed there.
ALTER TABLE sessions ADD COLUMN last_dir TEXT NOT NULL DEFAULT '';
UPDATE sessions SET last_dir = coalesce((SELECT value FROM settings WHERE name = 'last-dir.' || id), '');

-- Set while every run came from a script. The window used to save picks for each of its chats.
ALTER TABLE sessions ADD COLUMN scripted INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET scripted = 1
WHERE key IN (SELECT session FROM runs)
  AND id != runtime || ':' || native_id
  AND 'window.settings.' || id NOT IN (SELECT name FROM settings);

ALTER TABLE sessions ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;
-- A run that ended after this time is unread.
ALTER TABLE sessions ADD COLUMN read_at INTEGER NOT NULL DEFAULT 0;
UPDATE sessions SET read_at = coalesce((SELECT max(ended_at) FROM runs WHERE session = sessions.key), 0);

-- What a session's next run is started with. By id, since it is set before the first run.
CREATE TABLE picks (
    session_id      TEXT PRIMARY KEY,
    agent           TEXT NOT NULL, -- The name of a saved agent.
    dir             TEXT NOT NULL,
    model           TEXT NOT NULL,
    effort          TEXT NOT NULL,
    permission_mode TEXT NOT NULL,
    apis            TEXT NOT NULL  -- JSON: names.
) STRICT;

INSERT INTO picks
SELECT substr(name, length('window.settings.') + 1),
       coalesce(value ->> 'agent', ''),
       coalesce(value ->> 'dir', ''),
       coalesce(value ->> 'model', ''),
       coalesce(value ->> 'effort', ''),
       coalesce(nullif(value ->> 'permissionMode', 'bypass'), ''),
       iif(json_type(value, '$.apis') = 'array', value -> 'apis', '[]')
FROM settings
WHERE name GLOB 'window.settings.*' AND name != 'window.settings.new' AND json_valid(value);

INSERT INTO picks
SELECT substr(settings.name, length('agent.') + 1), value, '',
       coalesce(model, ''), coalesce(effort, ''), coalesce(nullif(permission_mode, 'bypass'), ''), '[]'
FROM settings
LEFT JOIN sessions s ON s.id = substr(settings.name, length('agent.') + 1)
LEFT JOIN runs r ON r.session = s.key AND r.number = (SELECT max(number) FROM runs WHERE session = s.key)
WHERE settings.name GLOB 'agent.*'
ON CONFLICT DO UPDATE SET agent = excluded.agent;

-- The messages that a session's agent has not read yet. By id, like picks.
CREATE TABLE queued (
    session_id TEXT NOT NULL,
    id         TEXT NOT NULL,
    place      INTEGER NOT NULL,
    text       TEXT NOT NULL,
    images     TEXT NOT NULL, -- JSON.
    UNIQUE (session_id, id)
) STRICT;

INSERT OR IGNORE INTO queued
SELECT substr(name, length('queue.') + 1),
       coalesce(input.value ->> 'id', 'queued-' || input.key),
       input.key,
       coalesce(input.value ->> 'text', ''),
       iif(json_type(input.value, '$.images') = 'array', input.value -> 'images', 'null')
FROM settings, json_each(iif(json_valid(settings.value), settings.value, '[]')) input
WHERE name GLOB 'queue.*' AND input.type = 'object' AND typeof(input.key) = 'integer';

-- In a subagent's message, the id of the tool call that started the subagent.
ALTER TABLE messages ADD COLUMN parent_id TEXT NOT NULL DEFAULT '';

-- A fork inherits the messages up to this time. NULL is for all that came before its start.
ALTER TABLE links ADD COLUMN until INTEGER;

CREATE TABLE results (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    doc TEXT NOT NULL, -- JSON.
    -- Set where the output is left out of doc, because it is the run's last text.
    output_is_last_text INTEGER NOT NULL
) STRICT;

-- The latest that is known of each window of a subscription.
CREATE TABLE quotas (
    machine      TEXT NOT NULL,
    runtime      TEXT NOT NULL,
    account      TEXT NOT NULL,
    minutes      INTEGER NOT NULL,
    used_percent REAL NOT NULL,
    resets_at    INTEGER NOT NULL, -- 0 if it is not known.
    seen_at      INTEGER NOT NULL,
    UNIQUE (machine, runtime, account, minutes)
) STRICT;

-- The user's decision about a folder: to trust it, or to refuse that.
CREATE TABLE trust (
    machine TEXT NOT NULL,
    path    TEXT NOT NULL,
    trusted INTEGER NOT NULL,
    UNIQUE (machine, path)
) STRICT;

-- The first row for a folder wins: a refusal, then trust, then a project that was saved as not trusted.
INSERT OR IGNORE INTO trust
SELECT '', substr(name, length('untrusted.') + 1), 0 FROM settings WHERE name GLOB 'untrusted.*';
INSERT OR IGNORE INTO trust SELECT '', path, 1 FROM trusted_folders;
INSERT OR IGNORE INTO trust
SELECT '', doc ->> 'folder', 0 FROM saved
WHERE kind = 'project' AND iif(json_valid(doc), (doc ->> 'trusted') IS NOT 1, 0);
DROP TABLE trusted_folders;

-- The PID namespace of the tree's owner.
ALTER TABLE process_trees ADD COLUMN namespace TEXT NOT NULL DEFAULT '';
UPDATE process_trees
SET namespace = coalesce((SELECT value FROM settings WHERE settings.name = 'tree.' || process_trees.name), '');
-- Set while the tree is an agent that waits for its session's next run.
ALTER TABLE process_trees ADD COLUMN warm INTEGER NOT NULL DEFAULT 0;

-- The sessions whose runs had secrets that an import would not know to redact.
ALTER TABLE withheld RENAME TO restricted_sessions;
ALTER TABLE sources RENAME COLUMN withheld TO restricted;

DELETE FROM settings
WHERE name GLOB 'agent.*' OR name GLOB 'queue.*' OR name GLOB 'last-dir.*' OR name GLOB 'tree.*'
   OR name GLOB 'untrusted.*' OR name GLOB 'window.settings.*' AND name != 'window.settings.new';
