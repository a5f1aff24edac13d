package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
)

// show prints all of what a request would run or change, however long it is.
func (p *person) show(request runtimes.PermissionRequest) {
	if len(request.Questions) > 0 {
		return
	}
	var input bytes.Buffer
	_ = json.Indent(&input, request.Input, "", "  ")
	detail := printable(input.String())
	switch {
	case request.Plan != "":
		detail = printable(request.Plan)
	case request.Command != "":
		detail = "$ " + printable(request.Command)
	case request.Diff != "":
		detail = p.screen.diff(request.Diff)
	}
	p.screen.line(p.screen.paint(yellow, "? "+request.Prompt) + "\n" + indent("    ", detail))
}

// permits reads a letter. A rule may follow "a" or "p", and a reason may follow "n".
func (p *person) permits(ctx context.Context, request runtimes.PermissionRequest) runtimes.Decision {
	prompt := "  [y] yes  [n] no  >"
	hint := `  To say why not, type "n REASON".`
	rule := request.Rule()
	if rule != "" {
		prompt = "  [y] yes  [a] always " + printable(rule) + " in this session  [p] in this project  [n] no  >"
		hint += ` For another rule, type "a RULE" or "p RULE".`
	}
	p.screen.line(p.screen.paint(faint, hint))
	for {
		answer, ok := p.ask(ctx, prompt)
		choice, rest, _ := strings.Cut(answer, " ")
		choice = strings.TrimSuffix(strings.ToLower(choice), ",")
		rest = strings.TrimSpace(rest)
		always := runtimes.Decision{Kind: runtimes.AllowAlways, Rule: rest}
		switch {
		case !ok || choice == "n" || choice == "no":
			return runtimes.Decision{Kind: runtimes.RejectOnce, Reason: rest}
		case rest == "" && (choice == "y" || choice == "yes"):
			return runtimes.Decision{Kind: runtimes.AllowOnce}
		case rule == "" || !isRuleOrEmpty(rest, request):
		case choice == "a" || choice == "always":
			return always
		case choice == "p" || choice == "project":
			always.Scope = runtimes.ScopeProject
			return always
		}
	}
}

// judgesPlan reads a letter. A comment may follow "n".
func (p *person) judgesPlan(ctx context.Context, _ runtimes.PermissionRequest) runtimes.Decision {
	p.screen.line(p.screen.paint(faint, `  To say what should change, type "n COMMENT".`))
	for {
		answer, ok := p.ask(ctx, "  [e] accept and edit automatically  [y] accept and ask  [n] keep planning  >")
		choice, comment, _ := strings.Cut(answer, " ")
		choice = strings.TrimSuffix(strings.ToLower(choice), ",")
		switch {
		case !ok || choice == "n" || choice == "no":
			return runtimes.Decision{Kind: runtimes.RejectOnce, Reason: strings.TrimSpace(comment)}
		case comment != "":
		case choice == "y" || choice == "yes":
			return runtimes.Decision{Kind: runtimes.AllowOnce, Mode: runtimes.ModeAsk}
		case choice == "e":
			return runtimes.Decision{Kind: runtimes.AllowOnce, Mode: runtimes.ModeAcceptEdits}
		}
	}
}

// isRuleOrEmpty keeps a sentence such as "a bad idea" from being taken for an "always".
func isRuleOrEmpty(text string, request runtimes.PermissionRequest) bool {
	tool, _, _ := strings.Cut(request.Rule(), "(")
	return text == "" || strings.Contains(text, "(") || strings.EqualFold(text, tool)
}
