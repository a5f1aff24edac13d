package history

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAnswerIsFencedIfItHasHTMLOrWouldSwallowTheNext(t *testing.T) {
	withBackticks := strings.NewReplacer("'", "`").Replace
	for _, text := range []string{
		"<img src=x>", "a <b>c</b>", "<!-- open", "'''go\nopen",
		"    '''\n<img src=x>\n    '''",  // Indented code is no fence.
		"- a\n  '''\n<img src=x>\n  '''", // A fence ends with its list item.
		"'''\ncode\n    '''",             // This one is too deep to close it.
		"'a\nb' <img src=x> 'c\nd'",
		"'''\rcode\r'''\r<img src=x>\n'''",
		"| a | b |\n|---|---|\n| 'x|<img src=x>' |",
	} {
		assert.False(t, selfContained(withBackticks(text)), text)
	}
	for _, text := range []string{
		"", "Plain **words**", "a < b", "Use '<div>'.", "'''html\n<div>\n'''", "1. Do:\n   '''html\n   <div>\n   '''",
	} {
		assert.True(t, selfContained(withBackticks(text)), text)
	}
}
