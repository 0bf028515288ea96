package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/tms/tms/internal/durable/database"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/edn"
)

func backupCommand() command {
	return copyCommand(database.Backup, "wrote %s, a backup of %s at transaction %d\n", command{
		name: "backup", summary: "copy an SQLite knowledge base to a new file",
		detail: `Writes all that the database holds to one new file that only you can read, and
checks it. The database may be in use. For PostgreSQL, use pg_dump.`,
		examples: []string{"tms backup --db kb.db monday.db"},
	})
}

func restoreCommand() command {
	return copyCommand(database.Restore, "restored %s to %s, which is now at transaction %d\n", command{
		name: "restore", summary: "replace an SQLite knowledge base with a backup",
		detail: `Checks the backup, and then replaces all that the database holds with it, in one
step. The database may be in use, missing or damaged, and its servers follow.
Never copy or move a file over a database: SQLite's log would outlive it.`,
		examples: []string{"tms restore --db kb.db monday.db"},
	})
}

// copyCommand completes a command that copies between --db and a file. Its message takes the
// file, the database and the transaction.
func copyCommand(transfer func(ctx context.Context, address, path string) (int64, error), message string, cmd command) command {
	cmd.usage, cmd.formats, cmd.files = "--db PATH FILE", request.Formats(), oneWord
	cmd.define = func(fs *pflag.FlagSet) func(*call) error {
		address := fs.String("db", "", "the SQLite database is at `PATH`")
		return func(c *call) error {
			if len(c.words) == 0 || c.words[0] == "" || !fs.Changed("db") {
				return option.Usagef("%s needs --db and a FILE, as in: %s", cmd.name, cmd.examples[0])
			}
			transaction, err := transfer(c.ctx, *address, c.words[0])
			if err != nil {
				return addressUsage(err)
			}
			result := struct {
				Backup      string `json:"backup"`
				Transaction int64  `json:"transaction"`
			}{c.words[0], transaction}
			return c.print(request.Textf(result, message, edn.Printable(result.Backup), edn.Printable(*address), transaction))
		}
	}
	return cmd
}
