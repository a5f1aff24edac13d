//go:build linux

package packages

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/internal/built"
	"github.com/paddock-app/paddock/test/internal/machine"
)

// A screen is a display that is used by reading its pixels, since a released
// program has no hook for a driver.
type screen struct {
	t *testing.T
	m *machine.Machine
	// display is the variable that names it.
	display string
}

func newScreen(t *testing.T, m *machine.Machine) screen {
	server := m.Background(t, "Xvfb", "-displayfd", "1", "-screen", "0", "1180x780x24", "-nolisten", "tcp", "-noreset")
	number, err := bufio.NewReader(server.Stdout).ReadString('\n')
	require.NoError(t, err)
	s := screen{t, m, "DISPLAY=:" + strings.TrimSpace(number)}
	m.Env = append(m.Env, s.display, "OMP_THREAD_LIMIT=1")
	return s
}

// sees waits for a phrase, and returns where its last word is.
func (s screen) sees(phrase string) (x, y int) {
	s.t.Helper()
	const zoom = 2
	picture, text := filepath.Join(s.m.Home, "screen.pgm"), ""
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(time.Second) {
		output(s.t, s.m.Command("import", "-window", "root", picture))
		output(s.t, s.m.Command("mogrify", "-colorspace", "gray", "-resize", fmt.Sprint(zoom*100, "%"), "-threshold", "70%", picture))
		text = ""
		for row := range strings.Lines(output(s.t, s.m.Command("tesseract", picture, "-", "--psm", "11", "tsv"))) {
			cells := strings.Fields(row)
			if len(cells) != 12 {
				continue
			}
			if text += " " + cells[11]; strings.Contains(text, phrase) {
				left, _ := strconv.Atoi(cells[6])
				top, _ := strconv.Atoi(cells[7])
				return left/zoom + 4, top/zoom + 4
			}
		}
	}
	s.screenshot("failed-" + s.t.Name())
	s.t.Fatalf("still waiting for %q; the screen says:%s", phrase, text)
	return 0, 0
}

func (s screen) click(phrase string) {
	s.t.Helper()
	s.clickAt(s.sees(phrase))
}

func (s screen) clickAt(x, y int) {
	output(s.t, s.m.Command("xdotool", "mousemove", fmt.Sprint(x), fmt.Sprint(y), "click", "1"))
}

func (s screen) screenshot(name string) {
	require.NoError(s.t, os.MkdirAll(built.Path("screenshots"), 0o755))
	output(s.t, s.m.Command("import", "-window", "root", built.Path("screenshots", name+".png")))
}
