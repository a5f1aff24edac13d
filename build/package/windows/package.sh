#!/bin/sh
# Builds both programs for Windows, and makes the installer and the zip.
# UNCOMPRESSED=1 saves minutes, for a test.
. build/package/common.sh
here="$PWD/build/package/windows"
name="paddock-$release-windows-amd64"
files="$work/$name"
numbers=$(echo "$release" | grep -Eo '^[0-9]+\.[0-9]+\.[0-9]+').0
export GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc

for size in 16 20 24 32 40 48 64 256; do icon $size "$work/$size.png"; done
icotool --create --output "$work/paddock.ico" "$work"/??.png --raw "$work/256.png"
icon 96 "$work/panel.png"
convert -size 164x314 'xc:#e6f4ec' "$work/panel.png" -gravity north -geometry +0+28 -composite -type TrueColor "BMP3:$work/panel.bmp"

# program NAME DESCRIPTION TAGS SUBSYSTEM
program() {
	sed "s/@NAME@/$1/; s/@DESCRIPTION@/$2/; s/@VERSION@/$release/; s/@NUMBERS@/$(echo "$numbers" | tr . ,)/" "$here/paddock.rc" >"$work/$1.rc"
	x86_64-w64-mingw32-windres -I "$here" -I "$work" "$work/$1.rc" "$work/$1.o"
	go build -tags "$3" -ldflags "$LINK -H $4 -linkmode external -extldflags $work/$1.o" -o "$files/$1.exe" .
	"$here/sign.sh" "$files/$1.exe"
}
program paddock "Paddock command" guests windows
program paddock-desktop Paddock desktop,production,nosdks windowsgui
cp LICENSE "$files/LICENSE.txt"
cp "$notices" build/bin/paddock-linux-amd64 build/bin/paddock-linux-arm64 "$files" # For WSL and SSH.

(cd "$work" && 7z a -tzip ${UNCOMPRESSED:+-mx=0} -bso0 -bsp0 portable.zip "$name") # It packs tighter than zip -9.
mv "$work/portable.zip" "$dist/$name.zip"

wails=$(go list -m -f '{{.Dir}}' github.com/wailsapp/wails/v2)
makensis -V2 -WX -INPUTCHARSET UTF8 "-DVERSION=$release" "-DNUMBERS=$numbers" "-DFILES=$files" "-DSIGN=$here/sign.sh" \
	"-DICON=$work/paddock.ico" "-DPANEL=$work/panel.bmp" ${UNCOMPRESSED:+-DUNCOMPRESSED} \
	"-DWEBVIEW2=$wails/internal/webview2runtime/MicrosoftEdgeWebview2Setup.exe" "-DOUTPUT=$dist/$name-setup.exe" "$here/installer.nsi"
