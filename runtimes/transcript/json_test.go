package transcript

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzContent holds that text is read as encoding/json reads it.
func FuzzContent(f *testing.F) {
	for _, seed := range []string{``, `a\n\t\"\\n\/\b\f\r é`, `a\n\u001b[0m\n\ud83d\ude00\\`, `\ud83d alone`, "a\\n\xff\xe4\xb8", `\`, `\x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var want string
		if json.Unmarshal([]byte(`"`+body+`"`), &want) != nil {
			return
		}
		got, err := Decode[struct{ C Content[struct{}] }]([]byte(`{"C":"` + body + `"}`))
		require.NoError(t, err)
		require.Equal(t, want, got.C.Text)
	})
}
