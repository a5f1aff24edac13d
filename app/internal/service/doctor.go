package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// SelfID is the id of the report on Paddock itself.
const SelfID = "paddock"

// Doctor examines the runtimes, and Paddock.
type Doctor struct {
	// registry has no journal: a deep check is not a session of the user's.
	registry *runtimes.Registry
	settings Settings
	storeErr error
}

// An Exam says how to examine. Its zero value is the usual way.
type Exam struct {
	// Dir is a project whose own MCP servers, skills and plugins are listed too.
	Dir   string `json:"dir,omitempty"`
	Fresh bool   `json:"fresh,omitempty"`
	Deep  bool   `json:"deep,omitempty"`
}

// Examine returns a report for each id, or for everything. They are made side by side.
func (d Doctor) Examine(ctx context.Context, exam Exam, ids ...string) ([]doctor.Report, error) {
	if len(ids) == 0 {
		for _, runtime := range d.registry.Runtimes() {
			ids = append(ids, runtime.Describe().ID)
		}
		ids = append(ids, SelfID)
	}
	reports, errs := make([]doctor.Report, len(ids)), make([]error, len(ids))
	var all sync.WaitGroup
	for i, id := range ids {
		all.Go(func() { reports[i], errs[i] = d.examine(ctx, exam, id) })
	}
	all.Wait()
	return reports, errors.Join(errs...)
}

func (d Doctor) examine(ctx context.Context, exam Exam, id string) (doctor.Report, error) {
	if strings.EqualFold(id, SelfID) {
		return d.examineSelf(ctx), nil
	}
	runtime, err := d.registry.Lookup(id)
	if err != nil {
		return doctor.Report{}, err
	}
	var defaults runtimes.Options
	if d.storeErr == nil {
		if defaults, err = d.settings.defaults(ctx, runtime.Describe().ID); err != nil {
			return doctor.Report{}, err
		}
	}
	report, err := doctor.Examine(ctx, d.registry, id, doctor.Options{
		Run: runtimes.Options{Config: defaults.Config, Dir: exam.Dir}, Fresh: exam.Fresh, Deep: exam.Deep,
	})
	if model, _ := defaults.Config["model_id"].(string); report.Inspection != nil {
		if problem := report.Inspection.CheckModel(model, ""); problem != nil {
			report.Available = false
			report.Checks = append(report.Checks, doctor.Check{
				Name: "Default model", Status: doctor.Fail, Reason: doctor.OverrideInvalid, Detail: problem.Error(), Fix: "paddock config unset " + report.ID + ".model_id",
			})
		}
	}
	addUpdateHint(&report)
	return report, err
}

// CheckModel refuses a plan whose model or effort the agent's own list rules out.
func (d Doctor) CheckModel(ctx context.Context, plan Plan) error {
	opts := plan.Options
	model, _ := opts.Config["model_id"].(string)
	if opts.Model != "" {
		model = opts.Model
	}
	// Arguments or a profile may choose a provider of which the list knows nothing.
	if model+opts.Effort == "" || opts.Profile != "" || opts.Config["extra_args"] != nil {
		return nil
	}
	// A yes is remembered, so that only the day's first run waits for the list.
	accepted := cache.For(os.Environ(), "model accepted", plan.RuntimeID, opts.Config, model, opts.Effort)
	if accepted.Get(24*time.Hour, new(true)) {
		return nil
	}
	opts.Dir = ""
	report, err := doctor.Examine(ctx, d.registry, plan.RuntimeID, doctor.Options{Run: opts})
	if err != nil || report.Inspection == nil || len(report.Inspection.Models.Items) == 0 {
		return err
	}
	if err := report.Inspection.CheckModel(model, opts.Effort); err != nil {
		return Invalid(fmt.Errorf("%w\nTo use it all the same, add --force-model", err))
	}
	accepted.Put(true)
	return nil
}

// Broken reports whether something is wrong, beyond not being installed or signed in.
func Broken(report doctor.Report) bool {
	return slices.ContainsFunc(report.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.Fail && !slices.Contains([]doctor.Reason{doctor.NotOnPath, doctor.WSLOnly, doctor.AuthMissing}, c.Reason)
	})
}

// BugReport returns the reports as text to share: without the home folder's name,
// and without the names of the user's servers, skills and plugins.
func BugReport(version string, reports []doctor.Report) string {
	text := "Paddock " + version + "\n"
	for _, report := range reports {
		text += "\n" + report.Name + "\n"
		for _, c := range report.Checks {
			if c.Status == doctor.OK && slices.Contains([]string{"MCP", "Skills", "Plugins"}, c.Name) {
				c.Detail = "Some"
			}
			text += strings.TrimRight(fmt.Sprintf("  %-7s %s: %s %s", c.Status, c.Name, c.Detail, c.Reason), " ") + "\n"
		}
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		text = strings.ReplaceAll(text, home, "~")
	}
	return text
}
