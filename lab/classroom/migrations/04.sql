-- A teacher is known by the user whose stored work is hers. The owner starts the lab, and has no lasting key.
CREATE TABLE teachers (
    user TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    key_digest TEXT UNIQUE,
    selected INTEGER,  -- the class that her pages show
    removed INTEGER NOT NULL DEFAULT 0  -- her classes and work still have to be deleted
);
INSERT INTO teachers (user, name) VALUES ('owner', '');

CREATE TABLE teacher_sign_ins (token_digest TEXT PRIMARY KEY, teacher TEXT NOT NULL REFERENCES teachers ON DELETE CASCADE);
INSERT INTO teacher_sign_ins SELECT token_digest, 'owner' FROM teacher;
DROP TABLE teacher;

ALTER TABLE classes ADD COLUMN teacher TEXT NOT NULL DEFAULT 'owner';
ALTER TABLE classes ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE classes ADD COLUMN ended INTEGER NOT NULL DEFAULT 0;  -- nobody can sign in to it again
-- Until now, starting a class ended all earlier ones, also if that class was deleted later.
UPDATE classes SET ended = id < (SELECT seq FROM sqlite_sequence WHERE name = 'classes');

CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    pace TEXT NOT NULL DEFAULT 'free' CHECK (pace IN ('free', 'up to', 'together')),
    step INTEGER NOT NULL DEFAULT 1,  -- the teacher's, unless the pace is free
    revealed TEXT NOT NULL DEFAULT '[]',  -- JSON: the steps whose answers learners may see
    lesson BLOB NOT NULL  -- with its pictures and data
);

-- The teacher's own data, sent with an experiment.
CREATE TABLE handouts (
    class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
    digest TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (class, digest)
);
ALTER TABLE sendings ADD COLUMN handout TEXT;  -- its digest

-- The data that a class has been given in any way. It stays when the lesson that held it is deleted.
CREATE TABLE given_data (
    class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
    origin TEXT NOT NULL,
    PRIMARY KEY (class, origin)
);
