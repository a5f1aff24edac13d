package health

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// CheckModel refuses a model or an effort that the agent's own list rules out.
func (d Doctor) CheckModel(ctx context.Context, runtimeID string, opts runtimes.Options) error {
	model := cmp.Or(opts.Model, configinfo.Model(opts.Config))
	if model == "" && opts.Effort == "" {
		return nil
	}
	// Arguments or a profile may choose a provider that the list knows nothing about,
	// and a model API refuses a model as quickly as it would list them.
	runtime, _ := d.registry.Lookup(runtimeID)
	_, isModelAPI := runtime.(configinfo.KeyTester)
	if isModelAPI || opts.Profile != "" || configinfo.HasArgs(opts.Config) {
		return nil
	}
	// Cache a valid model for a day, because listing models takes seconds.
	accepted := cache.For(os.Environ(), "model accepted", runtimeID, opts.Config, model, opts.Effort)
	if accepted.Get(24*time.Hour, new(true)) {
		return nil
	}
	opts.Dir = ""
	report, err := doctor.Examine(ctx, d.registry, runtimeID, doctor.Options{Run: opts})
	if err != nil || report.Inspection == nil || len(report.Inspection.Models.Items) == 0 {
		return err
	}
	if err := report.Inspection.CheckModel(model, opts.Effort); err != nil {
		return problem.Invalid(fmt.Errorf("%w\nTo use it all the same, add --force-model", err))
	}
	accepted.Put(true)
	return nil
}

// checkDefaultModel fails a report whose agent does not list the user's default model.
func checkDefaultModel(report *doctor.Report, model string) {
	if report.Inspection == nil {
		return
	}
	if err := report.Inspection.CheckModel(model, ""); err != nil {
		report.Available = false
		report.Checks = append(report.Checks, doctor.Check{
			Name: "Default model", Status: doctor.Fail, Reason: doctor.OverrideInvalid,
			Detail: err.Error(), Fix: "paddock config unset " + saved.ModelSetting(report.ID),
			Action: doctor.ActionUnset, Target: saved.ModelSetting(report.ID),
		})
	}
}
