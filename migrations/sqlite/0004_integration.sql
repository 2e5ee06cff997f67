CREATE TABLE idempotency_keys (
    job_id TEXT NOT NULL PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    -- Hashes: of the client and its key, and of what it asked for.
    hash TEXT NOT NULL UNIQUE,
    request TEXT NOT NULL
);

CREATE TABLE webhooks (
    id TEXT NOT NULL PRIMARY KEY,
    -- It is told of the jobs of this owner.
    owner TEXT NOT NULL,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhooks_by_owner ON webhooks (owner);

-- The outbox. A row is written in the transaction that ends its job.
CREATE TABLE deliveries (
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    -- The job's, as it ended.
    status TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    -- Null once delivered or given up.
    due_at BIGINT,
    -- Why the last attempt failed.
    failure TEXT,
    PRIMARY KEY (webhook_id, job_id)
);
CREATE INDEX deliveries_due ON deliveries (webhook_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_job ON deliveries (job_id);
