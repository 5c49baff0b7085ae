"""Reading a user's table, so that every row is either used or named as left out."""
