"""The user's own programs: auditing, recording and replaying them, and timing a hook."""
