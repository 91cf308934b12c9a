import sys

from claimdash.cli import main

sys.exit(main())
