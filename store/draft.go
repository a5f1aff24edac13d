package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A draft is a message on its way to the database.
type draft struct {
	key    int64 // 0 until it has a row.
	role   runtimes.Role
	kind   Kind
	detail Detail
	at     int64
	images []runtimes.Image
	// text is what has not been written yet. With replace, it is all the text.
	text    []byte
	replace bool
}

func newDraft(role runtimes.Role, kind Kind, text string, detail Detail) *draft {
	return &draft{role: role, kind: kind, detail: detail, at: now(), text: []byte(text)}
}

func userDraft(text string, images []runtimes.Image) *draft {
	d := newDraft(runtimes.RoleUser, KindText, text, Detail{})
	d.images = images
	return d
}

// draftOf returns the message for an event that arrives whole, if it has one.
func (l *runLog) draftOf(body runtimes.Body) *draft {
	switch body := body.(type) {
	case runtimes.UserInput:
		return userDraft(body.Text, body.Images)
	case runtimes.ToolStarted:
		l.tools[body.ID] = body.Name
		return newDraft(runtimes.RoleTool, KindToolCall, transcript.CallText(body.Input, body.Command),
			Detail{ToolName: body.Name, CallID: body.ID, Input: body.Input, Preview: body.Preview})
	case runtimes.ToolFinished:
		defer delete(l.tools, body.ID)
		return newDraft(runtimes.RoleTool, KindToolResult, body.Output, Detail{ToolName: l.tools[body.ID], CallID: body.ID, Failed: body.Error})
	case runtimes.PermissionDenied:
		return newDraft(runtimes.RoleSystem, KindDenial, body.Reason, Detail{ToolName: body.ToolName, CallID: body.ID})
	case runtimes.Notice:
		return newDraft(runtimes.RoleSystem, KindNotice, body.Message, Detail{Code: body.Code})
	case runtimes.Failure:
		return newDraft(runtimes.RoleSystem, KindError, body.Error.Message, Detail{Code: string(body.Error.Code), Fix: body.Error.Fix})
	default:
		return nil
	}
}

func (l *runLog) writeDraft(ctx context.Context, tx *sql.Tx, d *draft) (err error) {
	exec := func(statement string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, statement, args...)
		}
	}
	if d.key == 0 {
		detail, _ := json.Marshal(d.detail)
		err = tx.QueryRowContext(ctx, `INSERT INTO messages (session, run, role, kind, detail, at) VALUES (?, ?, ?, ?, ?, ?) RETURNING key`,
			l.session, l.run, d.role, d.kind, string(l.store.known.MaskJSON(detail)), d.at).Scan(&d.key)
		for _, image := range d.images {
			exec(`INSERT INTO images (message, media_type, data) VALUES (?, ?, ?)`, d.key, image.MediaType, image.Data)
		}
	}
	if d.replace {
		exec(`DELETE FROM chunks WHERE message = ?`, d.key)
		d.replace = false
	}
	if len(d.text) > 0 {
		exec(`INSERT INTO chunks (message, text) VALUES (?, ?)`, d.key, l.store.known.mask(string(d.text)))
	}
	return err
}
