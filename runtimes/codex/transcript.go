package codex

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A rolloutParser reads three formats. A paginated rollout has the conversation as
// completed items. An older one has it as events and as what was sent to the model,
// and a fork of it replays its parent's lines with nothing to mark them. The oldest is
// bare: it has only what was sent.
type rolloutParser struct {
	Begun, Paginated, Bare bool
	// Migrated is set in the turns that Codex has converted from the older format. Their
	// commands have no items, and they are read as they were before, under the same keys.
	Migrated bool
	// Itemised is set once usage has come by request, and no longer as a total.
	Itemised bool
	// Occupied is set once a record was more than bookkeeping.
	Occupied bool
	// Reviewing is set in a review's own rollout, and in its parent's while it goes on.
	Reviewing, IsReview bool
	// InScript is set where the model's latest call is a script that calls the tools.
	InScript    bool
	OwnFrom     int64
	Model, Tier string
	// Scope is the turn, else the oldest thread that is replayed. With the counts,
	// it makes keys that a replay shares.
	Scope      string
	HasTurnIDs bool
	Prompts    int
	// Turns lists the prompts that a rollback could take back.
	Turns    []transcript.Position
	Total    execTokens
	Refusals refusalFinder
	// Images are those that were just sent. The prompt's own record follows, and may have only their paths.
	Images []string

	source transcript.Source
	others otherRollouts
}

func (p *rolloutParser) Line(line []byte, b *transcript.Batch) error {
	if p.Bare {
		return p.bareLine(line, b)
	}
	r, err := transcript.Decode[record](line)
	if err != nil || r.Ordinal < p.OwnFrom {
		return err
	}
	b.Timestamp(r.Timestamp)
	if !p.Begun && r.Type == "" && r.ID != "" && r.Timestamp != "" {
		p.Begun, p.Bare = true, true
		p.Scope = r.ID
		b.NativeID, b.Blank = r.ID, true
		return nil
	}
	p.Occupied = p.Occupied || !r.isBookkeeping()
	b.Blank = !p.Occupied
	if len(r.Payload.TurnID) > 16 { // The oldest versions count turns from 0.
		p.Scope, p.HasTurnIDs = r.Payload.TurnID, true
	}
	if p.hasItems() {
		p.callWithoutItem(&r, b)
	}
	switch r.Type {
	case "session_meta":
		p.meta(&r.Payload, b)
	case "turn_context":
		p.Model = cmp.Or(r.Payload.Model, p.Model)
		b.Dir = cmp.Or(b.Dir, r.Payload.Dir)
		p.Reviewing = false
	case "token_usage_record":
		p.Itemised = true
		b.Step(p.Scope, cmp.Or(r.Payload.ResponseID, r.Timestamp))
		p.bill(r.Payload.Usage, r.Payload.Model, b)
	case "event_msg":
		p.event(&r.Payload, b)
	case "response_item":
		p.response(&r.Payload, b)
	case "compacted":
		b.Say(transcript.Notice, compacted)
	}
	return nil
}

func (p *rolloutParser) hasItems() bool { return p.Paginated && !p.Migrated }

func (p *rolloutParser) meta(m *payload, b *transcript.Batch) {
	p.Scope = m.ID
	if p.Begun {
		return
	}
	p.Begun = true
	p.Paginated = m.HistoryMode == "paginated"
	p.OwnFrom = m.OwnFrom
	if p.Paginated {
		p.Scope = cmp.Or(m.ForkOf, m.ID) // A migration drops the parent's header.
	}
	b.NativeID = cmp.Or(m.ID, b.NativeID)
	b.Dir, b.ForkOf = m.Dir, m.ForkOf
	if isRulesDir(m.Dir) {
		b.Dir = "" // The first turn names the real one.
	}
	if from := p.others.cutFrom(m, b.Here().At); from != 0 {
		b.TakeBack(transcript.Position{At: from})
	}
	if len(m.Source.Parts) == 0 {
		return
	}
	subagent, parent := m.Source.Parts[0].Subagent, m.Parent
	p.IsReview = subagent.Text == "review"
	switch {
	case m.RootID != "" && m.RootID != m.ID:
		parent = m.RootID
	case len(subagent.Parts) > 0:
		parent = cmp.Or(subagent.Parts[0].Spawn.Parent, parent)
	case p.IsReview && parent == "":
		parent = p.others.parentOfReview(m, b.Here().At)
	}
	if parent != "" {
		b.NativeID, b.Subagent = parent, m.ID
		b.ForkOf = ""
	}
}

