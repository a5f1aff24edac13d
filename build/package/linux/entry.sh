#!/bin/sh
# entry.sh SHARE PROGRAM: puts the desktop entry for PROGRAM, and its icon, under SHARE.
set -eu
here=$(dirname "$0")
install -D -m 644 -t "$1/icons/hicolor/scalable/apps" "$here/../../icon/paddock.svg"
mkdir -p "$1/applications"
{
	cat "$here/paddock.desktop"
	case $2 in
	*/*) printf 'Exec="%s"\n' "$2" | sed 's/[$`]/\\\\&/g; s/%/%%/g' ;;
	*) echo "Exec=$2" ;;
	esac
} >"$1/applications/paddock.desktop"
