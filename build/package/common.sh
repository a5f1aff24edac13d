# Shared by the packaging scripts, which the Makefile runs from the checkout's root.
# shellcheck shell=sh disable=SC2034
set -eu
umask 022

dist=${DIST:-$PWD/build/dist}
notices="$PWD/build/bin/NOTICES.txt"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"

# release is VERSION in files' names: 1.2.3, 1.2.3-rc1 or 1.2.3+5.gabc1234.
release=$(echo "${VERSION#v}" | sed -E 's/-([0-9]+)-g/+\1.g/; s/-dirty$/.dirty/')
if ! echo "$release" | grep -Eq '^[0-9]+\.[0-9]+\.[0-9]+([-+.][-+.0-9A-Za-z]+)?$'; then
	echo "A package needs a version like v1.2.3, and this is $VERSION." >&2
	exit 1
fi

# icon SIZE FILE
icon() { rsvg-convert --width "$1" --height "$1" --output "$2" build/icon/paddock.svg; }
