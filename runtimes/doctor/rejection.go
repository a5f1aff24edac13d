package doctor

import (
	"slices"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/proc"
	"github.com/paddock-app/paddock/runtimes"
)

const rejectionAge = 7 * 24 * time.Hour

// trackRejection remembers that a deep check found the login rejected, and repeats
// that in later reports, whose probes can only see that a login is there. A changed
// login, or a deep check that passes, ends it.
func (r *Report) trackRejection(setup runtimes.Setup, deep bool) {
	auth := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Name == "Authentication" })
	if auth < 0 || r.Inspection == nil || len(r.Sources) == 0 {
		return
	}
	entry := cache.For(setup.Environ, "rejection", r.ID, setup.Config, cache.Stable(setup.Environ), setup.Secrets)
	var earlier Check
	switch {
	case deep && r.Checks[auth].Reason == AuthRejected:
		entry.Put(r.Checks[auth], r.loginFiles(setup)...)
	case deep && r.Available:
		entry.Put(Check{})
	case r.Checks[auth].Status != Fail && entry.Get(rejectionAge, &earlier) && earlier.Status == Fail:
		earlier.Detail = "Rejected in the last deep check: " + earlier.Detail
		r.Checks[auth] = earlier
		r.Checks[auth].Fix += " To try the same login again, run `paddock doctor " + r.ID + " --deep`."
		r.judge()
	}
}

// loginFiles returns the files in which the login may change. A key in a variable has none.
func (r *Report) loginFiles(setup runtimes.Setup) []string {
	logins := r.Inspection.Auth.Items
	if len(logins) > 0 && logins[0].Source != "" && proc.Getenv(setup.Environ, logins[0].Source) != "" {
		return nil
	}
	return r.Sources
}
