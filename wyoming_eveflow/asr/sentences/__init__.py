"""Home Assistant's templates as an automaton, and the choice between a sentence and free text."""
