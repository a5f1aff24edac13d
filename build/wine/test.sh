#!/bin/sh
# Runs the Windows build of the given packages' tests under Wine.
set -eu
cd "$(dirname "$0")/../.."

work="$PWD/build/tools/wine"
export WINEPREFIX="$work/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LANG=C.UTF-8
export GOOS=windows CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc
prng="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

if [ ! -f "$prng" ]; then
	mkdir -p "$work"
	wine winecfg -v win10
	$CC -shared -o "$prng" build/wine/prng.c -ladvapi32
fi

# Wine 8 lacks the call that os.RemoveAll tries first. This switch of Go's skips it.
printf 'package windows\n\nfunc init() { TestDeleteatFallback = true }\n' >"$work/fallback.go.txt"
printf '{"Replace": {"%s": "%s"}}' "$(go env GOROOT)/src/internal/syscall/windows/wine_windows.go" "$work/fallback.go.txt" >"$work/overlay.json"

go test -overlay "$work/overlay.json" -exec wine -count=1 "$@"
