"""How much the fixes of the Eveflow page help, and what they harm."""
