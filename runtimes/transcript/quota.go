package transcript

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"os"
	"slices"
	"time"
)

// A QuotaReader is a Reader whose logs say how much of a subscription's limits is used.
type QuotaReader interface {
	Reader
	// QuotaIn returns the windows that a line tells of. Most lines have none.
	QuotaIn(line []byte) []QuotaWindow
}

// A QuotaWindow is one limit, as an agent saw it at one time.
type QuotaWindow struct {
	Minutes     int
	UsedPercent float64
	// ResetsAt is zero where it is unknown.
	ResetsAt time.Time
	SeenAt   time.Time
}

const (
	// An agent notes its quota after each request, so the end of the newest few logs has it.
	quotaLogs    = 20
	quotaTailLen = 1 << 20
)

// LatestQuota returns the latest that a place's logs say of each window, the shortest first.
// It needs no import. What can't be read stays unknown.
func LatestQuota(reader QuotaReader, place Place) []QuotaWindow {
	logs, _ := Files(reader.Patterns(place)...)
	slices.SortFunc(logs, func(a, b Source) int { return cmp.Compare(b.Stamp.Modified, a.Stamp.Modified) })
	var latest []QuotaWindow
	for _, log := range logs[:min(len(logs), quotaLogs)] {
		if len(latest) > 0 && time.Unix(0, log.Stamp.Modified).Before(latest[0].SeenAt) {
			break // This log and the rest were last written before that.
		}
		if found := lastQuotaIn(reader, log); len(found) > 0 {
			latest = Newest(append(latest, found...))
		}
	}
	return latest
}

func lastQuotaIn(reader QuotaReader, log Source) []QuotaWindow {
	file, err := os.Open(log.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, log.Stamp.Size-quotaTailLen), quotaTailLen))
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		if windows := reader.QuotaIn(line); len(windows) > 0 {
			return windows
		}
	}
	return nil
}

// Newest keeps, of the windows of each length, the one that was seen last. The shortest comes first.
func Newest(windows []QuotaWindow) []QuotaWindow {
	byLength := map[int]QuotaWindow{}
	for _, window := range windows {
		if !window.SeenAt.Before(byLength[window.Minutes].SeenAt) {
			byLength[window.Minutes] = window
		}
	}
	return slices.SortedFunc(maps.Values(byLength), func(a, b QuotaWindow) int { return a.Minutes - b.Minutes })
}
