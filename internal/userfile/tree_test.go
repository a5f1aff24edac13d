package userfile

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDecodingInPiecesAgreesWithDecodingAtOnce(t *testing.T) {
	const clean = ` {"a" : {"b":{"c":{"d":[{}, 1.50]}, "": null}, "e": [], "f": {}},` + "\n" + `"g": "{", "h": {"h": 1, "h": 2}}`
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		const signs = `{}[]:,"1 `
		at, sign := random.IntN(len(clean)), random.IntN(len(signs))
		text := clean[:at] + signs[sign:sign+random.IntN(2)] + clean[at+random.IntN(2):]
		got, err := decodeTree(text)
		require.Equal(t, json.Valid([]byte(text)), err == nil, text)
		if err == nil {
			var want any
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&want))
			require.Equal(t, want, got, text)
		}
	}
}
