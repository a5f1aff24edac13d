package opencode_test

import (
	"testing"

	"github.com/paddock-app/paddock/runtimes/internal/replay"
	"github.com/paddock-app/paddock/runtimes/kilo"
)

// Kilo is replayed here, where the stand-in for the HTTP API is.
func TestTheBasicsOfKilo(t *testing.T) {
	replay.Basics{Runtime: kilo.New(), Folder: "kilo", Model: "scripted/m1"}.Check(t)
}
