"""Readers of documents as users have them. Each format gives a Table, and one Plan makes records of it."""
