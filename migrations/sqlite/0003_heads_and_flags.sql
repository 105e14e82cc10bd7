-- The last batch that was committed, by which the loss of the last rows is noticed.
ALTER TABLE worlds ADD COLUMN head BIGINT NOT NULL DEFAULT -1;
UPDATE worlds SET head = coalesce((SELECT max(number) FROM batches WHERE world = uid), -1);
CREATE TRIGGER batches_move_head AFTER INSERT ON batches BEGIN
    UPDATE worlds SET head = NEW.number WHERE uid = NEW.world;
END;

-- What holds for the whole database. A flag is set if it has a row.
CREATE TABLE flags (
    name  TEXT PRIMARY KEY NOT NULL,
    value BIGINT NOT NULL
);
INSERT INTO flags SELECT 'tokens_required', 1 WHERE EXISTS (SELECT 1 FROM tokens);
