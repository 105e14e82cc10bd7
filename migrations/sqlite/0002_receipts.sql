-- The idempotency keys of writes that make or delete a world or set its clock. Other keys are among a world's records.
CREATE TABLE receipts (
    world   TEXT NOT NULL,                     -- the id in the request's path, which may outlive the world; or empty
    key     TEXT NOT NULL,
    request INTEGER NOT NULL,                  -- a digest
    reply   TEXT NOT NULL,
    PRIMARY KEY (world, key)
);
