package health

import (
	"context"
	"os"

	"github.com/paddock-app/paddock/app/internal/install"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// PlanInstall says how an agent would be installed or updated. It changes nothing.
func (d Doctor) PlanInstall(ctx context.Context, name string) (install.Plan, error) {
	runtime, opts, err := d.resolve(ctx, name, "")
	if err != nil {
		return install.Plan{}, err
	}
	described, guide := runtime.Describe(), guideOf(runtime)
	if guide.Command == "" {
		return install.Plan{}, problem.Invalidf("%s is not an agent that Paddock can install", described.Name)
	}
	report, err := d.probeWithoutKeys(ctx, described.ID, opts)
	if err != nil {
		return install.Plan{}, err
	}
	return install.Prepare(ctx, install.Request{
		Name: described.Name, Guide: guide, Current: selectedInstall(report), Environ: os.Environ(),
	})
}

// probeWithoutKeys finds an agent's installs even if a key of its runs is missing or locked away.
func (d Doctor) probeWithoutKeys(ctx context.Context, id string, opts runtimes.Options) (doctor.Report, error) {
	opts.Keys = nil
	return doctor.Examine(ctx, d.registry, id, doctor.Options{Run: opts})
}

// Install carries out a plan that the user has agreed to, and examines the agent again.
func (d Doctor) Install(
	ctx context.Context, name string, plan install.Plan, show func(line string),
) (doctor.Report, error) {
	if err := plan.Run(ctx, d.redacting(show)); err != nil {
		return doctor.Report{}, err
	}
	reports, err := d.Examine(ctx, Exam{Fresh: true}, name)
	return reports[0], err
}
