package runs

import (
	"bytes"
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/app/internal/health"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/app/internal/servicetest"
	"github.com/paddock-app/paddock/runtimes"
)

// FuzzLog puts any bytes before a sound line of a keeper's log, which must still be read.
func FuzzLog(f *testing.F) {
	for _, seed := range []string{
		`{"event":{"type":"text_delta","text":"cut`, `{"event":`, "]", "\x00", `{"event":null,"ending":{"result":7}}`,
		`{"event":{"type":"permission_request","options":[null]},"status":{"state":{"pending":[{}]}}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, before []byte) {
		const sound = "\n" + `{"event":{"type":"text_delta","runId":"r","text":"kept","partId":"p"}}` + "\n"
		for e := range entriesOf(before) {
			stepOf(e)
		}
		var last entry
		for e := range entriesOf(append(bytes.Clone(before), sound...)) {
			last = e
		}
		require.NotNil(t, last.Event)
		require.Equal(t, "kept", textOf([]runtimes.Event{*last.Event}))
	})
}

// A listener is an actor that only waits for a message, whatever its prompt says.
type listener struct{ actor }

func (l listener) Turn(ctx context.Context, turn *runtimes.Turn) (runtimes.Outcome, error) {
	turn.Input.Text = "listen"
	return l.actor.Turn(ctx, turn)
}

// FuzzCalls sends a keeper any call, and then any bytes. It must go on serving other clients.
func FuzzCalls(f *testing.F) {
	for _, method := range []string{methodHello, methodStatus, methodLog, methodSend, methodConfigure, methodAnswer, methodUnqueue, methodWait} {
		f.Add(method, `null`, "")
	}
	f.Add(methodLog, `{"from":-1}`, `{"jsonrpc":"2.0","id":2,"method":"log","params":{"from":1}}`)
	f.Add(methodStatus, `{"after":9223372036854775807}`, "[[[[")
	f.Add(methodSend, `{"spec":{"target":"","options":{"dir":"\u0000"}},"input":{"images":[{}]}}`, "[]\n[1]\n")
	f.Add(methodAnswer, `{"requestId":"","decision":{"kind":"?"}}`, `{"jsonrpc":"2.0","id":1,"result":{}}`)
	f.Add(methodConfigure, `{"permissionMode":"none","model":"\ud800"}`, "\xff\x00")
	f.Fuzz(func(t *testing.T, method, params, more string) {
		db, home := servicetest.Store(t)
		registry, err := runtimes.NewRegistry(db.Host(), listener{actor{id: "actor", modes: byWidth}})
		require.NoError(t, err)
		things := saved.New(db, registry, saved.NewTransforms(db, nil))
		u := &user{TB: t, home: home, Launcher: NewLauncher(Program{}, db, registry, things, health.NewDoctor(db, registry, things))}
		k := u.run(Spec{}, "Hello").control.(*keeper)

		conn := k.connect()
		name, _ := json.Marshal(method)
		go func() { _, _ = new(bytes.Buffer).ReadFrom(conn) }()
		// The keeper may hang up. The second write returns once it has read the first.
		_, _ = conn.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":` + string(name) + `,"params":` + params + "}\n" + more + "\n"))
		_, _ = conn.Write([]byte("\n"))
		defer conn.Close()

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		other, err := u.greet(ctx, k.connect(), greeting{})
		require.NoError(t, err)
		defer other.close()
		_, err = other.status(ctx, -1)
		require.NoError(t, err)
	})
}
