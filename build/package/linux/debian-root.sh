#!/bin/sh
# debian-root.sh FOLDER DEB: makes a minimal Debian, and downloads what the
# package depends on without installing it, so that the tests need no network.
set -eu
if [ "$(id -u)" -ne 0 ]; then
	echo "A Debian root can only be made and entered as root." >&2
	exit 1
fi
if [ ! -d "$1" ]; then
	rm -rf "$1.part"
	# gio is there to start the desktop entry.
	debootstrap --variant=minbase --include=libglib2.0-bin bookworm "$1.part" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
	mv "$1.part" "$1"
fi
cp "$2" "$1/paddock.deb"
chroot "$1" sh -c 'apt-get update -qq && apt-get install -qq --download-only --no-install-recommends /paddock.deb'
rm "$1/paddock.deb"
