#!/bin/sh
# Prints the first interpreter on the PATH that is new enough, or nothing.
for name in python3 python3.13 python3.12 python3.11 python; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        echo "$name"
        break
    fi
done
