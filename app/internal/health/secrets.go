package health

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/runtimes/doctor"
)

// redactionRows has a row for each way in which keeping keys out of the store needs the user.
func (d Doctor) redactionRows(ctx context.Context) (rows []doctor.Check) {
	db := d.store
	warn := func(detail, fix string, action doctor.Action) {
		rows = append(rows, doctor.Check{
			Name: "Redaction", Status: doctor.Warn, Reason: doctor.PlaintextKey, Detail: detail, Fix: fix,
			Action: action,
		})
	}
	if unread, _ := d.store.Vault().Unread(ctx); len(unread) > 0 {
		warn("Paddock can't hide "+strings.Join(unread, ", ")+" until it has read the keyring once.",
			"Unlock the keyring, and run `paddock history sync`.", doctor.ActionSync)
	}
	if d.staysOwed(ctx) {
		warn("A secret has yet to be taken out of the stored history.", "paddock history sync", doctor.ActionSync)
	}
	if things, _ := db.Redacted(ctx); len(things) > 0 {
		warn("A key was taken out of: "+strings.Join(things, ", ")+".",
			"Edit each, and name the key where it says [redacted].", "")
	}
	return rows
}

// staysOwed reports whether a secret is still to be taken out of the history after a
// moment. The import that starts with the window learns the environment's keys, and
// takes them out at once.
func (d Doctor) staysOwed(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for d.store.Known().Owed() {
		select {
		case <-ctx.Done():
			return true
		case <-time.After(20 * time.Millisecond):
		}
	}
	return false
}

// redact is for a report that quotes an agent's own settings or output.
func (d Doctor) redact(report doctor.Report) doctor.Report {
	if d.storeErr != nil {
		return report
	}
	doc, _ := json.Marshal(report)
	known := d.store.Known()
	if !known.HoldsJSON(doc) {
		return report
	}
	clean := doctor.Report{Sources: report.Sources}
	_ = json.Unmarshal(known.MaskJSON(doc), &clean)
	return clean
}

// redacting is for the output of an installer or a sign-in.
func (d Doctor) redacting(show func(line string)) func(line string) {
	own := redact.New(redact.FromEnv(os.Environ())...)
	return func(line string) {
		if d.storeErr == nil {
			line = d.store.Known().Redactor().String(line)
		}
		show(own.String(line))
	}
}
