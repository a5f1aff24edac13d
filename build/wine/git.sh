#!/bin/sh
# Puts a git for Windows in a Wine prefix, unless it is there. It is built from Debian's source,
# and has no shell, so it runs no hook or filter.
set -eu
bin=$(realpath -m "$1/drive_c/git/bin")
[ ! -f "$bin/git.exe" ] || exit 0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# apt gets lists of its own, so that the system's stay as they are.
mkdir -p lists/partial sources
# shellcheck disable=SC2016 # apt fills these in.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >sources/debian.list
apt() {
	apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources" \
		-o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" "$@"
}
apt update
apt source --download-only git
tar --extract --strip-components=1 --file git_*.orig.tar.xz

# The names of MinGW's headers are in lower case.
sed -i -E '/^#include <[A-Za-z0-9]+\.h>/ s/.*/\L&/' wrapper.c compat/win32/*.c
MAKEFLAGS='' make --silent --jobs="$(nproc)" git.exe uname_S=MINGW uname_R=2.0 MSYSTEM=MINGW64 prefix=/git \
	CC=x86_64-w64-mingw32-gcc AR=x86_64-w64-mingw32-ar RC='x86_64-w64-mingw32-windres -O coff' \
	CFLAGS='-O0 -w' LDFLAGS=-static NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_OPENSSL=1 \
	HAVE_LIBCHARSET_H= NEEDS_LIBICONV= USE_GETTEXT_SCHEME= USE_LIBPCRE= USE_LIBPCRE2=
install -D git.exe "$bin/git.exe"
