package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tms/tms/internal/front/option"
)

// parse fills in c from the command line. It leaves c.action nil if cobra has done all there is
// to do, as for --help and for a shell that asks for completions.
func (c *call) parse(args []string) error {
	if err := checkAddresses(args); err != nil {
		return err
	}
	// Only a command that is named gets its flags, since declaring them all would slow every start.
	c.root = c.newRoot(func(name string) bool { return slices.Contains(args, name) })
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		allowEveryFlag(c.root)
	}
	c.root.RunE = func(root *cobra.Command, words []string) error {
		switch {
		case len(words) > 0: // cobra looks for no command after --
			if err := checkCommand(words[0]); err != nil {
				return err
			}
			return c.parse(slices.Concat(words[:1], args[:len(args)-len(words)], words[1:]))
		case slices.Equal(args, []string{"--version"}):
			return c.parse([]string{"version"})
		case root.Flags().NFlag() > 0:
			return option.Usagef("a flag needs a command, as in: tms load FILE --profile")
		}
		return root.Help()
	}
	c.root.SetArgs(append([]string{}, args...)) // for nil, cobra would take those of the process
	c.root.SetOut(c.term.Out)
	c.root.SetErr(c.term.Console)
	return c.root.Execute()
}

// cobra is to list the commands in the order of their table.
func init() { cobra.EnableCommandSorting = false }

// newRoot returns the commands as cobra has them. The one that it executes fills in c.
func (c *call) newRoot(needsFlags func(name string) bool) *cobra.Command {
	root := &cobra.Command{
		Use: "tms COMMAND [FILE…] [FORM…] [FLAG…]", Short: "keep track of what follows, and say why", Long: overview,
		Example: "  tms load birds.edn\n  tms explain '(flies Opus)'\n  tms help query",
		Args:    cobra.ArbitraryArgs, SilenceErrors: true, SilenceUsage: true, DisableFlagsInUseLine: true,
	}
	root.Flags().SetInterspersed(false) // so that a misspelt command is reported, and not its flags
	root.SetFlagErrorFunc(flagError)
	root.SetUsageTemplate("Usage: {{.UseLine}}\n\n{{range .Commands}}  {{rpad .Name 11}} {{.Short}}\n{{end}}\nExamples:\n{{.Example}}\n")
	for _, cmd := range commands() {
		sub := &cobra.Command{
			Use: cmd.synopsis(), Short: cmd.summary, Long: cmd.detail, Example: "  " + strings.Join(cmd.examples, "\n  "),
			ValidArgsFunction: cmd.complete, DisableFlagsInUseLine: true,
			Run: func(*cobra.Command, []string) {}, // cobra completes only what it could run
		}
		root.AddCommand(sub)
		if cmd.name == "help" {
			root.SetHelpCommand(sub)
		}
		if needsFlags(cmd.name) {
			c.bind(sub, cmd)
		}
	}
	return root
}

// bind gives sub the flags and the help of cmd.
func (c *call) bind(sub *cobra.Command, cmd command) {
	groups, run := cmd.flagGroups(&c.settings)
	sub.Flags().SortFlags = false
	for _, g := range groups {
		sub.Flags().AddFlagSet(g.FlagSet)
	}
	sub.Flags().VisitAll(func(f *pflag.Flag) {
		if choices := f.Annotations[option.Choices]; choices != nil { // this fails only for a flag that sub lacks
			_ = sub.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		} else if f.Name == "in" {
			_ = sub.RegisterFlagCompletionFunc(f.Name, completeContexts)
		}
	})
	sub.SetHelpFunc(func(*cobra.Command, []string) {
		fmt.Fprintf(sub.OutOrStdout(), "Usage: %s\n\n%s\n\nExamples:\n%s\n", sub.UseLine(), sub.Long, sub.Example)
		for _, g := range groups {
			option.WriteHelp(sub.OutOrStdout(), g.title, g.FlagSet)
		}
	})
	enter := func() {
		c.command, c.flags = cmd, sub.Flags()
		if cmd.name != "help" {
			c.term.Help = "tms help " + cmd.name
		}
	}
	sub.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { enter(); return flagError(sub, err) })
	sub.RunE = func(_ *cobra.Command, args []string) error {
		enter()
		c.action = run
		return c.sortArguments(args)
	}
}

// allowEveryFlag lets any flag stand before the command. To find that, cobra must know which of them take a value.
func allowEveryFlag(root *cobra.Command) {
	root.InitDefaultHelpFlag()
	root.Flags().Bool("version", false, "print the version")
	for _, cmd := range commands() {
		for _, f := range cmd.allFlags() {
			if root.Flags().Lookup(f.Name) == nil {
				root.Flags().StringP(f.Name, f.Shorthand, "", f.Usage)
				root.Flags().Lookup(f.Name).NoOptDefVal = f.NoOptDefVal
			}
		}
	}
}

// flagError is [option.Fault] that knows the flags of the other commands.
func flagError(sub *cobra.Command, err error) error {
	if sub.Flags().Changed("help") { // as by -help
		return pflag.ErrHelp
	}
	if e, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := cmp.Or(e.GetSpecifiedShortnames(), e.GetSpecifiedName())
		for _, cmd := range commands() {
			if sub.Flags().Lookup(name) == nil && slices.ContainsFunc(cmd.allFlags(), func(f *pflag.Flag) bool { return f.Name == name }) {
				return option.Usagef("--%s is not a flag of this command, but of tms %s", name, cmd.name)
			}
		}
	}
	return option.Fault(err, sub.Flags())
}
