package desktop

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/tools/openapi"
)

func TestALateImportDoesNotReplaceTheOpenDocument(t *testing.T) {
	var open documents
	closed := open.add(&openapi.Document{Title: "closed"})
	edited := open.add(&openapi.Document{Title: "edited"})
	open.add(&openapi.Document{Title: "given up on"})

	document, err := open.use(edited)
	require.NoError(t, err)
	require.Equal(t, "edited", document.Title)

	_, err = open.use(closed)
	require.ErrorContains(t, err, "no longer open")
}
