CREATE TABLE worlds (
    uid        INTEGER PRIMARY KEY,            -- never used again, unlike the id
    id         TEXT UNIQUE,                    -- null while the world is being made or removed
    format     INTEGER NOT NULL,
    owner      INTEGER,                        -- always null: whoever holds the lock file owns every world
    fence      INTEGER NOT NULL DEFAULT 0,     -- every write names it
    snapshot   INTEGER NOT NULL DEFAULT 0,     -- which rows of `snapshots` count
    parts      INTEGER NOT NULL DEFAULT 0,
    base       INTEGER NOT NULL DEFAULT -1,    -- the last batch that the snapshot includes
    clock_rate REAL,                           -- null: as the server's --clock says
    paused     BOOLEAN NOT NULL DEFAULT FALSE
);

-- All of a world's records, in parts small enough for steps to be committed between them.
CREATE TABLE snapshots (
    world    INTEGER NOT NULL REFERENCES worlds ON DELETE CASCADE,
    snapshot INTEGER NOT NULL,
    part     INTEGER NOT NULL,
    base     INTEGER NOT NULL,
    records  BLOB NOT NULL,
    PRIMARY KEY (world, snapshot, part)
);

-- The records that one write changed.
CREATE TABLE batches (
    world   INTEGER NOT NULL REFERENCES worlds ON DELETE CASCADE,
    number  INTEGER NOT NULL,
    records BLOB NOT NULL,
    PRIMARY KEY (world, number)
);

CREATE TABLE tokens (
    name   TEXT PRIMARY KEY NOT NULL,
    hash   TEXT NOT NULL UNIQUE,
    scopes TEXT NOT NULL,                      -- separated by commas
    world  TEXT                                -- null: every world
);
