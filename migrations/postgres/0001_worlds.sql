-- A node lives while its lease has not expired and its session holds the advisory lock on its id.
CREATE TABLE nodes (
    id      BIGINT PRIMARY KEY,
    url     TEXT NOT NULL,
    expires TIMESTAMPTZ NOT NULL
);

CREATE TABLE worlds (
    uid        BIGINT PRIMARY KEY,             -- never used again, unlike the id
    id         TEXT COLLATE "C" UNIQUE,        -- null while the world is being made or removed
    format     BIGINT NOT NULL,
    owner      BIGINT REFERENCES nodes ON DELETE SET NULL,
    fence      BIGINT NOT NULL DEFAULT 0,      -- rises with each owner; every write names it
    snapshot   BIGINT NOT NULL DEFAULT 0,      -- which rows of `snapshots` count
    parts      BIGINT NOT NULL DEFAULT 0,
    base       BIGINT NOT NULL DEFAULT -1,     -- the last batch that the snapshot includes
    clock_rate DOUBLE PRECISION,               -- null: as the server's --clock says
    paused     BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX worlds_by_owner ON worlds (owner);

-- All of a world's records, in parts small enough for steps to be committed between them.
CREATE TABLE snapshots (
    world    BIGINT NOT NULL REFERENCES worlds ON DELETE CASCADE,
    snapshot BIGINT NOT NULL,
    part     BIGINT NOT NULL,
    base     BIGINT NOT NULL,
    records  BYTEA NOT NULL,
    PRIMARY KEY (world, snapshot, part)
);

-- The records that one write changed.
CREATE TABLE batches (
    world   BIGINT NOT NULL REFERENCES worlds ON DELETE CASCADE,
    number  BIGINT NOT NULL,
    records BYTEA NOT NULL,
    PRIMARY KEY (world, number)
);
-- A batch is short-lived, and a step would wait for its compression.
ALTER TABLE batches ALTER COLUMN records SET STORAGE EXTERNAL;

CREATE TABLE tokens (
    name   TEXT COLLATE "C" PRIMARY KEY,
    hash   TEXT NOT NULL UNIQUE,
    scopes TEXT NOT NULL,                      -- separated by commas
    world  TEXT                                -- null: every world
);
