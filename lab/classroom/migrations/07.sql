-- The last experiment that they opened or put off. It stays on offer while other things are sent.
ALTER TABLE learners ADD COLUMN answered_experiment INTEGER;
