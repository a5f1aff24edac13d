package transcript

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// ImageMark stands for an image in a message's text.
const ImageMark = "[image]"

// maxImageBytes bounds the images that are kept of one prompt, and so the memory of an import.
const maxImageBytes = 20 << 20

// imageTypes are those that a page can show without running anything.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// SayWithImages adds a prompt, also one that has nothing but images.
func (b *Batch) SayWithImages(text string, encoded []string) {
	if len(encoded) > 0 && strings.TrimSpace(text) == "" {
		text = ImageMark
	}
	b.Say(Prompt, text)
	b.Attach(encoded...)
}

// Attach gives images to the prompt that has just been added, as its Input. Each is base64
// or a data: URL. It leaves out whatever is not an image by its content.
func (b *Batch) Attach(encoded ...string) {
	if len(encoded) == 0 || len(b.Messages) == 0 {
		return
	}
	prompt := &b.Messages[len(b.Messages)-1]
	if prompt.Kind != Prompt || prompt.Key != b.key || prompt.Input != nil {
		return
	}
	type image struct { // As runtimes.Image.
		MediaType string `json:"mediaType"`
		Data      []byte `json:"data"`
	}
	var images []image
	room := maxImageBytes
	for _, text := range encoded {
		if strings.HasPrefix(text, "data:") {
			_, text, _ = strings.Cut(text, ";base64,")
		}
		if base64.StdEncoding.DecodedLen(len(text)) > room {
			continue
		}
		data, err := base64.StdEncoding.DecodeString(text)
		if mediaType := http.DetectContentType(data); err == nil && slices.Contains(imageTypes, mediaType) {
			images = append(images, image{MediaType: mediaType, Data: data})
			room -= len(data)
		}
	}
	if len(images) > 0 {
		prompt.Input, _ = json.Marshal(images)
		b.size += len(prompt.Input)
	}
}
