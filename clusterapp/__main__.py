from clusterapp.cli import main

raise SystemExit(main())
