package instance

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALaterLaunchReachesTheFirst(t *testing.T) {
	dir, launches := t.TempDir(), make(chan string, 1)
	release, err := Claim(dir, "", func(token string) { launches <- token })
	require.NoError(t, err)

	_, err = Claim(dir, "focus-1", nil)
	require.ErrorIs(t, err, ErrRunning)
	if token := <-launches; runtime.GOOS != "windows" {
		require.Equal(t, "focus-1", token)
	}

	other, err := Claim(t.TempDir(), "", nil)
	require.NoError(t, err, "another data folder has a window of its own")
	other()

	release()
	release, err = Claim(dir, "", nil)
	require.NoError(t, err)
	release()
}

func TestOfLaunchesAtOnceOneWins(t *testing.T) {
	dir, winners := t.TempDir(), make(chan func(), 20)
	var launches sync.WaitGroup
	for range cap(winners) {
		launches.Go(func() {
			if release, err := Claim(dir, "", func(string) {}); err == nil {
				winners <- release
			}
		})
	}
	launches.Wait()
	require.Len(t, winners, 1)
	(<-winners)()
}
