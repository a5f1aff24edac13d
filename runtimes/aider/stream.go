package aider

import (
	"cmp"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// An output reads what aider prints: a banner, a blank line, and then answers that
// each end in a line of usage. What no such line follows is aider's own.
type output struct {
	turn            *runtimes.Turn
	id, root, model string
	parts           agentcli.Parts

	greeted, begun bool
	pending        []string
	usage          *runtimes.Usage // It waits for its cost, which may be on the next line.
	answers        int
	changed        []string
	failure        *runtimes.Error
}

var (
	modelLine  = lazyregexp.New(`^(?:Main model|Models?): ([^\s⚡,]+)(?:⚡| with | using |, |$)`)
	tokensLine = lazyregexp.New(`^Tokens: [\d.,]+[kM]? sent, .*received\.|` +
		`^\d+ prompt tokens, \d+ completion tokens`)
	tokenCount = lazyregexp.New(`(\d[\d.,]*[kM]?) (sent|prompt|cache write|cache hit|cached|received|completion)`)
	costLine   = lazyregexp.New(`(?:Cost:|completion tokens,) \$([\d.]+) (?:message|request|cost)`)
	retryLine  = lazyregexp.New(`^Retrying in ([\d.]+) seconds\.\.\.$`)
	thinking   = lazyregexp.New(`(?s)-+\n► \*\*THINKING\*\*(.*?)-+\n► \*\*ANSWER\*\*`)
	// It would go on to sign in through a browser, and wait for minutes.
	noKey = lazyregexp.New(`^No LLM model was specified and no API keys|requires an OpenRouter API key`)
	// aider exits with 0 after each of these.
	trouble = lazyregexp.New(`(?m)litellm\.\w+: |^Traceback \(most recent|has hit a token limit|` +
		`^Only \d+ reflections allowed`)
)

const emptyAnswer = "Empty response received from LLM."

func (o *output) read(line string) {
	if cost := costLine().FindStringSubmatch(line); o.usage != nil && strings.HasPrefix(line, "Cost: ") && cost != nil {
		o.flushUsage(cost)
		return
	}
	o.flushUsage(nil)
	edited, isEdit := strings.CutPrefix(line, "Applied edit to ")
	switch {
	case !o.begun && noKey().MatchString(line):
		o.failure = agent.APIFailure(http.StatusUnauthorized, line)
	case !o.begun:
		o.readBanner(line)
	case tokensLine().MatchString(line):
		o.endAnswer(line)
	case retryLine().MatchString(line) && trouble().MatchString(o.said()):
		o.onRetry(line)
	case isEdit && o.answers > 0 && o.isFile(edited):
		o.changed = append(o.changed, filepath.Join(o.root, edited))
	case !slices.ContainsFunc(o.pending, func(s string) bool { return s != "" }) && o.isFile(line):
		// aider names each mentioned file as it adds that to the chat.
	default:
		o.pending = append(o.pending, line)
	}
}

// onRetry ends the run where the quota is spent, which aider would retry for a minute.
func (o *output) onRetry(line string) {
	complaint := o.complaint()
	o.pending = nil
	o.failure = agent.SpentQuotaIn(complaint, time.Time{}, time.Now())
	if o.failure != nil {
		return
	}
	wait, _ := time.ParseDuration(retryLine().FindStringSubmatch(line)[1] + "s")
	o.turn.Emit(agent.Retry(agentcli.Retry{Status: statusIn(complaint), Cause: complaint, Wait: wait}))
}

// statusIn returns the HTTP status that the name of an exception stands for, or 0.
func statusIn(said string) int {
	switch {
	case strings.Contains(said, "AuthenticationError"):
		return http.StatusUnauthorized
	case strings.Contains(said, "RateLimitError"):
		return http.StatusTooManyRequests
	default:
		return 0
	}
}

func (o *output) readBanner(line string) {
	if found := modelLine().FindStringSubmatch(line); found != nil {
		o.model = found[1]
	}
	o.pending = append(o.pending, line)
	o.greeted = o.greeted || strings.HasPrefix(line, "Aider v")
	if o.greeted && line == "" {
		o.begun, o.pending = true, nil
		o.turn.Emit(runtimes.SessionStarted{NativeID: o.id, Model: o.model})
	}
}

func (o *output) isFile(name string) bool {
	info, err := os.Stat(filepath.Join(o.root, name))
	return err == nil && info.Mode().IsRegular()
}

func (o *output) said() string { return strings.TrimSpace(strings.Join(o.pending, "\n")) }

// complaint returns what is pending from aider's first word of trouble on.
func (o *output) complaint() string {
	from := max(0, slices.IndexFunc(o.pending, trouble().MatchString))
	return strings.TrimSpace(strings.Join(o.pending[from:], "\n"))
}

func (o *output) endAnswer(line string) {
	text := o.said()
	o.pending = nil
	o.answers++
	message := strconv.Itoa(o.answers)
	if found := thinking().FindStringSubmatch(text); found != nil {
		o.parts.Complete(agentcli.Reasoning, message, strings.TrimSpace(found[1]))
		text = strings.TrimSpace(strings.Replace(text, found[0], "", 1))
	}
	if strings.HasPrefix(text, emptyAnswer) {
		o.failure = agent.APIFailure(0, text)
	} else {
		o.parts.Complete(agentcli.Text, message, text)
	}
	o.usage = new(usageIn(line, o.model))
	o.turn.Emit(runtimes.Context{UsedTokens: o.usage.Tokens()})
	if cost := costLine().FindStringSubmatch(line); cost != nil {
		o.flushUsage(cost)
	}
}

// usageIn reads a line that matches tokensLine.
func usageIn(line, model string) runtimes.Usage {
	counts := map[string]int64{}
	for _, found := range tokenCount().FindAllStringSubmatch(line, -1) {
		counts[found[2]] = tokens(found[1])
	}
	written, hit := counts["cache write"], counts["cache hit"]+counts["cached"]
	return runtimes.Usage{
		InputTokens:      max(0, counts["sent"]+counts["prompt"]-written-hit),
		OutputTokens:     counts["received"] + counts["completion"],
		CacheWriteTokens: written, CacheReadTokens: hit, Model: model,
	}
}

var asFloat = strings.NewReplacer(",", "", "k", "e3", "M", "e6")

// tokens reads a count such as "45", "12,345" or "2.3k".
func tokens(count string) int64 {
	value, _ := strconv.ParseFloat(asFloat.Replace(count), 64)
	return int64(math.Round(value))
}

func (o *output) flushUsage(cost []string) {
	if o.usage == nil {
		return
	}
	if cost != nil {
		amount, _ := strconv.ParseFloat(cost[1], 64)
		o.usage.CostUSD, o.usage.CostSource = &amount, runtimes.CostReported
	}
	o.turn.Emit(*o.usage)
	o.usage = nil
}

// finish returns why the run failed, if it did.
func (o *output) finish(ending agentcli.Ending) error {
	o.flushUsage(nil)
	switch said := o.said(); {
	case o.failure != nil:
		return o.failure
	case trouble().MatchString(said):
		spent := agent.SpentQuotaIn(o.complaint(), time.Time{}, time.Now())
		return cmp.Or(spent, agent.APIFailure(statusIn(said), o.complaint()))
	case !ending.Exit.Success() || o.answers == 0:
		ending.Stderr = cmp.Or(strings.TrimSpace(ending.Stderr), said)
		return ending.Premature()
	case said != "":
		o.turn.Emit(runtimes.Notice{Code: runtimes.NoticeWarning, Message: said})
	}
	return nil
}
