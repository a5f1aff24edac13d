package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// A person is the user at the terminal.
type person struct {
	screen *screen
	// typed starts the reading when it is first needed.
	typed    func() <-chan string
	requests sync.Map // By id, a channel for the context that lasts while it is open.
}

// findPerson returns nil where there is no terminal. With the prompt piped in,
// answers come from the terminal itself.
func (c *cli) findPerson() *person {
	if !c.err.terminal {
		return nil
	}
	keyboard := os.Stdin
	if !newScreen(keyboard).terminal {
		device := "/dev/tty"
		if runtime.GOOS == "windows" {
			device = "CONIN$"
		}
		var err error
		if keyboard, err = os.Open(device); err != nil {
			return nil
		}
	}
	return &person{screen: c.err, typed: sync.OnceValue(func() <-chan string {
		lines := make(chan string)
		go func() {
			defer close(lines)
			for scanner := bufio.NewScanner(keyboard); scanner.Scan(); {
				lines <- strings.TrimSpace(scanner.Text())
			}
		}()
		return lines
	})}
}

// ask returns false if ctx or the input ends first.
func (p *person) ask(ctx context.Context, prompt string) (answer string, ok bool) {
	_, _ = fmt.Fprint(p.screen, p.screen.paint(bold, prompt)+" ")
	select {
	case answer, ok = <-p.typed():
	case <-ctx.Done():
	}
	if !ok {
		p.screen.line("")
	}
	return answer, ok
}

func (p *person) trusts(ctx context.Context, plan runs.Plan) bool {
	p.screen.line(printable(fmt.Sprintf("%s has its own configuration, which can run commands: %s", plan.Dir, strings.Join(plan.Untrusted, ", "))))
	return p.confirms(ctx, "Trust this folder?")
}

func (p *person) confirms(ctx context.Context, question string) bool {
	answer, _ := p.ask(ctx, question+" [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

func (p *person) slot(id string) chan context.Context {
	slot, _ := p.requests.LoadOrStore(id, make(chan context.Context, 1))
	return slot.(chan context.Context)
}

// await leaves the asking to decide, which is called in the order of the events.
func (p *person) await(ctx context.Context, request runtimes.PermissionRequest) runtimes.Decision {
	p.slot(request.ID) <- ctx
	return runtimes.AwaitAnswer(ctx, request)
}

func (p *person) decide(run *runtimes.Run, request runtimes.PermissionRequest) {
	ctx := <-p.slot(request.ID)
	if ctx.Err() != nil {
		return
	}
	ask := p.permits
	if len(request.Questions) > 0 {
		ask = p.answers
	}
	p.show(request)
	for {
		decision := ask(ctx, request)
		if ctx.Err() != nil {
			return
		}
		// Any other error means that it has just been settled another way.
		err := run.Answer(request.ID, decision)
		if !errors.Is(err, runtimes.ErrInvalid) {
			return
		}
		p.screen.line(p.screen.paint(red, "  "+err.Error()))
	}
}

func (p *person) answers(ctx context.Context, request runtimes.PermissionRequest) runtimes.Decision {
	decision := runtimes.Decision{Kind: runtimes.AllowOnce, Answers: map[string][]string{}}
	for _, question := range request.Questions {
		p.screen.line(p.screen.paint(yellow, "? "+question.Text))
		for i, choice := range question.Choices {
			p.screen.line(fmt.Sprintf("    %d. %s  %s", i+1, printable(choice.Label), p.screen.paint(faint, choice.Description)))
		}
		prompt := "  A number, your own words, or Enter to skip >"
		if question.Multiple {
			prompt = "  Numbers such as 1,3, your own words, or Enter to skip >"
		}
		if answer, _ := p.ask(ctx, prompt); answer != "" {
			decision.Answers[question.ID] = chosen(question, answer)
		}
	}
	if len(decision.Answers) == 0 {
		return runtimes.Decision{Kind: runtimes.RejectOnce}
	}
	return decision
}

// chosen returns the labels that an answer's numbers stand for, else the answer.
func chosen(question runtimes.Question, answer string) (labels []string) {
	for _, field := range strings.FieldsFunc(answer, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || n > len(question.Choices) || len(labels) > 0 && !question.Multiple {
			return []string{answer}
		}
		labels = append(labels, question.Choices[n-1].Label)
	}
	return labels
}
