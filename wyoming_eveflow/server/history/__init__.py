"""What was heard lately, and teaching by voice. All of it is in memory, and needs the token."""
