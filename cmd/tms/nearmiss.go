package main

import "github.com/tms/tms"

// answersOnce reports whether the command has all its input once its files are loaded, and answers
// from it. What a database holds can always be got out of it, so export and dump --db do not count.
func (c *call) answersOnce() bool {
	switch c.command.name {
	case "ask", "explain", "query", "report", "resolve", "whatif":
		return true
	case "dump":
		return !c.hasDatabase()
	case "load":
		watching, _ := c.flags.GetBool("watch")
		return !c.hasDatabase() && !watching
	}
	return false
}

// vetNames refuses the literals that read an empty relation by a slip, those of the queries
// included. Where more input may come, it only warns of them. It does its work once in a
// run, so it does none for the commands that a REPL borrows.
func (c *call) vetNames(queries ...*tms.Query) error {
	if c.vetted {
		return nil
	}
	c.vetted = true
	misses, err := c.engine.NearMisses(c.ctx, queries...)
	if err != nil {
		return err
	}
	var refusal tms.RefusalError
	const most = 20
	for _, f := range misses[:min(len(misses), most)] {
		if message := f.Message + "; " + f.Advice; c.answersOnce() {
			refusal.Faults = append(refusal.Faults, tms.Fault{Position: f.Position, Message: message})
		} else {
			c.console.warn(f.Position, message)
		}
	}
	if len(refusal.Faults) > 0 {
		return &refusal
	}
	return nil
}
