package desktop

import (
	"fmt"
	"os"
	"strings"

	"github.com/paddock-app/paddock/app/internal/logfile"
	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/store"
)

// A question is a native dialog. To decline is the default, and the only choice
// where there is no offer.
type question struct{ heading, detail, offer, decline string }

func aboutQuitting(live int) question {
	heading := "A run is still going"
	if live > 1 {
		heading = fmt.Sprintf("%d runs are still going", live)
	}
	return question{heading, "Quitting stops each run and the processes that it started. What was said so far is kept.", "Stop and quit", "Keep working"}
}

func aboutEdits() question {
	return question{
		heading: "A form has changes", detail: "They are not saved.", offer: "Discard and quit", decline: "Keep editing",
	}
}

func aboutStore(err error) question {
	q := question{"Paddock can’t open its database", problem.StoreFix(err), "Try again", "Quit"}
	switch problem.TroubleOf(err) {
	case problem.StoreLocked:
		q.heading = "Paddock’s database is in use"
	case problem.StoreDamaged:
		q.heading, q.offer = "Paddock’s database is damaged", "Repair"
		q.detail = "A repair saves all that can be read, and says what was lost. " +
			"The damaged file stays in its folder under another name."
	case problem.StoreNewer:
		q.heading, q.offer = "This database is from a newer Paddock", ""
		q.detail += " The file has not been changed."
	}
	q.detail += "\n\nCause: " + err.Error() + "\nLog: " + logfile.Path(os.Environ())
	return q
}

func aboutRepair(repair store.Repair) question {
	detail := fmt.Sprintf("Sessions: %d. Nothing was lost.", repair.Sessions)
	if len(repair.Lost) > 0 && repair.Sessions == 0 {
		detail = "No session could be read. What the agents still have comes back by itself. " +
			"If you have a backup, restore it in Settings."
	} else if len(repair.Lost) > 0 {
		detail = fmt.Sprintf("Sessions: %d, of which %d have lost something. Some of these may be lost: %s.\n\n"+
			"What the agents still have comes back by itself. If you have a backup, restore it in Settings.",
			repair.Sessions, len(repair.Incomplete), strings.Join(repair.Lost, "; "))
	}
	detail += "\n\nThe damaged file: " + repair.Kept
	return question{heading: "The database is repaired", detail: detail, offer: "Open Paddock", decline: "Quit"}
}

func aboutFailedRepair(err error) question {
	return question{
		heading: "The database was not repaired", detail: "Cause: " + err.Error(), offer: "Try again", decline: "Quit",
	}
}
