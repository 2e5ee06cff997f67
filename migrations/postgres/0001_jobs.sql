-- The twin of the SQLite migration of this name, which explains the columns.
-- The collation "C" compares bytes, as SQLite does.

CREATE VIEW clock AS SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT) AS ms;

CREATE TABLE keys (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    hash TEXT COLLATE "C" NOT NULL UNIQUE,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE jobs (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    kind TEXT COLLATE "C" NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    owner TEXT COLLATE "C",
    reference TEXT COLLATE "C",
    patient_id TEXT COLLATE "C",
    file TEXT,
    batch_id TEXT COLLATE "C",
    options TEXT NOT NULL,
    result TEXT,
    error TEXT,
    attempts BIGINT NOT NULL,
    setbacks BIGINT NOT NULL DEFAULT 0,
    lane TEXT COLLATE "C" NOT NULL DEFAULT '',
    turn BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT,
    created_at BIGINT NOT NULL,
    started_at BIGINT,
    finished_at BIGINT
);
CREATE INDEX jobs_unfinished ON jobs (lease_until DESC, turn, id) WHERE lease_until IS NOT NULL;
CREATE INDEX jobs_by_lane ON jobs (lane, turn) WHERE lease_until = 0;
CREATE INDEX jobs_by_kind ON jobs (kind, id);
CREATE INDEX jobs_by_batch ON jobs (batch_id, id) WHERE batch_id IS NOT NULL;
CREATE INDEX jobs_by_status ON jobs (status, id);
CREATE INDEX jobs_by_owner ON jobs (owner, id) WHERE owner IS NOT NULL;
CREATE INDEX jobs_by_reference ON jobs (reference, id) WHERE reference IS NOT NULL;
CREATE INDEX jobs_by_patient ON jobs (patient_id, id) WHERE patient_id IS NOT NULL;

CREATE TABLE inputs (
    job_id TEXT COLLATE "C" NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    field TEXT NOT NULL,
    name TEXT,
    PRIMARY KEY (job_id, position)
);

CREATE TABLE landmarks (
    job_id TEXT COLLATE "C" NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    number BIGINT NOT NULL,
    symbol TEXT COLLATE "C" NOT NULL,
    name TEXT NOT NULL,
    x DOUBLE PRECISION NOT NULL,
    y DOUBLE PRECISION NOT NULL,
    radius95_px DOUBLE PRECISION,
    semi_major_px DOUBLE PRECISION,
    semi_minor_px DOUBLE PRECISION,
    angle_deg DOUBLE PRECISION,
    review BIGINT NOT NULL,
    outside BIGINT NOT NULL,
    PRIMARY KEY (job_id, revision, symbol)
);

-- One row, which names this database's prefix in the bucket.
CREATE TABLE installation AS SELECT CAST(gen_random_uuid() AS TEXT) AS id;

-- Wakes the other processes: see src/store/changes.rs.
CREATE FUNCTION tell_of_job() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'DELETE' THEN
        PERFORM pg_notify('sella', OLD.id);
    ELSIF NEW.lease_until IS NULL THEN
        PERFORM pg_notify('sella', NEW.id);
    ELSIF NEW.lease_until = 0 THEN
        PERFORM pg_notify('sella', 'queued');
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER job_changed AFTER INSERT OR UPDATE OF status OR DELETE ON jobs
    FOR EACH ROW EXECUTE FUNCTION tell_of_job();
