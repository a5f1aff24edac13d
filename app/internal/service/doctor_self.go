package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v3/disk"
	"github.com/shirou/gopsutil/v3/host"
	"github.com/shirou/gopsutil/v3/mem"

	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/internal/store"
	"github.com/paddock-app/paddock/internal/userfile"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

func (d Doctor) examineSelf(ctx context.Context) doctor.Report {
	if d.storeErr == nil && d.settings.store.ReadOnly() { // No run could be recorded.
		d.storeErr = fmt.Errorf("can't write %s: %w", d.settings.store.Path(), store.ErrReadOnly)
	}
	report := doctor.Report{ID: SelfID, Name: "Paddock", Available: d.storeErr == nil, CheckedAt: time.Now().UTC()}
	if d.storeErr != nil {
		report.Checks = append(report.Checks, doctor.Check{Name: "Store", Status: doctor.Fail, Detail: userfile.Plain(d.storeErr).Error(), Reason: doctor.StoreUnusable, Fix: StoreFix(d.storeErr)})
	} else {
		path := d.settings.store.Path()
		report.Checks = append(report.Checks, doctor.Check{Name: "Store", Status: doctor.OK, Detail: path})
		if usage, err := disk.UsageWithContext(ctx, filepath.Dir(path)); err == nil {
			report.Checks = append(report.Checks, roomRow("Disk", usage.Free, usage.Total, "Free some space on the disk that holds "+path+"."))
		}
		report.Checks = append(report.Checks, d.redactionRows(ctx)...)
	}
	report.Checks = append(report.Checks, keyringRow(ctx), plainTextRow(), logRow())
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		report.Checks = append(report.Checks, roomRow("Memory", memory.Available, memory.Total, "Close other programs; `paddock ps` shows what the agents use."))
	}
	kernel, _ := host.KernelVersionWithContext(ctx)
	report.Checks = append(report.Checks, doctor.Check{
		Name: "Machine", Status: doctor.OK, Detail: fmt.Sprintf("%s %s, %s, %d cores", runtime.GOOS, kernel, runtime.GOARCH, runtime.NumCPU()),
	})
	return report
}

func roomRow(name string, free, total uint64, fix string) doctor.Check {
	const gib, least = 1 << 30, 256 << 20
	row := doctor.Check{Name: name, Status: doctor.OK, Detail: fmt.Sprintf("%.1f of %.1f GiB free", float64(free)/gib, float64(total)/gib)}
	if free < least {
		row.Status, row.Reason, row.Fix = doctor.Warn, doctor.LowResources, fix
	}
	return row
}

func logRow() doctor.Check {
	path := logfile.Path(os.Environ())
	if _, err := os.Stat(path); err != nil {
		return doctor.Check{Name: "Log", Status: doctor.Info, Detail: "None yet. The window writes " + path + "."}
	}
	return doctor.Check{Name: "Log", Status: doctor.OK, Detail: path}
}
