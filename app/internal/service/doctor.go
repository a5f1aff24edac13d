package service

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
)

// SelfID is the id of the report on Paddock itself.
const SelfID = "paddock"

// Doctor examines the runtimes, and Paddock.
type Doctor struct {
	registry *runtimes.Registry
	settings Settings
	storeErr error
}

// Examine returns a report for each id, or for everything. They are made side by side.
func (d Doctor) Examine(ctx context.Context, ids ...string) ([]doctor.Report, error) {
	if len(ids) == 0 {
		for _, runtime := range d.registry.Runtimes() {
			ids = append(ids, runtime.Describe().ID)
		}
		ids = append(ids, SelfID)
	}
	reports, errs := make([]doctor.Report, len(ids)), make([]error, len(ids))
	var all sync.WaitGroup
	for i, id := range ids {
		all.Go(func() { reports[i], errs[i] = d.examine(ctx, id) })
	}
	all.Wait()
	return reports, errors.Join(append(errs, ctx.Err())...)
}

func (d Doctor) examine(ctx context.Context, id string) (doctor.Report, error) {
	if strings.EqualFold(id, SelfID) {
		return d.examineSelf(), nil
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
	return doctor.Examine(ctx, d.registry, id, doctor.Options{Config: defaults.Config})
}

func (d Doctor) examineSelf() doctor.Report {
	check := doctor.Check{Name: "Store", Status: doctor.OK}
	if d.storeErr == nil {
		check.Detail = d.settings.store.Path()
	} else {
		check.Status, check.Detail, check.Reason, check.Fix = doctor.Fail, d.storeErr.Error(), "store-unusable", StoreFix(d.storeErr)
	}
	return doctor.Report{ID: SelfID, Name: "Paddock", Available: d.storeErr == nil, CheckedAt: time.Now().UTC(), Checks: []doctor.Check{check}}
}

// StoreFix says what to do about a store that does not open.
func StoreFix(err error) string {
	if errors.Is(err, store.ErrNewer) {
		return "Update Paddock, or set PADDOCK_HOME to another folder."
	}
	return "Check that the folder is writable and has room. If the file is damaged, move it away to start afresh."
}

// Broken reports whether something is wrong, beyond not being installed or signed in.
func Broken(report doctor.Report) bool {
	return slices.ContainsFunc(report.Checks, func(c doctor.Check) bool {
		return c.Status == doctor.Fail && c.Reason != doctor.NotOnPath && c.Reason != doctor.AuthMissing
	})
}
