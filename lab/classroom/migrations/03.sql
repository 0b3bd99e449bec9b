-- Learners read these texts in their own languages. Each column holds, as JSON, the message behind the English one.
ALTER TABLE sendings ADD COLUMN title_message TEXT;
ALTER TABLE challenges ADD COLUMN title_message TEXT;
ALTER TABLE submissions ADD COLUMN summary_message TEXT;
ALTER TABLE submissions ADD COLUMN failure_message TEXT;
