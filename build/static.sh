#!/bin/sh
# static.sh ARCH FILE: builds the command for any Linux on amd64 or arm64, with the linker
# flags in LINK. It needs no library there, so Paddock can put it on other machines.
set -eu
cd "$(dirname "$0")/.."

case $1 in
"$(go env GOHOSTARCH)") compiler=$(go env CC) ;;
amd64) compiler=x86_64-linux-gnu-gcc ;;
arm64) compiler=aarch64-linux-gnu-gcc ;;
esac

# The tags leave out all that would load a library: glibc's lookups of names and users, for
# which Go has its own, and SQLite's extensions. The linker warns of any other such call.
GOOS=linux GOARCH=$1 CGO_ENABLED=1 CC=$compiler go build -tags guests,netgo,osusergo,sqlite_omit_load_extension \
	-ldflags "${LINK:-} -linkmode external -extldflags '-static -Wl,--fatal-warnings'" -o "$2" .
