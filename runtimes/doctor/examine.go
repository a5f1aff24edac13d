package doctor

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// Options configures [Examine].
type Options struct {
	// Run holds the config and environment that a run would get. If it has a Dir,
	// that project's MCP servers, skills and plugins are listed too.
	Run runtimes.Options
	// Fresh probes again, even if nothing has changed in the last few minutes.
	Fresh bool
	// Deep proves an agent's login with one tiny turn, which is billed.
	Deep bool
}

const (
	// probeTimeout leaves time to end a probe's processes within 20 s.
	probeTimeout = 18 * time.Second
	maxAge       = 5 * time.Minute
)

// Examine checks one runtime, in the environment that a run gets.
func Examine(ctx context.Context, registry *runtimes.Registry, id string, opts Options) (Report, error) {
	runtime, err := registry.Lookup(id)
	if err != nil {
		return Report{}, err
	}
	project := opts.Run.Dir
	if project == "" {
		if opts.Run.Dir, err = transcript.Scratch(); err != nil {
			return Report{}, err
		}
		defer os.RemoveAll(opts.Run.Dir)
	}
	setup, err := registry.Setup(ctx, id, opts.Run)
	if err != nil {
		return Report{}, err
	}
	if project != "" {
		project = setup.Dir
	}

	var report Report
	environ := cache.Stable(setup.Environ)
	login := RecordOf(runtime, setup)
	entry := func(last rejection) cache.Entry {
		id := runtime.Describe().ID
		return cache.For(setup.Environ, "report", id, setup.Config, project, environ, setup.Secrets, last.At)
	}
	if !opts.Fresh && !opts.Deep && entry(login.read()).Get(maxAge, &report) {
		return report, nil
	}
	report, complete := check(ctx, runtime, setup)
	if opts.Deep && report.Available && report.Inspection != nil {
		login.Note(report.prove(ctx, registry, opts.Run, runtime.Capabilities(ctx, setup)))
	}
	last := login.read()
	report.repeatRejection(last, setup)
	if complete && len(report.Sources) > 0 && ctx.Err() == nil {
		self, _ := os.Executable()
		entry(last).Put(report, append(report.Sources, self)...)
	}
	return report, ctx.Err()
}

// check reports whether it had the time to finish.
func check(ctx context.Context, runtime runtimes.Runtime, setup runtimes.Setup) (_ Report, complete bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	none := Check{Name: "Checks", Status: Unknown, Detail: "This runtime has none.", Reason: Unsupported}
	report := Report{Checks: []Check{none}}
	if checker, ok := runtime.(Checker); ok {
		report = checker.Check(ctx, setup)
	}
	described := runtime.Describe()
	report.ID, report.Name = described.ID, described.Name
	report.CheckedAt = time.Now().UTC()
	report.judge()
	if report.Available {
		names := strings.Join(runtime.Capabilities(ctx, setup).Names(), ", ")
		report.Checks = append(report.Checks, Check{Name: "Capabilities", Status: OK, Detail: names})
	}
	doc, _ := json.Marshal(report)
	clean := Report{Sources: report.Sources}
	secrets := slices.AppendSeq(redact.FromEnv(setup.Environ), maps.Values(setup.Secrets))
	_ = json.Unmarshal(redact.New(secrets...).JSON(doc), &clean)
	return clean, ctx.Err() == nil
}

func (r *Report) judge() {
	r.Available = !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Fail })
}

// prove adds the outcome of a real turn, and returns it.
func (r *Report) prove(
	ctx context.Context, registry *runtimes.Registry, opts runtimes.Options, can runtimes.Capabilities,
) runtimes.Result {
	defer r.judge()
	opts.Timeout = time.Minute
	if len(can.PermissionModes) > 0 {
		opts.PermissionMode = can.PermissionModes[0]
	}
	failure := &runtimes.Error{Message: "The turn was cancelled."}
	result, err := tinyTurn(ctx, registry, r.ID, opts)
	switch {
	case err != nil:
		failure.Message = err.Error()
	case result.Success:
		failure = nil
	case result.Error != nil:
		failure = result.Error
	}

	auth := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Name == "Authentication" })
	switch {
	case failure == nil:
		if auth >= 0 && r.Checks[auth].Status == Unknown {
			r.Checks[auth] = Check{Name: "Authentication", Status: OK, Detail: "Signed in"}
		}
		r.Checks = append(r.Checks, Check{Name: "Deep check", Status: OK, Detail: "A real turn was answered."})
	case failure.Code == runtimes.CodeAuth && auth >= 0:
		r.Checks[auth] = Check{
			Name: "Authentication", Status: Fail, Detail: failure.Message, Reason: AuthRejected, Fix: failure.Fix,
		}
	default:
		if failure.Fix == "" {
			failure.Fix = "Run `paddock run " + r.ID + " hello` to see what happens."
		}
		r.Checks = append(r.Checks, Check{
			Name: "Deep check", Status: Fail, Detail: failure.Message, Reason: TurnFailed, Fix: failure.Fix,
		})
	}
	return result
}

func tinyTurn(
	ctx context.Context, registry *runtimes.Registry, id string, opts runtimes.Options,
) (runtimes.Result, error) {
	session, err := registry.Open(ctx, id, opts)
	if err != nil {
		return runtimes.Result{}, err
	}
	defer session.Close()
	run, err := session.Run(ctx, runtimes.Input{Text: "Reply with the word ok, and use no tools."})
	if err != nil {
		return runtimes.Result{}, err
	}
	return run.Wait(), nil
}
