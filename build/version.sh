#!/bin/sh
# Prints the version: v1.2.3 at a tag, and v1.2.3-5-gabc1234 five commits later.
cd "$(dirname "$0")/.." || exit
git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null && exit
if commits=$(git rev-list --count HEAD 2>/dev/null); then
	echo "v0.0.0-$commits-g$(git describe --always --dirty --exclude '*')"
else
	echo v0.0.0
fi
