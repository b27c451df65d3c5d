"""Programs as typed data: their text, random ones, and how one is played, shrunk and written as C."""
