package desktop

import (
	"encoding/json"
	"os"

	"github.com/paddock-app/paddock/internal/datadir"
)

const minWidth, minHeight, maxSide = 720, 480, 1 << 14

// A placement is the window's size and place when it is not maximised. It has a
// file of its own, since it is needed before the store is open.
type placement struct {
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	X         int  `json:"x"`
	Y         int  `json:"y"`
	Maximised bool `json:"maximised"`
	// Placed is set where X and Y are known.
	Placed bool `json:"placed"`
}

func placementFile() string { return datadir.Join(os.Environ(), "window.json") }

func recallPlacement() (p placement) {
	doc, _ := os.ReadFile(placementFile())
	err := json.Unmarshal(doc, &p)
	if err != nil || p.Width < minWidth || p.Height < minHeight || max(p.Width, p.Height) > maxSide {
		return placement{Width: 1180, Height: 780}
	}
	return p
}

func (p placement) remember() error {
	doc, _ := json.Marshal(p)
	return os.WriteFile(placementFile(), doc, 0o600)
}
