package sources

import (
	"path/filepath"
	"testing"

	_ "github.com/mattn/go-sqlite3" //nolint:depguard // A program brings the driver, as this test does.

	"github.com/paddock-app/paddock/runtimes/transcript/transcripttest"
)

func TestEverySourceConforms(t *testing.T) {
	for _, agent := range All() {
		t.Run(agent.ID, func(t *testing.T) {
			transcripttest.Run(t, agent.Reader, filepath.Join("testdata", agent.ID))
		})
	}
}
