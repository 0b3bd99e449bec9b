-- Times are in UTC, as ISO 8601. Steps are counted from 1.
CREATE TABLE answers (
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    learner INTEGER NOT NULL REFERENCES learners ON DELETE CASCADE,
    step INTEGER NOT NULL,
    answer TEXT NOT NULL,  -- JSON
    made TEXT NOT NULL,
    revision INTEGER NOT NULL,  -- 1 for the first answer, and one more with each change
    verdict TEXT CHECK (verdict IN ('right', 'wrong')),  -- the lab's own
    PRIMARY KEY (assignment, learner, step)
);

CREATE TABLE progress (
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    learner INTEGER NOT NULL REFERENCES learners ON DELETE CASCADE,
    step INTEGER NOT NULL,  -- the last that was open
    opened TEXT NOT NULL,  -- JSON: all that were
    PRIMARY KEY (assignment, learner)
);

CREATE TABLE hand_ins (
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    learner INTEGER NOT NULL REFERENCES learners ON DELETE CASCADE,
    made TEXT NOT NULL,
    code TEXT NOT NULL,
    source TEXT NOT NULL CHECK (source IN ('learner', 'collected', 'homework')),
    returned INTEGER NOT NULL,  -- whether the learner sees their marks
    PRIMARY KEY (assignment, learner)
);

-- The teacher's marks and comments.
CREATE TABLE marks (
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    learner INTEGER NOT NULL REFERENCES learners ON DELETE CASCADE,
    step INTEGER NOT NULL,
    points REAL,
    revision INTEGER NOT NULL,  -- of the answer that the points are for; 0 for no answer
    comment TEXT NOT NULL,
    PRIMARY KEY (assignment, learner, step)
);

-- Only for the questions whose full mark the teacher has changed.
CREATE TABLE full_marks (
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    step INTEGER NOT NULL,
    points INTEGER NOT NULL,
    PRIMARY KEY (assignment, step)
);
