# Starts one version of Paddock, and installs it first if the near side sends it.
# The near side sets $version and $name, and wraps all this in braces. So the shell has
# read it whole before it says anything, and leaves the rest of its input alone.
# shellcheck shell=sh disable=SC2154

say() { printf '\npaddock-link: %s\n' "$*"; }
fail() {
	say failed "$(echo "$*" | tr '\n' ' ')"
	exit 1
}
works() { [ "$("$1" --version </dev/null 2>/dev/null)" = "paddock $version" ]; }

# write COMMAND…: runs a step that changes the disk.
write() { said=$(export LC_ALL=C && "$@" 2>&1) || fail write "$said"; }
make_probe() { mkdir -p "$versions" && echo '#!/bin/sh' | cat >"$part" && chmod 700 "$part"; }
receive() { head -c "$size" | gzip -d >"$part"; }
switch() { mkdir -p "$folder" && mv -f "$part" "$folder/paddock"; }

in_use() {
	for program in /proc/[0-9]*/exe; do
		# shellcheck disable=SC3013 # Every sh on Linux has -ef.
		[ "$program" -ef "$1" ] && return 0
	done
	return 1
}

# A running keeper starts its own program again, so its version stays until a later install.
clear_old_versions() {
	for old in "$versions"/*-"$processor"; do
		[ "$old" = "$folder" ] || in_use "$old/paddock" || rm -rf "$old"
	done
}

install() {
	for tool in head gzip sha256sum; do
		command -v $tool >/dev/null || fail tool $tool
	done
	say missing "$system" "$processor" "$folder"
	read -r size checksum || exit 1

	part=$versions/.part.$$
	trap 'rm -f "$part"' EXIT
	trap 'exit 1' HUP PIPE TERM
	find "$versions" -maxdepth 1 -name '.part.*' -mmin +60 -exec rm -f {} + 2>/dev/null
	write make_probe
	"$part" </dev/null 2>/dev/null || fail noexec
	say send
	write receive
	[ "$(sha256sum <"$part")" = "$checksum  -" ] || fail checksum
	works "$part" || fail run "$("$part" --version </dev/null 2>&1)"
	write switch
	trap - EXIT HUP PIPE TERM
	clear_old_versions
}

# Where logind ends a session's processes at logout, only the user's own service manager
# can keep a run alive. That outlasts the session only if it lingers.
leave_session() {
	logind=org.freedesktop.login1
	kills=$(busctl --timeout=2 get-property $logind /org/freedesktop/login1 $logind.Manager KillUserProcesses 2>/dev/null)
	[ "$kills" = "b true" ] || return 0
	linger=$(loginctl show-user "$(id -u)" --property=Linger 2>/dev/null)
	if [ "$linger" = Linger=yes ] && systemd-run --user --scope --quiet true 2>/dev/null; then
		launcher="systemd-run --user --scope --quiet"
	else
		say logout
	fi
}

system=$(uname -s)
processor=$(uname -m)
[ "$system" = Linux ] || fail system "$system"
cd || fail home
# Machines with different processors may share a home.
versions=$HOME/.local/lib/paddock/versions
folder=$versions/$name-$processor
works "$folder/paddock" || install
launcher=
[ ! -d "$PADDOCK_SYSROOT/run/systemd/system" ] || leave_session </dev/null
exec $launcher "$folder/paddock" far-side
