package transcript

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/redact"
)

func TestASecretIsHiddenInEveryFieldOfACall(t *testing.T) {
	const secret = "q8Zr4Lm2Xv9Tb6Kd1Wn7" // Only its name shows what it is.
	for _, input := range []string{
		`{"host": "db", "password": %q}`,
		`{"host": "db", "env": {"API_KEY": %q}}`,
		`{"host": "db", "env": [{"name": "API_KEY", "value": %q}]}`,
		`{"host": "db", "args": ["--token", %q]}`,
	} {
		var b Batch
		b.Call("1", "Run API_KEY="+secret, fmt.Appendf(nil, input, secret), Preview{Summary: "db " + secret})
		b.Redact(redact.New())
		m := b.Messages[0]
		require.NotContains(t, string(m.Input), secret)
		require.NotContains(t, m.Text, secret)
		require.NotContains(t, m.Tool, secret)
		require.Equal(t, "db "+redact.Mark, m.Preview.Summary)
		require.Contains(t, m.Text, "db\n")
	}
}
