-- A detection's current revision is the `result` of its job. A change first copies that here.
CREATE TABLE earlier_revisions (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    contents TEXT NOT NULL,
    PRIMARY KEY (job_id, revision)
);

-- The numbers that a clinician signed. Any other revision is measured afresh when it is read.
CREATE TABLE approved_results (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (job_id, revision)
);

CREATE TABLE links (
    hash TEXT NOT NULL PRIMARY KEY,
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    -- The key that made the link, or null on an open server.
    key_id TEXT REFERENCES keys (id),
    can_edit BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX links_by_job ON links (job_id);
CREATE INDEX links_by_expiry ON links (expires_at);

-- A superimposition is erased with either of its detections.
ALTER TABLE jobs ADD COLUMN before_id TEXT REFERENCES jobs (id) ON DELETE CASCADE;
ALTER TABLE jobs ADD COLUMN after_id TEXT REFERENCES jobs (id) ON DELETE CASCADE;
CREATE INDEX jobs_by_before ON jobs (before_id) WHERE before_id IS NOT NULL;
CREATE INDEX jobs_by_after ON jobs (after_id) WHERE after_id IS NOT NULL;
