-- The twin of the SQLite migration of this name, which explains the columns.

CREATE TABLE earlier_revisions (
    job_id TEXT COLLATE "C" NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    contents TEXT NOT NULL,
    PRIMARY KEY (job_id, revision)
);

CREATE TABLE approved_results (
    job_id TEXT COLLATE "C" NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (job_id, revision)
);

CREATE TABLE links (
    hash TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    job_id TEXT COLLATE "C" NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    key_id TEXT COLLATE "C" REFERENCES keys (id),
    can_edit BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX links_by_job ON links (job_id);
CREATE INDEX links_by_expiry ON links (expires_at);

ALTER TABLE jobs ADD COLUMN before_id TEXT COLLATE "C" REFERENCES jobs (id) ON DELETE CASCADE DEFERRABLE;
ALTER TABLE jobs ADD COLUMN after_id TEXT COLLATE "C" REFERENCES jobs (id) ON DELETE CASCADE DEFERRABLE;
CREATE INDEX jobs_by_before ON jobs (before_id) WHERE before_id IS NOT NULL;
CREATE INDEX jobs_by_after ON jobs (after_id) WHERE after_id IS NOT NULL;
