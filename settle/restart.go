package settle

import (
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Where a withdrawal would take out a large part of the knowledge base, working everything out
// afresh is cheaper, so that no edit costs much more than a load. Costs are counted in falls. One fall is
// taking out a belief with no search for another support, and a search costs [tuning.SearchCost] of them.

// account is what the withdrawals of one settle have cost.
type account struct {
	spent     int
	questions int  // rows that may have rested on a retracted rule, or on a guard that has shut
	forecast  bool // has been made, and is not made again
	restarted bool
}

func isLarge(falls, rows int) bool { return falls > rows/4+tuning.RestartSlack }

// tooLarge reports whether the settle is to restart, for what has been withdrawn and what is waiting to be.
func (w *withdrawer) tooLarge() bool {
	suspects, doomed := w.net.Waiting()
	falls, rows := w.spent+suspects*tuning.SearchCost+doomed, w.Program.Store.Rows()
	w.restarted = w.restarted || w.large(falls, rows)
	if !w.restarted && !w.forecast && falls > rows/32 {
		w.forecastBy(tuning.ForecastMidway)
	}
	return w.restarted
}

// questioned counts a row whose support has been looked at, and reports whether to go on looking.
func (w *withdrawer) questioned() bool {
	w.questions++
	if w.questions%tuning.SuspectsPerCheck == 0 && w.net.Undermined() && w.Program.Store.Switches.Use(tuning.RestartWhileFinding) {
		return !w.tooLarge()
	}
	return !w.restarted
}

// forecastTooLarge looks ahead if many rows have been questioned, which cost more than that does.
func (w *withdrawer) forecastTooLarge() bool {
	if !w.forecast && w.questions > w.Program.Store.Rows()/1024 {
		w.forecastBy(tuning.ForecastSuspects)
	}
	return w.restarted
}

// forecastBy decides to restart if a sample of supports says that the withdrawal will be large.
func (w *withdrawer) forecastBy(when tuning.Optimisation) {
	rows := w.Program.Store.Rows()
	weight := func(n jtms.Node) int {
		if w.sole(n) {
			return 1
		}
		return tuning.SearchCost
	}
	w.forecast = true
	w.restarted = rows >= tuning.WorthForecasting && w.Program.Store.Switches.Use(when) && w.large(w.net.Forecast(weight, rows/16), rows)
}
