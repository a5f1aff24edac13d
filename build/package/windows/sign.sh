#!/bin/sh
# Signs a program in place, if WINDOWS_CERTIFICATE names a PKCS #12 file.
set -eu
[ -n "${WINDOWS_CERTIFICATE:-}" ] || exit 0
# The password goes in a private file, since other users can read a command line.
password=$(mktemp)
trap 'rm -f "$password"' EXIT
printf %s "${WINDOWS_CERTIFICATE_PASSWORD:-}" >"$password"
osslsigncode sign -h sha256 -n Paddock -pkcs12 "$WINDOWS_CERTIFICATE" ${WINDOWS_CERTIFICATE_PASSWORD:+-readpass "$password"} \
	${WINDOWS_TIMESTAMP_URL:+-ts "$WINDOWS_TIMESTAMP_URL"} -in "$1" -out "$1.signed"
mv "$1.signed" "$1"
