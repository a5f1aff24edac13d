package sources

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/sources/kiro"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

func TestASecretInAStructuredResultIsFoundByItsName(t *testing.T) {
	const line = `{"kind": "ToolResults", "data": {"content": [{"kind": "toolResult", "data": {"toolUseId": "1",` +
		`"content": [{"data": {"user": "ann", "access_token": "q8Zr4Lm2Xv9Tb6Kd1Wn7"}}, {"data": "Done."}]}}]}}`
	path := filepath.Join(t.TempDir(), "s.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(line), 0o600))
	source, _ := transcript.File(path)
	for b, err := range kiro.New().Read(t.Context(), source, nil) {
		require.NoError(t, err)
		b.Redact(redact.New())
		require.Equal(t, "user: ann\naccess_token: "+redact.Mark+"\nDone.", b.Messages[0].Text)
	}
}
