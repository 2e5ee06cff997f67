-- Times are milliseconds since 1970. Truth values are 0 or 1, since the Any driver reads no SQLite boolean.

CREATE VIEW clock AS SELECT CAST(unixepoch('subsec') * 1000 AS BIGINT) AS ms;

-- A row is never deleted: a server that has ever had a key stays closed.
CREATE TABLE keys (
    id TEXT NOT NULL PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE jobs (
    -- A version 7 UUID, so the order of ids is the order of arrival.
    id TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    -- The name of the key that made the job. With none, only admins see it.
    owner TEXT,
    reference TEXT,
    patient_id TEXT,
    file TEXT,
    -- A batch is the jobs that share this, and has no row of its own.
    batch_id TEXT,
    options TEXT NOT NULL,
    result TEXT,
    error TEXT,
    attempts BIGINT NOT NULL,
    -- The attempts that the storage cut short, which don't count against the job.
    setbacks BIGINT NOT NULL DEFAULT 0,
    -- See src/store/queue.rs.
    lane TEXT NOT NULL DEFAULT '',
    turn BIGINT NOT NULL DEFAULT 0,
    -- A worker may claim the job after this time: 0 while queued, null once finished.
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

-- A job's uploads. Each one's bytes are the blob named JOB_ID.POSITION.
CREATE TABLE inputs (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    field TEXT NOT NULL,
    name TEXT,
    PRIMARY KEY (job_id, position)
) WITHOUT ROWID;

-- Revision 0 is the detector's own answer.
CREATE TABLE landmarks (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    number BIGINT NOT NULL,
    symbol TEXT NOT NULL,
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
) WITHOUT ROWID;
