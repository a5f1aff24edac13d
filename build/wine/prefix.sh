#!/bin/sh
# Makes a Wine prefix in which Go programs run, unless it is there.
set -eu
WINEPREFIX=$(realpath -m "$1")
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=" LANG=C.UTF-8
prng="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
[ ! -f "$prng" ] || exit 0

mkdir -p "$WINEPREFIX"
HOME=$WINEPREFIX wine winecfg -v win10 # Wine links its folders to those in HOME.
wineserver --wait
x86_64-w64-mingw32-gcc -shared -o "$prng" "$(dirname "$0")/prng.c" -ladvapi32