func (p *rolloutParser) event(e *payload, b *transcript.Batch) {
	switch e.Type {
	case "token_count":
		p.count(e.Info.Total, e.Info.Last, b)
	case "thread_settings_applied":
		p.Tier = tierOf(e.Settings.Tier)
	case "task_complete":
		b.Say(transcript.Failure, transcript.StripColours(e.Error.Message))
	case "turn_aborted":
		p.Reviewing = false
		b.Say(transcript.Notice, "The turn was interrupted.")
	case "thread_rolled_back":
		p.rollBack(e.RolledBack, b)
	case "entered_review_mode":
		p.enterReview(e.ReviewHint, b)
	case "exited_review_mode":
		p.Reviewing = false
	case "item_completed":
		if e.Item != nil {
			p.item(e.Item, b)
		}
	default:
		if !p.Paginated {
			p.olderEvent(e, b)
		}
	}
}

func (p *rolloutParser) olderEvent(e *payload, b *transcript.Batch) {
	switch e.Type {
	case "user_message":
		p.olderPrompt(e.Message, b)
	case "agent_message":
		b.Say(transcript.Answer, e.Message)
	case "patch_apply_end":
		if p.InScript {
			edit := storedItem{Type: "FileChange", ID: e.CallID, Changes: e.Changes}
			edit.addEdit(!e.Success, b)
		}
	}
}

func (p *rolloutParser) olderPrompt(text string, b *transcript.Batch) {
	p.Prompts++
	b.Step(p.Scope, strconv.Itoa(p.Prompts), text)
	if !isInjected(text) {
		p.Turns = append(p.Turns, b.Here())
	}
	p.prompt(text, b)
}

func (p *rolloutParser) item(it *storedItem, b *transcript.Batch) {
	converted := strings.HasPrefix(it.ID, "item-")
	if p.Paginated && (converted || it.Type == "UserMessage") {
		p.Migrated = converted
	}
	switch {
	case it.Type == "EnteredReviewMode":
		p.enterReview(it.ReviewHint, b)
	case it.Type == "ExitedReviewMode":
		p.Reviewing = false
	case p.hasItems() && it.Type == "UserMessage":
		b.Step(p.Scope, it.ID)
		p.prompt(join(it.Content), b)
	case p.hasItems():
		b.Step(p.Scope, it.ID)
		it.add(b)
	case it.Type == "Plan", p.Migrated && it.Type == "AgentMessage":
		it.add(b)
	case p.Migrated && it.Type == "UserMessage":
		text := ""
		if len(it.Content.Parts) > 0 {
			text = it.Content.Parts[0].Text // Images come after it.
		}
		p.olderPrompt(text, b)
	case p.Migrated && p.InScript && it.Type == "FileChange":
		it.addEdit(it.Status != "completed", b)
	}
}

func (p *rolloutParser) response(item *payload, b *transcript.Batch) {
	p.Images = item.sentImages()
	if item.Name != "" && item.Name != "wait" {
		p.InScript = item.Name == "exec"
	}
	switch {
	case item.Type == "agent_message" && b.Subagent != "": // Its task, from another agent.
		b.Say(transcript.Prompt, join(item.Content))
	case item.Type == "agent_message": // A subagent's report.
		b.Say(transcript.Notice, join(item.Content))
	case !p.hasItems():
		item.sent(b)
	}
	if item.Name == "exec" {
		addScriptedPlan(item, b)
	}
}

// enterReview adds the command, which Codex keeps only as a hint of what to review.
func (p *rolloutParser) enterReview(hint string, b *transcript.Batch) {
	p.Reviewing = true
	b.Step(p.Scope, "review", strconv.Itoa(p.Prompts), hint)
	b.Say(transcript.Prompt, strings.TrimSpace("/review "+hint))
}

func (p *rolloutParser) rollBack(turns int, b *transcript.Batch) {
	turns = min(turns, len(p.Turns))
	if turns <= 0 {
		return
	}
	kept := len(p.Turns) - turns
	b.TakeBack(p.Turns[kept])
	p.Turns = p.Turns[:kept]
	if p.HasTurnIDs {
		p.Prompts -= turns // As after a migration, which drops them.
	}
}

// count bills a running total only when it has moved, since it is also repeated.
func (p *rolloutParser) count(total, last execTokens, b *transcript.Batch) {
	if p.Itemised || total == p.Total || total == (execTokens{}) {
		return
	}
	if last == (execTokens{}) {
		last = execTokens(total.since(p.Total))
	}
	if !p.Reviewing {
		p.Total = total
	}
	if p.Reviewing || p.IsReview { // Some versions write a review's counts into both rollouts.
		b.Step("review", b.Dir, time.UnixMilli(b.Here().At).UTC().Format(time.DateOnly), fmt.Sprint(total))
	} else {
		b.Step(p.Scope, fmt.Sprint(total))
	}
	p.bill(last, "", b)
}

func (p *rolloutParser) bill(counts execTokens, model string, b *transcript.Batch) {
	usage := counts.stored(cmp.Or(model, p.Model))
	usage.Tier = p.Tier
	b.Bill(usage)
}

// tierOf returns "" for the standard tier. OpenAI has two names for the faster one.
func tierOf(setting string) string {
	switch setting {
	case "default", "auto":
		return ""
	case "fast":
		return "priority"
	default:
		return setting
	}
}
