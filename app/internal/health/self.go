package health

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/disk"
	"github.com/shirou/gopsutil/v3/host"
	"github.com/shirou/gopsutil/v3/mem"

	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/git"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
)

func (d Doctor) examineSelf(ctx context.Context) doctor.Report {
	if d.storeErr == nil && d.store.ReadOnly() { // No run could be recorded.
		d.storeErr = fmt.Errorf("can't write %s: %w", d.store.Path(), store.ErrReadOnly)
	}
	report := doctor.Report{ID: SelfID, Name: "Paddock", Available: d.storeErr == nil, CheckedAt: time.Now().UTC()}
	if d.storeErr != nil {
		report.Checks = append(report.Checks, doctor.Check{
			Name: "Store", Status: doctor.Fail, Reason: doctor.StoreUnusable,
			Detail: userfile.Plain(d.storeErr).Error(), Fix: problem.StoreFix(d.storeErr),
		})
	} else {
		path := d.store.Path()
		report.Checks = append(report.Checks, storeRow(ctx, d.store))
		report.Checks = append(report.Checks, dataFolderRows(d.store)...)
		if usage, err := disk.UsageWithContext(ctx, filepath.Dir(path)); err == nil {
			fix := "Free some space on the disk that holds " + path + "."
			report.Checks = append(report.Checks, roomRow("Disk", usage.Free, usage.Total, fix))
		}
		report.Checks = append(report.Checks, d.redactionRows(ctx)...)
	}
	report.Checks = append(report.Checks, keyringRow(ctx), d.plainTextRow(), gitRow(ctx), logRow())
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		const fix = "Close other programs; `paddock ps` shows what the agents use."
		report.Checks = append(report.Checks, roomRow("Memory", memory.Available, memory.Total, fix))
	}
	kernel, _ := host.KernelVersionWithContext(ctx)
	report.Checks = append(report.Checks, doctor.Check{
		Name: "Machine", Status: doctor.OK,
		Detail: fmt.Sprintf("%s %s, %s, %d cores", runtime.GOOS, kernel, runtime.GOARCH, runtime.NumCPU()),
	})
	return report
}

func storeRow(ctx context.Context, db *store.Store) doctor.Check {
	row := doctor.Check{Name: "Store", Status: doctor.OK, Detail: db.Path()}
	switch health, err := db.QuickCheck(ctx); {
	case err != nil:
		row.Status = doctor.Unknown
		row.Detail += " could not be checked: " + err.Error()
	case health == store.Damaged:
		row.Status = doctor.Fail
		row.Reason = doctor.StoreUnusable
		row.Fix = "paddock history check --repair"
		row.Action = doctor.ActionRepair
		row.Detail += " is damaged."
	case health == store.PartlyChecked:
		row.Status = doctor.Info
		row.Detail += " is large, so only a part was checked. `paddock history check` reads all of it."
	}
	return row
}

func dataFolderRows(db *store.Store) (rows []doctor.Check) {
	if warning := networkWarning(db); warning != "" {
		rows = append(rows, doctor.Check{
			Name: "Data folder", Status: doctor.Warn, Reason: doctor.NetworkFolder, Detail: warning,
			Fix: "Back up the history, set PADDOCK_HOME to a folder on a local disk, and restore it there.",
		})
	}
	for _, path := range db.SafetyCopies() {
		detail := path + " is from before the last upgrade, and is removed within two weeks."
		rows = append(rows, doctor.Check{Name: "Safety copy", Status: doctor.Info, Detail: detail})
	}
	return rows
}

// networkWarning is "" for a store on a local disk.
func networkWarning(db *store.Store) string {
	dir := filepath.Dir(db.Path())
	system := datadir.NetworkSystem(dir)
	if system == "" {
		return ""
	}
	return fmt.Sprintf("%s is on a network file system (%s), where the database can be damaged.", dir, system)
}

// StoreWarning says if the store is in a place that is not safe.
func (d Doctor) StoreWarning() string {
	if d.storeErr != nil {
		return ""
	}
	return networkWarning(d.store)
}

func roomRow(name string, free, total uint64, fix string) doctor.Check {
	const gib, least = 1 << 30, 256 << 20
	detail := fmt.Sprintf("%.1f of %.1f GiB free", float64(free)/gib, float64(total)/gib)
	row := doctor.Check{Name: name, Status: doctor.OK, Detail: detail}
	if free < least {
		row.Status = doctor.Warn
		row.Reason = doctor.LowResources
		row.Fix = fix
	}
	return row
}

func gitRow(ctx context.Context) doctor.Check {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	var version string
	program, err := git.Find(os.Environ())
	if err == nil {
		version, err = program.Line(ctx, "version")
	}
	switch {
	case err == nil:
		return doctor.Check{Name: "Git", Status: doctor.OK, Detail: strings.TrimPrefix(version, "git version ")}
	case ctx.Err() != nil:
		return doctor.Check{
			Name: "Git", Status: doctor.Unknown, Reason: doctor.ProbeSlow,
			Detail: "It did not answer in time.", Fix: "Check again when the machine is less busy.",
		}
	}
	cause, _, _ := strings.Cut(err.Error(), ";")
	return doctor.Check{
		Name: "Git", Status: doctor.Warn, Reason: doctor.GitMissing,
		Detail: cause + ". Diffs, undo, worktrees and comparisons need it.",
		Fix:    "Install git from https://git-scm.com, or with your system's package manager.",
	}
}

func logRow() doctor.Check {
	path := logfile.Path(os.Environ())
	if _, err := os.Stat(path); err != nil {
		return doctor.Check{Name: "Log", Status: doctor.Info, Detail: "None yet. The window writes " + path + "."}
	}
	return doctor.Check{Name: "Log", Status: doctor.OK, Detail: path}
}
