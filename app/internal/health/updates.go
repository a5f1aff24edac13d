package health

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/prices"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// Hints come only from the cache, which a background process fills at most daily.
// So nothing ever waits for the network, and nothing is ever installed.

// releaseURL is set at build time. It answers with {"tag_name": "v1.2.3"}.
var releaseURL string

// LookUpCommand is the hidden command that calls LookUpLatest.
const LookUpCommand = "look-up-latest"

// priceTable is the name under which LookUpLatest updates the prices. No npm package can have it.
const priceTable = "price table"

const day = 24 * time.Hour

func offline() bool { return !slices.Contains([]string{"", "0"}, os.Getenv("PADDOCK_OFFLINE")) }

// latest returns the newest version of an npm package or of Paddock, as far as
// that is known, and has it looked up if a day has passed.
func latest(name string) (version string) {
	if offline() {
		return ""
	}
	lookUpDaily(name)
	cache.For(os.Environ(), "latest", name).Get(7*day, &version)
	return version
}

// launching keeps runtimes that are examined side by side from starting the same look-up.
var launching sync.Mutex

// lookUpDaily starts LookUpLatest in a process of its own, if a day has passed.
func lookUpDaily(name string) {
	launching.Lock()
	defer launching.Unlock()
	tried := cache.For(os.Environ(), "update tried", name)
	if offline() || tried.Get(day, new(true)) {
		return
	}
	tried.Put(true)
	// If the try can't be noted, it would happen every time.
	if tried.Get(day, new(true)) {
		self, _ := os.Executable()
		_ = proc.Launch(self, LookUpCommand, name)
	}
}

var releaseNumber = lazyregexp.New(`^\d+\.\d+\.\d+$`)

// LookUpLatest asks the user's own npm, which knows their registry, proxy and
// login, or for Paddock its release address. For the price table it downloads that.
func LookUpLatest(ctx context.Context, name string) {
	if name == priceTable {
		if dir, err := datadir.Create(os.Environ()); err == nil {
			_, _ = prices.Update(ctx, dir, prices.URL()) // The old table stays, and tomorrow has another try.
		}
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	env := os.Environ()
	var version string
	if name == SelfID {
		version = latestRelease(ctx)
	} else if npm, err := locate.Choose(ctx, locate.Query{Names: []string{"npm"}}, env); err == nil {
		args := []string{"view", "--fetch-retries=0", "--no-update-notifier", "--", name, "version"}
		out, _ := proc.Capture(ctx, npm.Spec(proc.Home(env), env, args...))
		version = out.Stdout
	}
	if releaseNumber().MatchString(version) {
		cache.For(env, "latest", name).Put(version)
	}
}

func latestRelease(ctx context.Context) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, releaseURL, nil)
	if err != nil {
		return ""
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	var release struct {
		Tag string `json:"tag_name"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&release)
	return strings.TrimPrefix(release.Tag, "v")
}

// NewerPaddock returns a release that is newer than this version, or "".
func NewerPaddock(version string) string {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "-")
	if releaseURL == "" || !releaseNumber().MatchString(version) {
		return ""
	}
	if newest := latest(SelfID); locate.Newer(newest, version) {
		return newest
	}
	return ""
}

func addUpdateHint(report *doctor.Report) {
	lookUpDaily(priceTable)
	if report.Version == "" || report.Inspection == nil || report.Inspection.Package == "" {
		return
	}
	name, installs := report.Inspection.Package, report.Inspection.Installs
	newest := latest(name)
	selected := slices.IndexFunc(installs, func(i doctor.Install) bool { return i.Selected })
	if locate.Newer(newest, report.Version) && selected >= 0 {
		report.Checks = append(report.Checks, doctor.Check{
			Name: "Update", Status: doctor.Info, Reason: doctor.UpdateAvailable,
			Detail: newest + " is out.", Fix: updateCommand(installs[selected], name),
		})
	}
}

func updateCommand(install doctor.Install, name string) string {
	switch install.Manager {
	case "npm", "nvm", "fnm", "asdf":
		return "npm install -g " + name + "@latest"
	case "pnpm", "bun":
		return install.Manager + " add -g " + name + "@latest"
	case "volta":
		return "volta install " + name + "@latest"
	default:
		return "Update " + filepath.Base(install.Path) + " in the way that you installed it."
	}
}
