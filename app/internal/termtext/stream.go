package termtext

import (
	"strings"
	"unicode/utf8"
)

// longestBlock bounds what is rendered again for each piece of text.
const longestBlock = 16 << 10

// A Stream renders Markdown as it arrives. It hands out each line once nothing that follows can
// change it, so that the line can go to the terminal's scrollback.
type Stream struct {
	// Verbatim is for text that is no Markdown, such as a command's output.
	Verbatim bool

	partial    string // The line that has not ended.
	block      string // The lines that are not rendered yet.
	afterBlank bool
	fence      string // What closes the code block that is open.
	language   string
	started    bool
}

// Write adds text, and returns the lines that it finishes.
func (s *Stream) Write(text string, width int) (lines []string) {
	rest := s.partial + text
	for {
		end := strings.IndexByte(rest[:min(len(rest), longestBlock)], '\n') + 1
		if end == 0 && len(rest) > longestBlock {
			end = breakPoint(rest)
		}
		if end == 0 {
			s.partial = rest
			return lines
		}
		lines = append(lines, s.line(strings.TrimRight(rest[:end], "\r\n"), width)...)
		rest = rest[end:]
	}
}

func breakPoint(text string) int {
	if space := strings.LastIndexByte(text[:longestBlock], ' '); space > 0 {
		return space + 1
	}
	end := longestBlock
	for end > longestBlock-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// Rest returns the lines that would follow if the text ended here.
func (s *Stream) Rest(width int) (lines []string) {
	ended := *s
	if ended.partial != "" {
		lines = ended.line(ended.partial, width)
	}
	return append(lines, ended.endBlock(width)...)
}

func (s *Stream) line(line string, width int) (lines []string) {
	if s.Verbatim {
		return []string{Plain.Paint(line)}
	}
	trimmed := strings.TrimSpace(line)
	if s.fence != "" {
		isMarker := strings.HasPrefix(trimmed, s.fence) && strings.Trim(trimmed, s.fence[:1]) == ""
		if isMarker && !strings.HasPrefix(line, "    ") {
			s.fence = ""
			return nil
		}
		return []string{codeLine(s.language, line)}
	}
	if fence, language := opensFence(line); fence != "" {
		lines = s.endBlock(width)
		s.fence = fence
		s.language = language
		return append(lines, s.gap()...)
	}
	startsBlock := s.afterBlank && trimmed != "" && line[0] != ' ' && line[0] != '\t'
	if startsBlock || len(s.block) > longestBlock {
		lines = s.endBlock(width)
	}
	s.block += line + "\n"
	s.afterBlank = trimmed == ""
	return lines
}

func opensFence(line string) (fence, language string) {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, "`") {
		return "", ""
	}
	return line[:len(line)-len(info)], strings.TrimSpace(info)
}

func (s *Stream) endBlock(width int) []string {
	lines := Markdown(s.block, width)
	s.block = ""
	if len(lines) == 0 {
		return nil
	}
	return append(s.gap(), lines...)
}

// gap returns the empty line that goes before each block but the first.
func (s *Stream) gap() []string {
	if s.started {
		return []string{""}
	}
	s.started = true
	return nil
}
