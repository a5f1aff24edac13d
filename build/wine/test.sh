#!/bin/sh
# Runs the Windows build of the given packages' tests under Wine.
set -eu
cd "$(dirname "$0")/../.."

work="$PWD/build/tools/wine"
build/wine/prefix.sh "$work/prefix"
cp -a "$work/prefix" "$work/prefix.$$"
export WINEPREFIX="$work/prefix.$$" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=" LANG=C.UTF-8
trap 'wineserver --kill || true; rm -rf "$WINEPREFIX"' EXIT
export GOOS=windows CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc

go build -tags guests -ldflags '-s -w' -o build/bin/paddock.exe . # The sandbox's worker.

# Wine 8 lacks the call that os.RemoveAll tries first. This switch of Go's skips it.
# It is set from package testing, so that the rest compiles as for a release.
printf 'package testing\n\nimport "internal/syscall/windows"\n\nfunc init() { windows.TestDeleteatFallback = true }\n' >"$work/fallback.go.txt"
printf '{"Replace": {"%s": "%s"}}' "$(go env GOROOT)/src/testing/wine_windows.go" "$work/fallback.go.txt" >"$work/overlay.json"

# One package at a time: they share a display and a registry.
xvfb-run --auto-servernum go test -overlay "$work/overlay.json" -vet=off -exec wine -count=1 -p 1 "$@"
