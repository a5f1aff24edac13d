//go:build linux

package window

import (
	"bytes"
	"image"
	"image/png"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func (w *window) picture(name string, width int) (path string) {
	var file bytes.Buffer
	require.NoError(w, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 40))))
	w.Files(w, map[string]string{name: file.String()})
	return filepath.Join(w.Home, name)
}

// drop drags a file onto the window from another program.
func (w *window) drop(path string) {
	source := filepath.Join(w.Bin, "drag")
	out, err := exec.Command("sh", "-c", `cc testdata/drag.c -o "$0" $(pkg-config --cflags --libs gtk+-3.0)`, source).CombinedOutput()
	require.NoError(w, err, string(out))
	w.firstLine(w.Background(w, source, (&url.URL{Scheme: "file", Path: path}).String()))
	require.NoError(w, w.Command("xdotool", strings.Fields(`mousemove 10 10 mousedown 1 sleep 0.3 mousemove 200 100 sleep 0.3
		mousemove 500 300 sleep 0.5 mousemove 600 300 sleep 0.5 mouseup 1`)...).Run())
}

func TestImagesArePickedPastedAndDropped(t *testing.T) {
	w := trusting(t)
	picked := w.picture("picked.png", 40)
	w.write("file", filepath.Join(w.Dir, "total.sh")).sees("is not a PNG")
	w.write("file", picked).shows(`[alt="Image 1"]`)

	pasted := w.picture("pasted.png", 50)
	w.Background(w, "xclip", "-quiet", "-selection", "clipboard", "-target", "image/png", pasted)
	w.click("Message")
	require.NoError(t, w.Command("xdotool", "mousemove", "700", "300", "sleep", "0.5", "key", "ctrl+v").Run())
	w.shows(`[alt="Image 2"]`)

	w.drop(w.picture("dropped here.png", 60))
	w.shows(`[alt="Image 3"]`).screenshot("images")

	w.say("What are these?").sees("Hello from the mock.").idle()
	require.Equal(t, 3, strings.Count(w.LastRequest(t), `"image/png"`))
	w.reload().holds(`[...document.querySelectorAll("[role=log] img")].map((i) => i.naturalWidth).join() === "40,50,60"`)
}
