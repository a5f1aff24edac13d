package service

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v3/disk"
	"github.com/shirou/gopsutil/v3/host"
	"github.com/shirou/gopsutil/v3/mem"

	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/store"
)

func (d Doctor) examineSelf(ctx context.Context) doctor.Report {
	report := doctor.Report{ID: SelfID, Name: "Paddock", Available: d.storeErr == nil, CheckedAt: time.Now().UTC()}
	if d.storeErr != nil {
		report.Checks = append(report.Checks, doctor.Check{Name: "Store", Status: doctor.Fail, Detail: d.storeErr.Error(), Reason: doctor.StoreUnusable, Fix: StoreFix(d.storeErr)})
	} else {
		path := d.settings.store.Path()
		report.Checks = append(report.Checks, doctor.Check{Name: "Store", Status: doctor.OK, Detail: path})
		if usage, err := disk.UsageWithContext(ctx, filepath.Dir(path)); err == nil {
			report.Checks = append(report.Checks, roomRow("Disk", usage.Free, usage.Total, "Free some space on the disk that holds "+path+"."))
		}
	}
	report.Checks = append(report.Checks, keyringRow(ctx), plainTextRow())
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

// StoreFix says what to do about a store that does not open.
func StoreFix(err error) string {
	if errors.Is(err, store.ErrNewer) {
		return "Update Paddock, or set PADDOCK_HOME to another folder."
	}
	return "Check that the folder is writable and has room. If the file is damaged, move it away to start afresh."
}
