//go:build linux

package window

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func (w *window) picture(name string, width int) (path string, data []byte) {
	var file bytes.Buffer
	require.NoError(w, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 40))))
	w.Files(w, map[string]string{name: file.String()})
	return filepath.Join(w.Home, name), file.Bytes()
}

func TestImagesArePickedPastedAndDropped(t *testing.T) {
	w := trusting(t)
	picked, _ := w.picture("picked.png", 40)
	w.write("file", filepath.Join(w.Dir, "total.sh")).sees("is not a PNG")
	w.write("file", picked).shows(`[alt="Image 1"]`)

	pasted, _ := w.picture("pasted.png", 50)
	w.background("xclip", "-quiet", "-selection", "clipboard", "-target", "image/png", pasted)
	w.click("Message")
	require.NoError(t, w.Command("xdotool", "mousemove", "700", "300", "sleep", "0.5", "key", "ctrl+v").Run())
	w.shows(`[alt="Image 2"]`)

	_, dropped := w.picture("dropped.png", 60)
	w.script(`const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(arguments[0]), (c) => c.charCodeAt(0))], "dropped.png"));
		document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));`, base64.StdEncoding.EncodeToString(dropped))
	w.shows(`[alt="Image 3"]`).screenshot("images")

	w.say("What are these?").sees("Hello from the mock.").idle()
	require.Equal(t, 3, strings.Count(w.LastRequest(t), `"image/png"`))
	w.script("location.reload()").holds(`[...document.querySelectorAll("[role=log] img")].map((i) => i.naturalWidth).join() === "40,50,60"`)
}
