-- What a score job found. The short id keeps the many rows of errors small.
CREATE TABLE scores (
    id INTEGER NOT NULL PRIMARY KEY,
    job_id TEXT NOT NULL UNIQUE REFERENCES jobs (id) ON DELETE CASCADE,
    -- JSON lists of names, which the errors give by position.
    images TEXT NOT NULL,
    landmarks TEXT NOT NULL
);

-- A point that is unlabelled or missing has no row.
CREATE TABLE score_errors (
    score_id BIGINT NOT NULL REFERENCES scores (id) ON DELETE CASCADE,
    image BIGINT NOT NULL,
    landmark BIGINT NOT NULL,
    error_mm DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (score_id, image, landmark)
) WITHOUT ROWID;

-- The images whose films came with a score job.
CREATE TABLE score_pictures (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    -- From 0, for the largest error.
    place BIGINT NOT NULL,
    image TEXT NOT NULL,
    -- The film's position among the job's inputs.
    input BIGINT NOT NULL,
    -- JSON: the image's true and found points.
    points TEXT NOT NULL,
    PRIMARY KEY (job_id, place)
);

CREATE TABLE challenges (
    slug TEXT NOT NULL PRIMARY KEY,
    title TEXT NOT NULL,
    description TEXT,
    -- A JSON list of phases' slugs.
    pooled_phases TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE teams (
    id TEXT NOT NULL PRIMARY KEY,
    challenge TEXT NOT NULL REFERENCES challenges (slug),
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    key_id TEXT NOT NULL UNIQUE REFERENCES keys (id),
    created_at BIGINT NOT NULL,
    UNIQUE (challenge, folded_name)
);

CREATE TABLE phases (
    id TEXT NOT NULL PRIMARY KEY,
    challenge TEXT NOT NULL REFERENCES challenges (slug),
    slug TEXT NOT NULL,
    -- JSON, as is `landmarks`.
    rules TEXT NOT NULL,
    images BIGINT NOT NULL,
    landmarks TEXT NOT NULL,
    -- Rises when the truth or the limits of SDR change, which voids every score.
    edition BIGINT NOT NULL,
    -- Rises whenever the board may have changed.
    revision BIGINT NOT NULL,
    UNIQUE (challenge, slug)
);

-- Apart from `phases`, so that no query for a phase's rules can bring its truth along.
CREATE TABLE truths (
    phase_id TEXT NOT NULL PRIMARY KEY REFERENCES phases (id),
    -- JSON: the images' names, and the true points.
    image_names TEXT NOT NULL,
    truth TEXT NOT NULL
);

CREATE TABLE submissions (
    job_id TEXT NOT NULL PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    phase_id TEXT NOT NULL REFERENCES phases (id),
    team_id TEXT NOT NULL REFERENCES teams (id),
    created_at BIGINT NOT NULL,
    -- The organiser's reason.
    withdrawn TEXT,
    -- Of its last score. Null if it has never had one.
    edition BIGINT,
    -- JSON: the sums behind its figures. Null unless it has a score of the phase's present edition.
    tally TEXT
);
CREATE INDEX submissions_by_team ON submissions (phase_id, team_id, job_id);
CREATE INDEX submissions_by_phase ON submissions (phase_id, job_id);

-- A row for each metric that a board could rank by, so that choosing another needs no rescoring.
CREATE TABLE submission_metrics (
    job_id TEXT NOT NULL REFERENCES submissions (job_id) ON DELETE CASCADE,
    metric TEXT NOT NULL,
    phase_id TEXT NOT NULL,
    team_id TEXT NOT NULL,
    -- The figure in hundredths, negated where higher is better.
    cost BIGINT NOT NULL,
    -- Each image's part of the figure, for the intervals and tests.
    shares BLOB NOT NULL,
    PRIMARY KEY (job_id, metric)
);
CREATE INDEX submission_metrics_best ON submission_metrics (phase_id, team_id, metric, cost, job_id);

-- Triggers, since erasing a job removes its submission by cascade.
CREATE TRIGGER submission_changed AFTER UPDATE ON submissions BEGIN
    UPDATE phases SET revision = revision + 1 WHERE id = NEW.phase_id;
END;
CREATE TRIGGER submission_erased AFTER DELETE ON submissions BEGIN
    UPDATE phases SET revision = revision + 1 WHERE id = OLD.phase_id;
END;
