package desktop

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

type faulty struct{}

func (faulty) Double(_ context.Context, n int) (int, error)   { return 2 * n, nil }
func (faulty) Fail(context.Context, None) (int, error)        { return 0, errors.New("no luck") }
func (faulty) Panic(context.Context, None) (int, error)       { panic("oops") }
func (faulty) Unencodable(context.Context, None) (any, error) { return math.NaN(), nil }

func TestEveryCallEndsInAResultOrAnError(t *testing.T) {
	result, err := call(t.Context(), faulty{}, "double", "21")
	require.NoError(t, err)
	require.Equal(t, "42", result)
	for name, want := range map[string]string{
		"double": "wrong parameters", "fail": "no luck", "panic": "oops", "unencodable": "NaN", "absent": "no call", "": "a bug",
	} {
		_, err := call(t.Context(), faulty{}, name, "{}")
		require.ErrorContains(t, err, want)
	}
}

func TestUpdatesAreBatchedInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batches := make(chan []int, 10)
		b := &batcher[int]{send: func(items []int) { batches <- items }}
		for i := range 5 {
			b.add(i)
			time.Sleep(frame * 2 / 5)
		}
		require.Equal(t, []int{0, 1, 2}, <-batches)
		require.Equal(t, []int{3, 4}, <-batches)
	})
}

type browser struct {
	system
	opened []string
}

func (b *browser) openLink(url string) { b.opened = append(b.opened, url) }

func TestOnlyWebAndMailLinksOpen(t *testing.T) {
	b := &browser{}
	for _, link := range []string{"file:///bin/sh", "javascript:alert(1)", "/etc/hosts", "--help", "HTTPS://example.com/Go_(game)?a=1&b"} {
		_, _ = (&API{system: b}).OpenLink(t.Context(), link)
	}
	require.Equal(t, []string{"https://example.com/Go_%28game%29?a=1&b"}, b.opened)
}

func TestDroppedFilesAreReadUpToTheLimit(t *testing.T) {
	dir := t.TempDir()
	small, large := filepath.Join(dir, "small"), filepath.Join(dir, "large")
	require.NoError(t, errors.Join(os.WriteFile(small, []byte("x"), 0o600), os.WriteFile(large, nil, 0o600), os.Truncate(large, 21<<20)))
	require.Equal(t, []DroppedFile{{"small", 1, []byte("x")}, {"large", 21 << 20, nil}}, readDropped([]string{small, "https://example.com", large}))
}
