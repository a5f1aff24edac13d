package spool

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readAll(t *testing.T, s *Spool, from int64) []byte {
	var all []byte
	for {
		lines, err := s.Read(t.Context(), from+int64(len(all)))
		if err != nil {
			assert.ErrorIs(t, err, io.EOF)
			return all
		}
		assert.True(t, bytes.HasSuffix(lines, []byte("\n")), "a read returns whole lines")
		all = append(all, lines...)
	}
}

func TestEveryReaderGetsAllLinesFromItsPlaceOn(t *testing.T) {
	dir := t.TempDir()
	for name, folder := range map[string]string{"on disk": dir, "with no disk": filepath.Join(dir, "missing")} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(17, 1))
			s := New(folder)
			var whole []byte
			var readers sync.WaitGroup
			var read sync.Map
			for i := range 3000 {
				if i%400 == 0 {
					from := s.End()
					readers.Go(func() { read.Store(from, readAll(t, s, from)) })
				}
				size := random.IntN(600)
				if i%1000 == 999 {
					size = 2 * chunk
				}
				line := strings.Repeat(string(rune('a'+i%26)), size) + "\n"
				whole = append(whole, line...)
				s.Append([]byte(line))
			}
			s.Finish()
			readers.Wait()
			for from, got := range read.Range {
				require.True(t, bytes.Equal(whole[from.(int64):], got.([]byte)))
			}
			require.True(t, bytes.Equal(whole, readAll(t, s, 0)))
			require.Equal(t, folder == dir, len(s.tail) < chunk)
			s.Close()
			left, err := os.ReadDir(dir)
			require.NoError(t, err)
			require.Empty(t, left)
		})
	}
}

func TestAReadEndsWithItsContextAndRefusesAWrongPlace(t *testing.T) {
	s := New(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Read(ctx, 0)
	require.ErrorIs(t, err, context.Canceled)
	_, err = s.Read(t.Context(), 1)
	require.ErrorContains(t, err, "no place 1")
}
