package store

import "github.com/paddock-app/paddock/runtimes"

// addPicks replaces none, and leaves out a permission mode that acts without asking.
func (m *restorer) addPicks(theirID, id string) {
	var exists bool
	m.scan([]any{&exists}, `SELECT 1 FROM picks WHERE session_id = ?`, id)
	if exists {
		return
	}
	m.eachRow("picks", "session_id", theirID, func(_ int64, r row) {
		r["session_id"] = id
		if mode := r["permission_mode"]; mode != string(runtimes.ModeAsk) && mode != string(runtimes.ModePlan) {
			r["permission_mode"] = ""
		}
		r.clean(m.redactor.String, "agent", "model", "effort")
		r.clean(func(apis string) string { return redactValue(m.redactor, apis) }, "apis")
		m.insertRow("picks", r)
	})
}

func (m *restorer) addQueue(theirID, id string) {
	m.eachRow("queued", "session_id", theirID, func(_ int64, r row) {
		r["session_id"] = id
		r.clean(m.redactor.String, "text")
		m.exec(`DELETE FROM queued WHERE session_id = ? AND id = ?`, id, r["id"])
		m.insertRow("queued", r)
	})
}

// addRefusals adds the refusals of trust for the folders that have no decision here.
func (m *restorer) addRefusals() {
	var machine, path string
	m.eachOfTheirs([]any{&machine, &path}, func() {
		m.exec(`INSERT OR IGNORE INTO trust VALUES (?, ?, 0)`, machine, path)
	}, `SELECT machine, path FROM trust WHERE NOT trusted`)
}

func (m *restorer) addQuotas() {
	var machine string
	var window QuotaWindow
	m.eachOfTheirs(append(quotaFields(&window), &machine), func() { m.noteQuota(machine, window) },
		`SELECT `+quotaColumns+`, machine FROM quotas`)
}

// eachOfTheirs calls visit after scanning each row of a query of the backup into the fields.
func (m *restorer) eachOfTheirs(fields []any, visit func(), statement string) {
	m.fail(each(m.ctx, m.from, fields, func() bool {
		visit()
		return m.err == nil
	}, statement))
}
