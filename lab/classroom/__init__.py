"""A class on one server: who has joined, what the teacher has sent, and the challenge."""
