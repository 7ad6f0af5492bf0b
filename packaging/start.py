"""The bundle's entry point."""

import sys

from clusterapp.tables.reading import isolation

if sys.argv[1:] == isolation.ARGUMENTS:
    isolation.serve()
else:
    from clusterapp.cli import main

    sys.exit(main())
