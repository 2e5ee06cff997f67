-- The twin of the SQLite migration of this name, which explains the columns.

CREATE TABLE scores (
    id BIGINT NOT NULL PRIMARY KEY,
    job_id TEXT COLLATE "C" NOT NULL UNIQUE REFERENCES jobs (id) ON DELETE CASCADE,
    images TEXT NOT NULL,
    landmarks TEXT NOT NULL
);

CREATE TABLE score_errors (
    score_id BIGINT NOT NULL REFERENCES scores (id) ON DELETE CASCADE,
    image BIGINT NOT NULL,
    landmark BIGINT NOT NULL,
    error_mm DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (score_id, image, landmark)
);

CREATE TABLE score_pictures (
    job_id TEXT COLLATE "C" NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    place BIGINT NOT NULL,
    image TEXT NOT NULL,
    input BIGINT NOT NULL,
    points TEXT NOT NULL,
    PRIMARY KEY (job_id, place)
);

CREATE TABLE challenges (
    slug TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    title TEXT NOT NULL,
    description TEXT,
    pooled_phases TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE teams (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    challenge TEXT COLLATE "C" NOT NULL REFERENCES challenges (slug),
    name TEXT NOT NULL,
    folded_name TEXT COLLATE "C" NOT NULL,
    key_id TEXT COLLATE "C" NOT NULL UNIQUE REFERENCES keys (id),
    created_at BIGINT NOT NULL,
    UNIQUE (challenge, folded_name)
);

CREATE TABLE phases (
    id TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    challenge TEXT COLLATE "C" NOT NULL REFERENCES challenges (slug),
    slug TEXT COLLATE "C" NOT NULL,
    rules TEXT NOT NULL,
    images BIGINT NOT NULL,
    landmarks TEXT NOT NULL,
    edition BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    UNIQUE (challenge, slug)
);

CREATE TABLE truths (
    phase_id TEXT COLLATE "C" NOT NULL PRIMARY KEY REFERENCES phases (id),
    image_names TEXT NOT NULL,
    truth TEXT NOT NULL
);

CREATE TABLE submissions (
    job_id TEXT COLLATE "C" NOT NULL PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    phase_id TEXT COLLATE "C" NOT NULL REFERENCES phases (id),
    team_id TEXT COLLATE "C" NOT NULL REFERENCES teams (id),
    created_at BIGINT NOT NULL,
    withdrawn TEXT,
    edition BIGINT,
    tally TEXT
);
CREATE INDEX submissions_by_team ON submissions (phase_id, team_id, job_id);
CREATE INDEX submissions_by_phase ON submissions (phase_id, job_id);

CREATE TABLE submission_metrics (
    job_id TEXT COLLATE "C" NOT NULL REFERENCES submissions (job_id) ON DELETE CASCADE,
    metric TEXT COLLATE "C" NOT NULL,
    phase_id TEXT COLLATE "C" NOT NULL,
    team_id TEXT COLLATE "C" NOT NULL,
    cost BIGINT NOT NULL,
    shares BYTEA NOT NULL,
    PRIMARY KEY (job_id, metric)
);
CREATE INDEX submission_metrics_best ON submission_metrics (phase_id, team_id, metric, cost, job_id);

CREATE FUNCTION raise_revision() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    UPDATE phases SET revision = revision + 1 WHERE id = OLD.phase_id;
    RETURN NULL;
END $$;
CREATE TRIGGER submission_changed AFTER UPDATE OR DELETE ON submissions FOR EACH ROW EXECUTE FUNCTION raise_revision();
