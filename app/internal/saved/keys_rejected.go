package saved

import (
	"os"
	"time"

	"github.com/paddock-app/paddock/internal/cache"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// A provider's rejection is remembered for one value of a key, so that the list of
// keys and the doctor don't show it as working until it is replaced or passes a test.

const rejectionAge = 7 * 24 * time.Hour

func (info KeyInfo) rejectionEntry() cache.Entry {
	if info.Source == "environment" {
		return cache.For(os.Environ(), "key rejected", info.Name, os.Getenv(info.Name))
	}
	return cache.For(os.Environ(), "key rejected", info.Name, info.StoredAt)
}

// recordTest keeps the earlier verdict if a test gave none, as when the network is down.
func (info KeyInfo) recordTest(check doctor.Check) {
	if check.Reason == doctor.AuthRejected {
		info.rejectionEntry().Put(check.Detail)
	} else if check.Status == doctor.OK {
		info.rejectionEntry().Put("")
	}
}

func (info KeyInfo) lastRejection() (detail string) {
	info.rejectionEntry().Get(rejectionAge, &detail)
	return detail
}

// doctorRow describes a key that is set.
func (info KeyInfo) doctorRow(provider string) doctor.Check {
	row := doctor.Check{Name: provider, Status: doctor.OK, Detail: info.Name + ", from the " + info.Source}
	if info.Rejection != "" {
		row.Status = doctor.Warn
		row.Reason = doctor.AuthRejected
		row.Detail += ", was rejected in its last test: " + info.Rejection
		row.Fix = "Replace it, or run `paddock keys test " + info.Name + "` again."
	}
	return row
}
