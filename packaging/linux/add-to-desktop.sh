#!/bin/sh
# Adds clusterapp to this user's menu, and makes it open .clusterapp files.
# Usage: add-to-desktop.sh [PROGRAM | --remove]
set -eu
here=$(dirname "$(realpath "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/clusterapp.desktop
mime=$data/mime/packages/clusterapp.xml
icon=$data/icons/hicolor/scalable/apps/clusterapp.svg

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$mime" "$icon"
else
    program=$(realpath "${1:-$here/clusterapp}")
    if [ ! -x "$program" ]; then
        echo "$program is not a program. Give the path of the clusterapp command." >&2
        exit 2
    fi
    drawing=$here/clusterapp.svg
    [ -f "$drawing" ] || drawing=$here/../../resources/icons/clusterapp.svg
    install -D -m 644 "$drawing" "$icon"
    install -D -m 644 "$here/clusterapp-mime.xml" "$mime"
    mkdir -p "$data/applications"
    quoted=$(printf %s "$program" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
    {
        grep -v '^Exec=' "$here/clusterapp.desktop"
        printf 'Exec="%s" %%f\n' "$quoted"
    } >"$entry"
fi
update-mime-database "$data/mime" || echo "Install shared-mime-info for the file type." >&2
update-desktop-database "$data/applications" 2>/dev/null || true
