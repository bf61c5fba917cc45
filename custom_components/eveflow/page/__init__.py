"""The Eveflow page: what was heard, its fixes, teaching by voice, and whether all is working."""
