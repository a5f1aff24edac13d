#!/bin/sh
# Runs the Windows build of the given packages' tests under Wine.
set -eu
cd "$(dirname "$0")/../.."

work="$PWD/build/tools/.wine" # Hidden, or goimports would follow its link to /.
build/wine/prefix.sh "$work/prefix"
build/wine/git.sh "$work/prefix"
cp -a "$work/prefix" "$work/prefix.$$"
export WINEPREFIX="$work/prefix.$$" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=" LANG=C.UTF-8
trap 'wineserver --kill || true; rm -rf "$WINEPREFIX"' EXIT
export WINEPATH='C:\git\bin'
export GOOS=windows CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc

build/wine/overlay.sh "$work"
go build -overlay "$work/overlay.json" -tags guests -ldflags '-s -w -checklinkname=0' -o build/bin/paddock.exe . # The sandbox's worker.

# One package at a time: they share a display and a registry.
xvfb-run --auto-servernum go test -overlay "$work/overlay.json" -vet=off -exec wine -count=1 -timeout 30m -p 1 "$@"
