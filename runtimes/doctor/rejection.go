package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
)

// A LoginRecord remembers that a provider rejected one login of an agent, which probes
// can't see. Reports repeat that until the login changes or a turn succeeds with it. The
// zero value remembers nothing.
type LoginRecord struct{ entry cache.Entry }

type rejection struct {
	At           time.Time
	Message, Fix string
}

// rejectionAge is as long as the cache keeps anything.
const rejectionAge = 7 * 24 * time.Hour

var (
	// loginVariable is one that says who signs in, or where.
	loginVariable = lazyregexp.New(`(API_KEY|AUTH_TOKEN|BASE_URL|API_BASE)$`)
	// ownLoginVariable is the same, among those that carry the agent's name.
	ownLoginVariable = lazyregexp.New(`_(HOME|CONFIG_DIR|TOKEN|USE_\w+)$`)
	// loginFile is one in which a login, or the choice of it, may change.
	loginFile = lazyregexp.New(`(?i)auth|cred|\.env$|^settings\.json$|^config\.|\.conf\.yml$`)
)

// RecordOf returns the record of the login that a setup has. It goes only by what concerns
// the login, so that a run in a project's terminal counts in the window too.
func RecordOf(runtime runtimes.Runtime, setup runtimes.Setup) LoginRecord {
	id := runtime.Describe().ID
	var keys []string
	if guided, ok := runtime.(Guided); ok {
		keys = guided.Guide().Keys
	}
	variables := slices.DeleteFunc(cache.Stable(setup.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		isOwn := strings.HasPrefix(name, strings.ToUpper(id)+"_") && ownLoginVariable().MatchString(name)
		return !isOwn && !loginVariable().MatchString(name) && !slices.Contains(keys, name)
	})
	config := configinfo.Merge(setup.Config, nil)
	for _, key := range []string{configinfo.ModelKey, configinfo.ProgramKey, configinfo.EnvKey} {
		delete(config, key)
	}
	return LoginRecord{cache.For(setup.Environ, "rejection", id, config, variables, setup.Secrets)}
}

// Note takes the outcome of a turn. One that fails before any answer says nothing about the login.
func (l LoginRecord) Note(result runtimes.Result) {
	switch {
	case result.Error != nil && result.Error.Code == runtimes.CodeAuth:
		l.entry.Put(rejection{At: time.Now(), Message: result.Error.Message, Fix: result.Error.Fix})
	case result.Success || result.Usage.OutputTokens > 0:
		l.Forget()
	}
}

// Forget is for a login that has been renewed.
func (l LoginRecord) Forget() {
	if !l.read().At.IsZero() {
		l.entry.Put(rejection{})
	}
}

func (l LoginRecord) read() (r rejection) {
	l.entry.Get(rejectionAge, &r)
	return r
}

// repeatRejection fails a report whose login is still the one that was rejected.
func (r *Report) repeatRejection(earlier rejection, setup runtimes.Setup) {
	auth := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Name == "Authentication" })
	// A report without sources has asked the provider itself.
	if earlier.At.IsZero() || auth < 0 || r.Checks[auth].Status == Fail || r.Inspection == nil || len(r.Sources) == 0 {
		return
	}
	for _, path := range r.loginFiles(setup) {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(earlier.At) {
			return
		}
	}
	r.Checks[auth] = Check{
		Name: "Authentication", Status: Fail, Reason: AuthRejected,
		Detail: "Rejected in its last turn: " + earlier.Message,
		Fix:    strings.TrimSpace(earlier.Fix + " To try the same login again, run a deep check (--deep)."),
	}
	r.judge()
}

// loginFiles returns the files in which the login may change. A key in a variable has none.
func (r *Report) loginFiles(setup runtimes.Setup) []string {
	logins := r.Inspection.Auth.Items
	if len(logins) > 0 && logins[0].Source != "" && proc.Getenv(setup.Environ, logins[0].Source) != "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Sources), func(path string) bool {
		return !loginFile().MatchString(filepath.Base(path))
	})
}
