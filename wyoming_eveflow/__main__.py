"""`python -m wyoming_eveflow`."""

import sys

from .cli import main

sys.exit(main())
