package openapi

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/runtimes/tools/internal/wire"
)

func TestALargeBodyIsSentAsItCameAndKeepsItsGuards(t *testing.T) {
	e := &endpoint{parameters: []parameter{{name: "id", argument: "id"}}, body: &body{mediaType: jsonType, spread: true}}
	numbers := `"n":[` + strings.Repeat("12345678901234567890,", wire.MaxValues) + `1]`
	args, err := e.argumentsOf(json.RawMessage(`{` + numbers + `, "id": 7, "_m\u0065thod": "DELETE"}`))
	require.NoError(t, err)
	require.Equal(t, object{"id": json.Number("7")}, args.parameters)
	data, mediaType := e.body.encode(args.body)
	require.True(t, string(data) == `{`+numbers+`,"_m\u0065thod":"DELETE"}`)
	require.True(t, overridesMethod(args.body, data, mediaType))

	e.body.mediaType = formType
	long := strings.Repeat("ż ", wire.Large)
	args, err = e.argumentsOf(wire.JSON(object{"a": long, "b": 1}))
	require.NoError(t, err)
	data, _ = e.body.encode(args.body)
	require.True(t, string(data) == "a="+escape(long)+"&b=1")

	// A form would repeat the long name for each item.
	_, err = e.argumentsOf(wire.JSON(object{long: make([]int, 1000)}))
	require.ErrorContains(t, err, "no more than 100000 values")
}
