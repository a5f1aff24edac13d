package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/paddock-app/paddock/app/internal/runs"
	"github.com/paddock-app/paddock/runtimes"
)

// A person is the user at the terminal.
type person struct {
	screen *screen
	// typed returns where the next line will come.
	typed func() <-chan string
}

// findPerson returns nil where there is no terminal.
func (c *cli) findPerson() *person {
	switch {
	case c.served != nil && c.served.HasPerson:
		return &person{screen: c.err, typed: c.served.ask}
	case c.served != nil || !c.err.terminal:
		return nil
	}
	keyboard := c.findKeyboard()
	if keyboard == nil {
		return nil
	}
	return &person{screen: c.err, typed: keyboard.nextLine}
}

// hasKeyboard reports whether the user's stdin is a terminal.
func (c *cli) hasKeyboard() bool {
	if c.served != nil {
		return c.served.HasKeyboard
	}
	return isTerminal(os.Stdin)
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

func (p *person) trusts(ctx context.Context, folder *runs.TrustError) bool {
	p.screen.line(printable(folder.Error()))
	return p.confirms(ctx, "Trust this folder?")
}

func (p *person) confirms(ctx context.Context, question string) bool {
	answer, _ := p.ask(ctx, question+" [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// decide asks until ctx ends, which it does when the request is settled another way.
func (p *person) decide(ctx context.Context, watch *runs.Watch, request runtimes.PermissionRequest) {
	ask := p.permits
	switch {
	case len(request.Questions) > 0:
		ask = p.answers
	case request.Plan != "":
		ask = p.judgesPlan
	}
	p.show(request)
	for {
		decision := ask(ctx, request)
		if ctx.Err() != nil {
			return
		}
		err := watch.Answer(request.ID, decision)
		if err == nil || errors.Is(err, runtimes.ErrTooLate) {
			return
		}
		p.screen.line(p.screen.paint(red, "  "+err.Error()))
		if !errors.Is(err, runtimes.ErrInvalid) {
			return
		}
	}
}

func (p *person) answers(ctx context.Context, request runtimes.PermissionRequest) runtimes.Decision {
	decision := runtimes.Decision{Kind: runtimes.AllowOnce, Answers: map[string][]string{}}
	for _, question := range request.Questions {
		p.screen.line(p.screen.paint(yellow, "? "+question.Text))
		for i, choice := range question.Choices {
			description := p.screen.paint(faint, choice.Description)
			p.screen.line(fmt.Sprintf("    %d. %s  %s", i+1, printable(choice.Label), description))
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
