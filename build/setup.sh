#!/bin/sh
# Makes sure that the named groups of tools are there. On Debian and Ubuntu it
# installs what is missing; elsewhere it says what to install.
set -eu
cd "$(dirname "$0")/.."

LINTER_VERSION=2.12.2
missing=

has() { command -v "$1" >/dev/null 2>&1; }

# need PROGRAM PACKAGES: Debian's PACKAGES provide PROGRAM.
need() { has "$1" || missing="$missing $2"; }

install_missing() {
	[ -n "$missing" ] || return 0
	if ! has apt-get; then
		echo "Please install these, by whatever names your system has for them:$missing" >&2
		exit 1
	fi
	sudo=
	[ "$(id -u)" -eq 0 ] || sudo=sudo
	echo "Installing:$missing" >&2
	$sudo apt-get update -qq >&2
	# shellcheck disable=SC2086 # One word a package.
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >&2
	missing=
}

check_go() {
	go list -m >/dev/null || {
		echo "Paddock needs Go 1.26 or later: https://go.dev/dl" >&2
		exit 1
	}
}

check_node() {
	node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 20 || (a === 20 && b >= 19) ? 0 : 1)' || {
		echo "Paddock needs Node.js 20.19 or later, and this is $(node --version): https://nodejs.org" >&2
		exit 1
	}
}

has_node22() {
	"$1" -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 22 || (a === 22 && b >= 19) ? 0 : 1)' 2>/dev/null
}

# Some agents need a newer Node.js than Paddock does. It goes in build/tools/node.
provide_node22() {
	prefix="$PWD/build/tools/node"
	has_node22 "$prefix/bin/node" && return 0
	rm -rf "$prefix"
	if has_node22 node; then
		mkdir -p "$prefix/bin"
		ln -s "$(node --print process.execPath)" "$prefix/bin/node"
	elif has micromamba; then
		micromamba create --yes --prefix "$prefix" --channel conda-forge 'nodejs>=22.19,<23' >&2
	else
		echo "These tests need Node.js 22.19 or later (https://nodejs.org), or micromamba to install it." >&2
		exit 1
	fi
}

has_recent_git() {
	"$1" help --config 2>/dev/null | grep -q '^hook\..*\.event$'
}

# Git has hooks in its config since 2.54. If the system's is older, one goes in build/tools/git.
provide_recent_git() {
	prefix="$PWD/build/tools/git"
	if has_recent_git "$prefix/bin/git" || has_recent_git git; then
		return 0
	elif has micromamba; then
		micromamba create --yes --prefix "$prefix" --channel conda-forge 'git>=2.54' >&2
	else
		echo "These tests need git 2.54 or later (https://git-scm.com), or micromamba to install it." >&2
		exit 1
	fi
}

# conda-forge's build takes seconds, and one from source takes minutes.
# micromamba refuses a folder that has anything else in it.
install_linter() {
	if has micromamba; then
		micromamba create --yes --prefix "$PWD/build/tools/linter" --channel conda-forge "golangci-lint=$LINTER_VERSION" --no-deps >&2
	else
		GOBIN="$PWD/build/tools/linter/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$LINTER_VERSION"
	fi
}

for group in "$@"; do
	case $group in
	go)
		need go golang-go
		need cc "gcc libc6-dev"
		install_missing
		check_go
		;;
	node)
		need node nodejs
		need npm npm
		install_missing
		check_node
		;;
	gtk)
		pkg-config --exists gtk+-3.0 webkit2gtk-4.1 2>/dev/null || missing="pkg-config libgtk-3-dev libwebkit2gtk-4.1-dev"
		install_missing
		;;
	webdriver)
		need WebKitWebDriver webkit2gtk-driver
		need Xvfb "xvfb fonts-wqy-microhei fonts-noto-color-emoji"
		need dbus-daemon dbus-daemon
		need gnome-keyring-daemon gnome-keyring
		need xclip xclip
		need python3 python3
		need xdotool xdotool
		need openbox openbox
		need wmctrl wmctrl
		need import imagemagick
		install_missing
		;;
	cross)
		need x86_64-linux-gnu-gcc "gcc-x86-64-linux-gnu libc6-dev-amd64-cross"
		need aarch64-linux-gnu-gcc "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
		install_missing
		;;
	ssh)
		need ssh openssh-client
		need /usr/sbin/sshd openssh-server
		need zsh zsh
		need fish fish
		need tcsh tcsh
		install_missing
		;;
	wine)
		need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
		need wine "wine wine64"
		# Without it, a process now and then can't start: its heap lies at an address that Wine needs.
		need /usr/lib/wine/wine64-preloader wine64-preloader
		[ -f /usr/x86_64-w64-mingw32/include/zlib.h ] || missing="$missing libz-mingw-w64-dev"
		need Xvfb xvfb
		need xauth xauth
		install_missing
		;;
	chromium)
		need chromium chromium
		need chromedriver chromium-driver
		install_missing
		;;
	package)
		need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
		need makensis nsis
		need osslsigncode osslsigncode
		need 7z p7zip-full
		need icotool icoutils
		need convert imagemagick
		need rsvg-convert librsvg2-bin
		need dpkg-shlibdeps dpkg-dev
		need rpmbuild rpm
		install_missing
		;;
	package-tests)
		need debootstrap "debootstrap debian-archive-keyring"
		need appstreamcli appstream
		need desktop-file-validate desktop-file-utils
		need man man-db
		need openssl openssl
		need unzip unzip
		need gio libglib2.0-bin
		need tesseract tesseract-ocr
		need qemu-aarch64 qemu-user
		install_missing
		;;
	node22) provide_node22 ;;
	git) provide_recent_git ;;
	linter) install_linter ;;
	*) echo "setup.sh: unknown group $group" >&2 && exit 2 ;;
	esac
done
