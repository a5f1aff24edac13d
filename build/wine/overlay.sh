#!/bin/sh
# overlay.sh FOLDER: writes FOLDER/overlay.json, for go's -overlay. A program that is built with
# it also needs the linker flag -checklinkname=0.
#
# Wine 8 answers "not implemented" to the call that os.RemoveAll tries first, and Go takes that
# for a failure. A switch of Go's skips the call. It is set from packages testing and main, so
# that the rest compiles as for a release.
set -eu
work=$(realpath "$1")
cd "$(dirname "$0")/../.."

cat >"$work/testing.txt" <<END
package testing
import "internal/syscall/windows"
func init() { windows.TestDeleteatFallback = true }
END
cat >"$work/main.txt" <<END
package main
import _ "unsafe"
//go:linkname fallback internal/syscall/windows.TestDeleteatFallback
var fallback bool
func init() { fallback = true }
END
printf '{"Replace": {"%s": "%s", "%s": "%s"}}' "$(go env GOROOT)/src/testing/wine_windows.go" "$work/testing.txt" \
	"$PWD/wine_windows.go" "$work/main.txt" >"$work/overlay.json"
