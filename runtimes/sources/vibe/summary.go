package vibe

import (
	"path/filepath"

	"github.com/paddock-app/paddock/runtimes/internal/reading"
	"github.com/paddock-app/paddock/runtimes/transcript"
)

// A summary is a session's meta.json.
type summary struct {
	SessionID, ParentSessionID, Title string
	StartTime, EndTime                reading.Time
	Environment                       struct{ WorkingDirectory string }
	Stats                             struct {
		SessionPromptTokens, SessionCompletionTokens int64
		InputPricePerMillion, OutputPricePerMillion  float64
	}
	Config struct {
		ActiveModel string
		Models      []struct{ Name, Alias string }
	}
}

// summaryOf takes the path of any file in the session's folder.
func summaryOf(path string) summary {
	return reading.Optional[summary](reading.Beside(path, "meta.json"))
}

func isSubagents(path string) bool { return reading.NameAbove(path, 2) == "agents" }

func (s *summary) describe(source transcript.Source, b *transcript.Batch) {
	b.Dir, b.Title, b.Blank = s.Environment.WorkingDirectory, s.Title, true
	if isSubagents(source.Path) {
		b.NativeID, b.Subagent = summaryOf(reading.Above(source.Path, 2)).SessionID, source.Name
	} else {
		b.NativeID, b.ForkOf = s.SessionID, s.ParentSessionID
	}
}

// usage leaves out the parent's tokens, which a session that began with a rewind or a summary counts on from.
func (s *summary) usage(source transcript.Source) transcript.Usage {
	u := transcript.Usage{
		Model: s.Config.ActiveModel, Input: s.Stats.SessionPromptTokens, Output: s.Stats.SessionCompletionTokens,
	}
	for _, model := range s.Config.Models {
		if model.Alias == s.Config.ActiveModel {
			u.Model = model.Name
		}
	}
	if before := s.parent(source).Stats; u.Input >= before.SessionPromptTokens &&
		u.Output >= before.SessionCompletionTokens {
		u.Input -= before.SessionPromptTokens
		u.Output -= before.SessionCompletionTokens
	}
	perMillion := float64(u.Input)*s.Stats.InputPricePerMillion + float64(u.Output)*s.Stats.OutputPricePerMillion
	u.CostUSD = reading.Cost(perMillion / 1e6)
	return u
}

// parent looks among the folders, whose names end with the start of their session's id.
func (s *summary) parent(source transcript.Source) summary {
	const shortID = 8
	if len(s.ParentSessionID) < shortID {
		return summary{}
	}
	glob := "*_" + filepath.Base(s.ParentSessionID[:shortID]) + "/meta.json"
	files, _ := transcript.Files(transcript.Pattern{Dir: reading.Above(source.Path, 2), Glob: glob})
	for _, file := range files {
		if parent := summaryOf(file.Path); parent.SessionID == s.ParentSessionID {
			return parent
		}
	}
	return summary{}
}
