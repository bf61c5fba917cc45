"""Works out the change of settings that would have made a mishearing come out right."""
