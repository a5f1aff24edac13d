package kimi

import (
	"testing"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/replay"
)

// The recordings are of Kimi Code 2.1.0 on the scripted model, trimmed.

func TestMain(m *testing.M) { replay.Main(m) }

func TestTheBasics(t *testing.T) {
	config := runtimes.Config{"env": map[string]any{modelVariable: "m1"}}
	replay.Basics{Runtime: New(), Config: config, Model: "m1", Estimates: true}.Check(t)
}
