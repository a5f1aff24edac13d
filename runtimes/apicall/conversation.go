package apicall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/apicall/internal/provider"
)

// A conversation joins neighbours of one role, as a failed run leaves them, and drops
// blank messages: servers refuse both.
type conversation []provider.Message

func conversationOf(run runtimes.Request) []provider.Message {
	var c conversation
	for _, earlier := range run.History {
		switch {
		case earlier.Role == runtimes.RoleTool && earlier.Tool != nil:
			c.addCall(earlier, run)
		case earlier.Role == runtimes.RoleUser:
			c.add(provider.Message{Text: join(earlier.Text), Images: earlier.Images})
		case earlier.Role == runtimes.RoleAssistant:
			c.add(provider.Message{Assistant: true, Text: join(earlier.Text)})
		case earlier.Role != runtimes.RoleReasoning && !isBlank(earlier.Text):
			// Another agent's tools and instructions are context, and carry no authority.
			c.add(provider.Message{Text: "[" + string(earlier.Role) + "]\n" + earlier.Text})
		}
	}
	c.limitImages(run.Input.Images)
	c.add(provider.Message{Text: join(run.Input.Text), Images: run.Input.Images})
	return c
}

func (c *conversation) add(m provider.Message) {
	if m.Text == "" && len(m.Images) == 0 && m.Call == nil {
		return
	}
	if len(*c) > 0 {
		last := &(*c)[len(*c)-1]
		if last.Call == nil && last.Assistant == m.Assistant {
			last.Text = join(last.Text, m.Text)
			last.Images = slices.Concat(last.Images, m.Images)
			last.Call = m.Call
			return
		}
		if last.Call != nil && !m.Assistant { // Some servers let only the model follow a tool.
			*c = append(*c, provider.Message{Assistant: true, Text: "[The turn ended here.]"})
		}
	}
	*c = append(*c, m)
}

// addCall gives the model its own call back in its API's form. A call of a tool that
// the run lacks goes as text, since the model would try that tool again.
func (c *conversation) addCall(earlier runtimes.Message, run runtimes.Request) {
	tool := earlier.Tool
	output := cmp.Or(join(earlier.Text), "[no output]")
	var args map[string]json.RawMessage
	isOffered := slices.ContainsFunc(run.Tools, func(t runtimes.Tool) bool { return t.Name == tool.Name })
	if !isOffered || len(*c) == 0 || json.Unmarshal(tool.Input, &args) != nil || args == nil {
		label := "tool"
		if tool.Error {
			label = "failed tool"
		}
		c.add(provider.Message{Text: fmt.Sprintf("[%s %s %s]\n%s", label, tool.Name, tool.Input, output)})
		return
	}
	// Recorded ids repeat from turn to turn, and Mistral takes only nine letters and digits.
	id := fmt.Sprintf("call%05d", len(*c))
	c.add(provider.Message{
		Assistant: true,
		Call:      &provider.EarlierCall{ID: id, Name: tool.Name, Args: tool.Input, Output: output, Failed: tool.Error},
	})
}

// Every provider takes this much in one request. More would fail each later turn.
const (
	maxImages     = 20
	maxImageBytes = 14 << 20
)

// limitImages keeps the newest of the earlier images that fit beside the turn's own.
func (c conversation) limitImages(own []runtimes.Image) {
	count, size := len(own), 0
	for _, image := range own {
		size += len(image.Data)
	}
	for i := range slices.Backward(c) {
		var kept []runtimes.Image
		for _, image := range slices.Backward(c[i].Images) {
			count++
			size += len(image.Data)
			if count > maxImages || size > maxImageBytes || len(image.Data) == 0 {
				c[i].Text = join("[An earlier image is left out here.]", c[i].Text)
				continue
			}
			image.MediaType = cmp.Or(image.MediaType, http.DetectContentType(image.Data))
			kept = append(kept, image)
		}
		slices.Reverse(kept)
		c[i].Images = kept
	}
}

// join makes paragraphs of the texts that are not blank.
func join(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if !isBlank(text) {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
