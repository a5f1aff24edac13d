package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Older versions of Gemini CLI name a project only by the SHA-256 of its folder.

func hashOf(folder string) string {
	sum := sha256.Sum256([]byte(folder))
	return hex.EncodeToString(sum[:])
}

// foldersByHash has the folders that Paddock or Gemini CLI knows, and those above them.
func foldersByHash(place transcript.Place) map[string]string {
	folders := map[string]string{}
	add := func(path string) {
		for folder := range agentcli.Ancestors(path) {
			folders[hashOf(folder)] = folder
		}
	}
	for _, path := range place.Projects {
		add(path)
	}
	registry := agentcli.ReadText(filepath.Join(configDirAt(place), "projects.json"), 16<<20)
	for path := range agentcli.As[struct{ Projects map[string]string }]([]byte(registry)).Projects {
		add(path)
	}
	return folders
}

const longestPath = 1000

// absolutePath matches from the start of a path to the end of its line or JSON string.
var absolutePath = lazyregexp.New(`(?:\b[A-Za-z]:\\|\B/)[^"\n]+`)

// folderWithHash looks among the paths that the chat mentions, and returns "" if none fits.
func (c *chat) folderWithHash(hash string) string {
	if len(hash) != 2*sha256.Size {
		return ""
	}
	for _, m := range c.messages {
		text := textOf(m.Content)
		for _, call := range m.Calls {
			text += "\n" + transcript.CallText(call.Args, "")
		}
		for _, path := range absolutePath().FindAllString(text, 20) {
			path = path[:min(len(path), longestPath)]
			for end, r := range path + "/" {
				if strings.ContainsRune("/\\ .,`'", r) && hashOf(path[:end]) == hash {
					return path[:end]
				}
			}
		}
	}
	return ""
}
