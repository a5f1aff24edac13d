package apis

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/tools"
	"github.com/paddock-app/paddock/runtimes/tools/openapi"
	"github.com/paddock-app/paddock/test/internal/machine"
)

func TestPrismAcceptsEveryRequest(t *testing.T) {
	prism := need(t, filepath.Join(machine.Checkout(), "test", "apis", "node_modules", ".bin", "prism"))
	t.Setenv(keyName, key)
	for name, calls := range map[string]map[string]string{
		"stable.yaml": {
			"horses_list": `{"colour": ["a b", "c"], "ids": [1, 2], "filter": {"age": "3"}}`, "addHorse": `{"name": "a", "coat": null, "shoe": 3, "foals": []}`,
			"replaceHorse": `{"name": "../a?b", "body": {"name": "c"}}`, "delete_horses_name": `{"name": "a b"}`, "orderFeed": `{"kind": "a&b", "bales": 2}`,
			"setRations": `{"body": [1.5]}`, "filePapers": `{"file": "text", "title": "t"}`, "setNote": `{"body": "é"}`,
		},
		"swagger.yaml": {"list": `{"ids": [1, 2], "coats": ["a", "b"], "tags": ["c", "d"]}`, "add": `{"name": "a"}`, "order": `{"kind": "hay"}`, "upload": `{"file": "text"}`},
	} {
		document, err := openapi.Load(t.Context(), fixture(name))
		require.NoError(t, err)
		auth := document.Security[0].Auth
		auth.Env = keyName
		config := openapi.Config{BaseURL: listening(t, prism, "mock", "--errors", "--multiprocess=false", fixture(name)), Auth: &auth}
		call := func(tool string) tools.Response {
			selection, err := document.Select(config, nil)
			require.NoError(t, err)
			require.Len(t, selection.Tools, len(calls))
			catalog, err := tools.New(tools.Options{}, selection.Tools...)
			require.NoError(t, err)
			return catalog.Call(t.Context(), "", tool, []byte(calls[tool]))
		}
		if calls["addHorse"] != "" {
			require.Equal(t, http.StatusUnprocessableEntity, call("addHorse").Status, "Prism must notice the missing header")
		}
		config.Headers = map[string]string{"X-Yard": "north"}
		for tool := range calls {
			response := call(tool)
			require.True(t, response.OK, "%s: %s", tool, response)
		}
	}
}
