package machine

import (
	"time"

	"github.com/paddock-app/paddock/test/internal/modelserver"
)

// The story that the demo and the screenshots tell: a script with a bug, and the
// prompts that Story answers.
const (
	StoryFile = "project/total.sh"
	StoryText = "#!/bin/sh\nsum=1\nfor n in \"$@\"; do sum=$((sum + n)); done\necho \"$sum\"\n"

	StoryFix      = "total.sh is off by one. Fix it."
	StoryReview   = "Review total.sh"
	StoryFollowUp = "What did you change?"
)

func says(text string, call *modelserver.Call) modelserver.Reply {
	return modelserver.Reply{Text: modelserver.Words(text), Call: call, Delay: 25 * time.Millisecond}
}

// Story is the model's part.
var Story = map[string][]modelserver.Reply{
	StoryFix: {
		{
			Reasoning: modelserver.Words("A constant error points to the starting value."),
			Text:      modelserver.Words("I'll read it first."),
			Call:      &modelserver.Call{Name: "Read", Input: `{"file_path":"total.sh"}`},
			Delay:     25 * time.Millisecond,
		},
		says("The sum starts at 1.", &modelserver.Call{
			Name: "Edit", Input: `{"file_path":"total.sh","old_string":"sum=1","new_string":"sum=0"}`,
		}),
		says("Now to check it.", &modelserver.Call{Shell: "sh total.sh 2 3"}),
		says("Fixed: `total.sh 2 3` prints **5**.", nil),
	},
	StoryReview: {
		says("Trying it with no arguments.", &modelserver.Call{Shell: "sh total.sh"}),
		says("It is correct, also for an empty list.", nil),
	},
	StoryFollowUp: {says("One line: `sum=1` became `sum=0`.", nil)},

	ShopPrompt: shopFirstTry,
	ShopRetry:  shopSecondTry,
}
