-- When the teacher last looked at a learner's work.
CREATE TABLE looks (
    learner INTEGER PRIMARY KEY REFERENCES learners ON DELETE CASCADE,
    looked REAL NOT NULL,  -- seconds since 1970
    dismissed INTEGER NOT NULL DEFAULT 0  -- the learner has closed the note about it
);

-- An experiment that each learner trains on a sample of their own. Rounds with the same seed deal the same samples.
CREATE TABLE sample_rounds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
    seed INTEGER NOT NULL,
    experiment BLOB NOT NULL  -- a .holdout file
);

CREATE TABLE sample_lines (
    round INTEGER NOT NULL REFERENCES sample_rounds ON DELETE CASCADE,
    learner INTEGER NOT NULL REFERENCES learners ON DELETE CASCADE,
    line BLOB NOT NULL,  -- an .npz file of plain numbers
    PRIMARY KEY (round, learner)
);
