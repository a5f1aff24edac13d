package termtext

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALimitsPeriodHasItsUsualNameEvenAMinuteShort(t *testing.T) {
	for minutes, want := range map[int]string{30: "30m", 299: "5h", 300: "5h", 1440: "day", 10079: "week", 43200: "30d"} {
		require.Equal(t, want, QuotaWindow(minutes))
	}
}
