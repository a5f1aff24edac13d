package suggest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheck(t *testing.T) {
	known := []string{"model_id", "extra_args"}
	require.NoError(t, Check("key", "model_id", known))
	require.EqualError(t, Check("key", "ExtraArgs", known), `unknown key "ExtraArgs": did you mean "extra_args"?`)
	require.EqualError(t, Check("key", "model", known), `unknown key "model": did you mean "model_id"?`)
	require.EqualError(t, Check("key", "temperature", known), `unknown key "temperature": use one of model_id, extra_args`)
}
