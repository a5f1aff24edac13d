#!/bin/sh
# command.sh PREFIX: installs what "make static" has built. The command for this processor
# is the one that Paddock also sends to machines like this one. The other goes in lib.
set -eu
for arch in amd64 arm64; do
	if [ $arch = "$(go env GOARCH)" ]; then
		install -D "build/bin/paddock-linux-$arch" "$1/bin/paddock"
	else
		install -D -m 644 -t "$1/lib/paddock" "build/bin/paddock-linux-$arch"
	fi
done
