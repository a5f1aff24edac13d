package qwen

import (
	"testing"

	"github.com/paddock-app/paddock/runtimes/internal/replay"
)

// The recordings are of Qwen Code 0.24.4 on the scripted model, trimmed.

func TestMain(m *testing.M) { replay.Main(m) }

func TestTheBasics(t *testing.T) {
	replay.Basics{Runtime: New(), Model: "m1", Estimates: true}.Check(t)
}
