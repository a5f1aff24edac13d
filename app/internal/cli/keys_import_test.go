package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/saved"
)

func TestAnImportSaysWhenItWouldReplaceAKey(t *testing.T) {
	known := []saved.KeyInfo{{Name: "STORED", StoredAt: time.Unix(1, 0)}, {Name: "ONLY_LINKED"}}
	require.Equal(t, "Replace the stored STORED?", importQuestion("STORED", known))
	require.Equal(t, "Store ONLY_LINKED?", importQuestion("ONLY_LINKED", known))
	require.Equal(t, "Store NEW?", importQuestion("NEW", known))
}
