// Package health owns the doctor, which examines the runtimes and Paddock itself,
// the hints about updates, and the fixes: installing, signing in and moving keys.
package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/configinfo"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
	"github.com/paddock-app/paddock/store/keyring"
)

// SelfID is the id of the report on Paddock itself.
const SelfID = "paddock"

// Doctor examines the runtimes, and Paddock.
type Doctor struct {
	// registry has no journal: a deep check is not a session of the user's.
	registry *runtimes.Registry
	settings saved.Settings
	keys     saved.Keys
	agents   saved.Agents
	accounts saved.Accounts
	// store is nil, and so are the saved things, where storeErr is set.
	store    *store.Store
	storeErr error
}

// NewDoctor takes a registry that has no journal.
func NewDoctor(db *store.Store, registry *runtimes.Registry, things saved.Things) Doctor {
	return Doctor{
		store: db, registry: registry,
		settings: things.Settings, keys: things.Keys, agents: things.Agents, accounts: things.Accounts,
	}
}

// NewDoctorWithoutStore reports why the store did not open, and examines the rest.
func NewDoctorWithoutStore(registry *runtimes.Registry, storeErr error) Doctor {
	return Doctor{registry: registry, storeErr: storeErr}
}

// An Exam says how to examine. Its zero value is the usual way.
type Exam struct {
	// Dir is a project whose own MCP servers, skills and plugins are listed too.
	Dir string `json:"dir,omitempty"`
	// Agent is a saved agent whose config and keys are used.
	Agent string `json:"agent,omitempty"`
	// Account is a named account of the runtime.
	Account string `json:"account,omitempty"`
	Fresh   bool   `json:"fresh,omitempty"`
	Deep    bool   `json:"deep,omitempty"`
}

// Examine returns a report for each id or saved agent's name. With none, it examines every
// runtime and named account, and Paddock. The reports are made side by side.
func (d Doctor) Examine(ctx context.Context, exam Exam, names ...string) ([]doctor.Report, error) {
	jobs := d.jobsFor(ctx, exam, names)
	reports := make([]doctor.Report, len(jobs))
	errs := make([]error, len(jobs))
	var all sync.WaitGroup
	for i, job := range jobs {
		all.Go(func() {
			defer func() { // It reads agents' settings and output, and the window has runs going on.
				if cause := recover(); cause != nil {
					reports[i] = d.redact(crashReport(job.id, cause))
				}
			}()
			report, err := d.examine(ctx, job.exam, job.id)
			report.Agent = job.exam.Agent
			d.addActions(ctx, &report)
			reports[i] = d.redact(report)
			errs[i] = err
		})
	}
	all.Wait()
	return reports, errors.Join(errs...)
}

// A job is one report to make.
type job struct {
	id   string
	exam Exam
}

func (d Doctor) jobsFor(ctx context.Context, exam Exam, names []string) (jobs []job) {
	for _, name := range names {
		jobs = append(jobs, d.jobFor(ctx, exam, name))
	}
	if len(names) > 0 {
		return jobs
	}
	for _, subject := range d.Subjects(ctx) {
		if exam.Account == "" || strings.EqualFold(exam.Account, subject.Account) {
			own := exam
			own.Account = subject.Account
			jobs = append(jobs, job{id: subject.ID, exam: own})
		}
	}
	return jobs
}

// jobFor takes a name for a saved agent's only if no runtime has it.
func (d Doctor) jobFor(ctx context.Context, exam Exam, name string) job {
	_, unknown := d.registry.Lookup(name)
	if unknown != nil && d.storeErr == nil && !strings.EqualFold(name, SelfID) {
		if agent, err := d.agents.Get(ctx, name); err == nil {
			exam.Agent = agent.Name
			return job{id: agent.RuntimeID, exam: exam}
		}
	}
	return job{id: name, exam: exam}
}

func crashReport(id string, cause any) doctor.Report {
	row := doctor.Check{
		Name: "Checks", Status: doctor.Fail, Reason: doctor.Unsupported,
		Detail: fmt.Sprint("They crashed: ", cause), Fix: "This is a bug in Paddock: please report it.",
	}
	return doctor.Report{ID: id, Name: id, CheckedAt: time.Now().UTC(), Checks: []doctor.Check{row}}
}

