package saved

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestImportFindsWhatWasTypedOrSaysWhyNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".env")
	require.NoError(t, os.WriteFile(path, []byte(`A_KEY_PASSWORD=old
export A_KEY_PASSWORD=pa$SW0RD-abc
B_TOKEN="back\slash-123" # a note
C_SECRET='$STARTS_LIKE_A_NAME'
D_PASSWORD='(paren)%{x}'
E_PASSWORD=short
DATABASE_URL=postgres://app:s3cret@db/x
SORT_KEY=created_at
PORT=8080
F_TOKEN=${OTHER}
G_TOKEN=
H_PASSWORD=" spaced "
app.secret=abcdefgh123
`), 0o600))
	keys, skipped, err := findKeys(path)
	require.NoError(t, err)
	require.Equal(t, map[string]string{
		"A_KEY_PASSWORD": "pa$SW0RD-abc", "B_TOKEN": `back\slash-123`, "C_SECRET": "$STARTS_LIKE_A_NAME",
		"D_PASSWORD": "(paren)%{x}", "E_PASSWORD": "short", "DATABASE_URL": "postgres://app:s3cret@db/x",
	}, keys)
	require.Equal(t, []string{
		"F_TOKEN (line 10) refers to a variable or a command: if that text is the key itself, put it in single quotes",
		"G_TOKEN (line 11) is empty",
		"H_PASSWORD (line 12) starts or ends with a space, which a stored key loses",
		"app.secret (line 13) has a name that a key can't have: use letters, digits and _",
	}, skipped)
	require.ErrorContains(t, Keys{}.Import(t.Context(), path, []string{"B_TOKEN", "F_TOKEN"}), "nothing was stored")
}
