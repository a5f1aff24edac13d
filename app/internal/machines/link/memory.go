package link

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/locate"
	"github.com/paddock-app/paddock/internal/proc"
)

// A Memory holds the passphrases and passwords that got the user into one machine, so that
// Paddock can reconnect by itself. They never leave this process but for ssh. The zero
// value is ready to use.
type Memory struct {
	mu      sync.Mutex
	answers map[Question]string
	// wasSilent is set if the last try got no answer at all.
	wasSilent atomic.Bool
}

func (m *Memory) recall(q Question) (answer string, found bool) {
	if m == nil {
		return "", false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	answer, found = m.answers[q]
	return answer, found
}

// forget drops an answer that no longer works, before it locks the account.
func (m *Memory) forget(q Question) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.answers, q)
}

func (m *Memory) keep(ctx context.Context, ssh proc.Spec, answers map[Question]string) {
	maps.DeleteFunc(answers, func(q Question, _ string) bool { return q.Kind != Passphrase && q.Kind != Password })
	if len(answers) == 0 || !labelsServersQuestions(ctx, ssh) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.answers == nil {
		m.answers = map[Question]string{}
	}
	maps.Copy(m.answers, answers)
}

var sshVersion = lazyregexp.New(`OpenSSH_(?:for_Windows_)?(\d+\.\d+)`)

// labelsServersQuestions reports whether ssh is 8.5 or later. With an earlier one, a server
// can word a question of its own exactly as ssh asks for a key's passphrase.
func labelsServersQuestions(ctx context.Context, ssh proc.Spec) bool {
	ssh.Args = []string{"-V"}
	out, _ := proc.Capture(ctx, ssh)
	found := sshVersion().FindStringSubmatch(out.Stderr)
	return found != nil && locate.Newer(found[1], "8.4")
}
