-- Content files that a node has for a world which another node owns.
CREATE TABLE offers (
    number BIGINT GENERATED ALWAYS AS IDENTITY,  -- the order in which they are merged
    id     BIGINT PRIMARY KEY,
    world  BIGINT NOT NULL REFERENCES worlds ON DELETE CASCADE,
    files  BYTEA,                                -- null once it is answered
    answer BYTEA
);
