#!/bin/sh
# On Debian and Ubuntu, installs the system packages that a job needs and the machine lacks.
# Usage: system-packages.sh qt | venv PYTHON | bench PYTHON | bundle PYTHON
set -eu
PATH="$PATH:/sbin:/usr/sbin"
[ -f /etc/debian_version ] || exit 0

missing=""
libraries=$(ldconfig -p)

# By file and not by package, as a package's name may differ from release to release.
library() {
    case "$libraries" in
    *"$1 "*) ;;
    *) missing="$missing $2" ;;
    esac
}

qt() {
    library libEGL.so.1 libegl1
    library libGL.so.1 libgl1
    library libX11-xcb.so.1 libx11-xcb1
    library libdbus-1.so.3 libdbus-1-3
    library libfontconfig.so.1 libfontconfig1
    library libglib-2.0.so.0 libglib2.0-0
    library libxkbcommon-x11.so.0 libxkbcommon-x11-0
    for part in cursor:0 icccm:4 image:0 keysyms:1 randr:0 render-util:0 render:0 shape:0 shm:0 \
        sync:1 util:1 xfixes:0 xkb:1; do
        library "libxcb-${part%:*}.so.${part#*:}" "libxcb-${part%:*}${part#*:}"
    done
    find /usr/share/fonts -name '*.[ot]t[fc]' 2>/dev/null | grep -q . ||
        missing="$missing fonts-dejavu-core"
}

if [ $# -gt 1 ]; then
    python=$("$2" -c 'import sys; print("python%d.%d" % sys.version_info[:2])')
fi
case "$1" in
qt) qt ;;
venv) "$2" -c 'import ensurepip' 2>/dev/null || missing="$python-venv" ;;
bench)
    # Some peers come only as source.
    command -v g++ >/dev/null || missing="g++"
    headers=$("$2" -c 'import sysconfig; print(sysconfig.get_path("include"))')
    [ -f "$headers/Python.h" ] || missing="$missing $python-dev"
    ;;
bundle)
    qt
    command -v objdump >/dev/null || missing="$missing binutils"
    # Debian ships its own Python's shared library apart.
    if [ "$("$2" -c 'import sys; print(sys.base_prefix)')" = /usr ]; then
        library "lib$python.so.1.0" "lib$python"
    fi
    ;;
esac
[ -n "$missing" ] || exit 0

echo "Installing system packages:" $missing
as_root=""
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq || true # One unreachable source need not stop the others.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing || {
    echo "Could not install them. Run as root: apt-get install" $missing >&2
    exit 1
}