func (d Doctor) examine(ctx context.Context, exam Exam, id string) (doctor.Report, error) {
	if strings.EqualFold(id, SelfID) {
		report := d.examineSelf(ctx)
		report.Checks = append(report.Checks, d.sandboxRow(ctx, exam))
		return report, nil
	}
	runtime, err := d.registry.Lookup(id)
	if err != nil {
		return doctor.Report{}, err
	}
	described := runtime.Describe()
	opts, err := d.optionsFor(ctx, described.ID, exam)
	if err != nil {
		return doctor.Report{}, err
	}
	_, err = d.registry.Setup(ctx, id, runtimes.Options{Account: opts.Account})
	if err != nil && opts.Account.Dir != "" {
		return missingFolderReport(described, opts.Account, err), nil
	}
	if _, err := d.registry.Setup(ctx, id, runtimes.Options{Config: opts.Config, Keys: opts.Keys}); err != nil {
		report := missingKeyReport(described, err)
		report.Account = opts.Account.Name
		return report, nil
	}
	report, err := doctor.Examine(ctx, d.registry, id, doctor.Options{Run: opts, Fresh: exam.Fresh, Deep: exam.Deep})
	report.Account = opts.Account.Name
	if exam.Agent == "" {
		checkDefaultModel(&report, configinfo.Model(opts.Config))
	}
	_, callsProviders := runtime.(configinfo.KeyTester)
	if callsProviders && exam.Agent == "" && d.storeErr == nil {
		report.Checks = append(d.keys.ProviderRows(ctx), report.Checks...)
	}
	addUpdateHint(&report)
	if report.Account == "" { // The import counts all of an agent's accounts together.
		d.addCoverage(ctx, &report)
	}
	return report, err
}

// sandboxRow is only a warning here, since the rest of Paddock works without a sandbox.
func (d Doctor) sandboxRow(ctx context.Context, exam Exam) doctor.Check {
	_, id, _ := configinfo.Find[runtimes.TransformUser](d.registry) // Its health check is the sandbox's.
	report, err := doctor.Examine(ctx, d.registry, id, doctor.Options{Fresh: exam.Fresh})
	if err != nil {
		return doctor.Check{Name: "Sandbox", Status: doctor.Unknown, Detail: sentence(err.Error())}
	}
	row := report.Checks[0]
	if row.Status == doctor.Fail {
		row.Status = doctor.Warn
	}
	return row
}

// optionsFor returns the config and keys that a run would get.
func (d Doctor) optionsFor(ctx context.Context, id string, exam Exam) (opts runtimes.Options, err error) {
	opts.Dir = exam.Dir
	if d.storeErr != nil {
		return opts, nil
	}
	var agent saved.Definition
	if exam.Agent != "" {
		agent, err = d.agents.Get(ctx, exam.Agent)
	}
	defaults, settingsErr := d.settings.Defaults(ctx, id)
	linked, linksErr := d.keys.LinkedTo(ctx, id)
	opts.Config = configinfo.Merge(defaults.Config, agent.RuntimeConfig)
	opts.Keys = slices.Concat(linked, agent.Keys)
	account, accountErr := d.accounts.ForRun(ctx, id, exam.Account)
	opts.Account = account
	return opts, errors.Join(err, settingsErr, linksErr, accountErr)
}

func missingFolderReport(runtime runtimes.Descriptor, account runtimes.Account, err error) doctor.Report {
	detail, fix, _ := strings.Cut(err.Error(), ": ")
	row := doctor.Check{
		Name: "Account", Status: doctor.Fail, Reason: doctor.OverrideInvalid,
		Detail: sentence(detail), Fix: sentence(fix),
	}
	return doctor.Report{
		ID: runtime.ID, Name: runtime.Name, Account: account.Name,
		CheckedAt: time.Now().UTC(), Checks: []doctor.Check{row},
	}
}

// missingKeyReport is the report on a runtime whose runs would stop at a secret.
func missingKeyReport(runtime runtimes.Descriptor, err error) doctor.Report {
	row := doctor.Check{
		Name: "Authentication", Status: doctor.Fail, Reason: doctor.AuthMissing,
		Detail: sentence(err.Error()), Fix: "paddock keys list",
	}
	if missing, ok := errors.AsType[*runtimes.MissingSecretError](err); ok {
		row.Fix = "paddock keys set " + missing.Name
		row.Action, row.Target = doctor.ActionSetKey, missing.Name
	} else if errors.Is(err, keyring.ErrLocked) {
		row.Reason = doctor.KeyringLocked
	} else if errors.Is(err, keyring.ErrNoKeyring) {
		row.Reason = doctor.KeyringMissing
	}
	return doctor.Report{ID: runtime.ID, Name: runtime.Name, CheckedAt: time.Now().UTC(), Checks: []doctor.Check{row}}
}
