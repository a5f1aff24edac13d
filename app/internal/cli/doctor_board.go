package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/history"
	"github.com/paddock-app/paddock/app/internal/service"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A board prints the doctor's reports, in the order of the window's dashboard.
type board struct {
	*cli
	services *service.Services
	subjects map[string]health.Subject
	started  bool
}

func newBoard(ctx context.Context, c *cli, services *service.Services) *board {
	b := &board{cli: c, services: services, subjects: map[string]health.Subject{}}
	for _, subject := range services.Doctor.Subjects(ctx) {
		b.subjects[subject.ID] = subject
	}
	return b
}

func (b *board) isOnRequest(report doctor.Report) bool {
	return b.subjects[report.ID].OnRequest && health.Absent(report)
}

func (b *board) heading(title, note string) {
	if b.started {
		b.out.line("")
	}
	b.started = true
	b.out.line(b.out.paint(bold, title) + b.out.paint(faint, note))
}

func (b *board) showEach(ctx context.Context, reports []doctor.Report) {
	for _, report := range reports {
		b.show(ctx, report)
	}
}

// showAll gives installed agents their checks, and the rest as little room as it needs.
func (b *board) showAll(ctx context.Context, reports []doctor.Report) {
	var full, absent, parts []doctor.Report
	for _, report := range reports {
		isAgent := b.subjects[report.ID].IsAgent
		switch {
		case health.Absent(report) && isAgent:
			absent = append(absent, report)
		case isAgent:
			report.Checks = slices.DeleteFunc(slices.Clone(report.Checks), isCapabilities)
			full = append(full, report)
		case health.Absent(report) || health.Urgency(report) == 0:
			parts = append(parts, report)
		default:
			report.Checks = slices.DeleteFunc(slices.Clone(report.Checks), func(c doctor.Check) bool {
				return !health.NeedsAttention(c)
			})
			full = append(full, report)
		}
	}
	slices.SortStableFunc(full, func(a, b doctor.Report) int { return health.Urgency(b) - health.Urgency(a) })
	b.showEach(ctx, full)
	b.showLive(ctx)
	b.showAbsent(absent)
	b.showParts(parts)
}

func (b *board) show(ctx context.Context, report doctor.Report) {
	title := report.Name
	if name := cmp.Or(report.Agent, report.Account); name != "" {
		title += " · " + name
	}
	b.heading(title, " ("+report.ID+")")
	checks := slices.Clone(report.Checks)
	for i, check := range checks {
		if check.Action == doctor.ActionInstall || check.Action == doctor.ActionUpdate {
			checks[i].Fix += "\nOr let Paddock do it: paddock install " + report.ID
		}
	}
	b.out.checks(append(checks, b.useRows(ctx, report)...))
}

// useRows are for reading only: "usage" and "quota" give the same as JSON.
func (b *board) useRows(ctx context.Context, report doctor.Report) (rows []doctor.Check) {
	if !b.subjects[report.ID].IsAgent || health.Absent(report) || report.Agent != "" || b.services.StoreErr != nil {
		return nil
	}
	add := func(name, detail string) {
		rows = append(rows, doctor.Check{Name: name, Status: doctor.Info, Detail: detail})
	}
	if report.Inspection != nil && len(report.Inspection.Auth.Items) > 0 {
		if login := report.Inspection.Auth.Items[0]; login.User != "" {
			add("Account", strings.TrimSuffix(login.User+", "+login.Plan, ", "))
		}
	}
	quotas, _ := b.services.History.Quotas(ctx, report.ID) // The report on Paddock covers the store.
	for _, quota := range quotas {
		if quota.Account == report.Account {
			add("Quota", strings.TrimPrefix(quotaLine([]history.Quota{quota}), quotaName(quota)+" "))
		}
	}
	activity, _ := health.ActivityOf(ctx, b.services.History, report.ID, report.Account)
	if !activity.LastUsed.IsZero() {
		add("Last used", formatTime(activity.LastUsed))
	}
	if activity.Week.CostUSD != nil {
		add("This week", formatCost(activity.Week.Usage))
	}
	return rows
}

func (b *board) showLive(ctx context.Context) {
	if b.services.StoreErr != nil {
		return
	}
	if live, _ := b.services.Live.List(ctx); len(live) > 0 {
		b.heading("Live runs", "")
		b.showLiveRuns(live)
	}
}

func (b *board) showAbsent(reports []doctor.Report) {
	var rows [][]string
	for _, report := range reports {
		fix := report.Checks[0].Fix
		if report.Checks[0].Action == doctor.ActionInstall {
			fix = b.out.advice("paddock install "+report.ID) + b.out.paint(faint, ", or "+fix)
		}
		if report.Account == "" {
			rows = append(rows, []string{b.out.verdict(doctor.Info), report.Name, fix})
		}
	}
	if len(rows) > 0 {
		b.heading("Not installed", "")
		b.out.table(nil, rows)
	}
}

func (b *board) showParts(reports []doctor.Report) {
	var parts []string
	for _, report := range reports {
		status := doctor.OK
		if !report.Available || !slices.ContainsFunc(report.Checks, isEvidence) {
			status = doctor.Info
		}
		parts = append(parts, b.out.verdict(status)+" "+report.Name)
	}
	if len(parts) > 0 {
		b.heading("Paddock's own parts", " (--all has their rows)")
		b.out.line(strings.Join(parts, "  "))
	}
}

// isEvidence reports whether a check has seen something work.
func isEvidence(c doctor.Check) bool { return c.Status == doctor.OK && !isCapabilities(c) }

func isCapabilities(c doctor.Check) bool { return c.Name == "Capabilities" }
