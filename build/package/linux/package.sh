#!/bin/sh
# Makes the .deb, the .rpm and the tarball from the programs in build/bin. Each
# system's own tool works out the libraries that they need.
. build/package/common.sh
here="$PWD/build/package/linux"
arch=$(go env GOARCH)
version=$(echo "$release" | tr - '~') # To dpkg and rpm, 1.0.0~rc1 comes before 1.0.0.
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct 2>/dev/null || date +%s)
export SOURCE_DATE_EPOCH

# put FILE: stdin becomes FILE.
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }

fill() { sed "s/@VERSION@/$version/; s/@DATE@/$(date -u -d "@$SOURCE_DATE_EPOCH" +%F)/" "$here/$1"; }

usr="$work/root/usr"
share="$usr/share"
"$here/command.sh" "$usr"
install -D -m 644 -t "$share/doc/paddock" LICENSE CHANGELOG.md "$notices"
build/bin/paddock man-page >"$work/paddock.1"
gzip -9n <"$work/paddock.1" | put "$share/man/man1/paddock.1.gz"
build/bin/paddock completion bash | put "$share/bash-completion/completions/paddock"
build/bin/paddock completion fish | put "$share/fish/vendor_completions.d/paddock.fish"
build/bin/paddock completion zsh | put "$share/zsh/site-functions/_paddock"

name="paddock-$release-linux-$arch"
tar --create --gzip --file "$dist/$name.tar.gz" --directory "$work/root" --transform "s/^usr/$name/" \
	--sort name --owner 0 --group 0 --numeric-owner --mtime "@$SOURCE_DATE_EPOCH" usr

install -t "$usr/bin" build/bin/paddock-desktop
ln -s paddock.1.gz "$share/man/man1/paddock-desktop.1.gz"
build/package/linux/entry.sh "$share" paddock-desktop
fill paddock.metainfo.xml | put "$share/metainfo/io.github.paddock_app.paddock.metainfo.xml"
for size in 16 24 32 48 64 128 256; do
	mkdir -p "$share/icons/hicolor/${size}x$size/apps"
	icon $size "$share/icons/hicolor/${size}x$size/apps/paddock.png"
done

fill paddock.spec >"$work/paddock.spec"
rpmbuild -bb --quiet --define "_topdir $work/rpm" --define "_dbpath $work/rpm/db" --define "tree $work/root" "$work/paddock.spec"
mv "$work"/rpm/RPMS/*/*.rpm "$dist/$name.rpm"

cd "$work"
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
mv "$share/doc/paddock/LICENSE" "$share/doc/paddock/copyright"
fill control | put debian/control
printf 'paddock (%s) unstable; urgency=medium\n' "$version" >debian/changelog
mkdir root/DEBIAN
dpkg-shlibdeps --warnings=0 root/usr/bin/paddock-desktop
dpkg-gencontrol -Proot 2>gencontrol.log || { cat gencontrol.log >&2 && exit 1; } # It warns of the bare changelog.
(cd root && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group -Zxz --build root "$dist/$name.deb"
