package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// completionPatience is how long a shell is kept waiting for a trace to load.
const completionPatience = 3 * time.Second

// A lister gives the words that may follow, from the trace named on the line.
type lister func(ctx context.Context, s *view.Session) []string

func newCompletion() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use: "completion SHELL", Short: "Print the script that completes commands in bash, zsh, fish or powershell",
		Example: "  source <(tracetui completion bash)\n  tracetui completion fish >~/.config/fish/completions/tracetui.fish",
		Args:    argumentAnd(0), ValidArgsFunction: fixed(shells),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, w := cmd.Root(), cmd.OutOrStdout(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(w, true)
			case "zsh":
				return root.GenZshCompletion(w)
			case "fish":
				return root.GenFishCompletion(w, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(w)
			}
			return oneOf("shell", args[0], shells)
		},
	}
}

func fixed(words []string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// completeFlag leaves a flag to complete the names of files if it has no function.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if complete != nil {
		// This fails only for a flag that is missing or already has its function.
		_ = cmd.RegisterFlagCompletionFunc(name, complete)
	}
}

// completer returns nil for view.NoNames.
func (in *invocation) completer(names view.Names) cobra.CompletionFunc {
	listers := map[view.Names]lister{
		view.EventNames: eventNames, view.FieldNames: in.fieldNames, view.KeyNames: in.keyNames,
		view.ColumnNames: in.columnNames, view.TaskNames: taskNames, view.LaneNames: laneNames,
		view.TableNames: supportedTables, view.OuterKeyNames: in.outerKeyNames,
	}
	if list, found := listers[names]; found {
		return in.fromTrace(list)
	}
	return nil
}

// completeArguments completes a file, and then perhaps the name of one of its tables.
func (in *invocation) completeArguments(takesName bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		switch {
		case len(args) == 0:
			return nil, cobra.ShellCompDirectiveDefault
		case takesName && !slices.Contains(tableNames(), args[len(args)-1]):
			// What is no table's name may be another file.
			if tables, directive := in.fromTrace(supportedTables)(cmd, args, word); tables != nil || word == "" {
				return tables, directive
			}
			return nil, cobra.ShellCompDirectiveDefault
		case cmd.Flags().Lookup("start") != nil:
			return nil, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

// attachDescending has cobra complete "--sort -m" as "--sort=-m": it takes "-m" for a flag.
func attachDescending(args []string) []string {
	if n := len(args); n > 2 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) && args[n-2] == "--sort" {
		return append(slices.Clone(args[:n-2]), "--sort="+args[n-1])
	}
	return args
}

// fromTrace completes the last name in a word such as "comm,p" or "pid=ne".
func (in *invocation) fromTrace(list lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) (words []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// Reading a pipe would take its bytes from the command itself.
		if info, err := os.Stat(args[0]); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		if last := args[len(args)-1]; len(args) > 1 && slices.Contains(tableNames(), last) {
			in.View.Query.Table = last
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
		defer cancel()
		session, err := view.Open(ctx, view.Source{Path: args[0]})
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		typed := word[:strings.LastIndexAny(word, ",=( *<>&|!")+1]
		for _, name := range list(ctx, session) {
			// Shells evaluate what they are given, so a name that needs quotes is not offered.
			if text.ShellWord(name) == name && strings.HasPrefix(typed+name, word) {
				words = append(words, typed+name)
			}
		}
		slices.Sort(words)
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
	}
}

func supportedTables(_ context.Context, s *view.Session) (names []string) {
	for _, t := range s.Supported() {
		names = append(names, t.Name)
	}
	return names
}

func eventNames(_ context.Context, s *view.Session) (names []string) {
	for _, typ := range s.Trace.Types() {
		names = append(names, typ.Name(), typ.System()+":"+typ.Name())
	}
	return names
}

func laneNames(_ context.Context, s *view.Session) []string { return s.NumericFields() }

func taskNames(_ context.Context, s *view.Session) (names []string) {
	for thread := range model.Thread(s.Trace.Threads()) {
		names = append(names, s.Trace.Names(thread)...)
	}
	return names
}

func (in *invocation) fieldNames(_ context.Context, s *view.Session) []string {
	trace := s.Trace
	return trace.AttributeNames(slices.Concat(trace.Lookup(in.Pair.Start), trace.Lookup(in.Pair.Stop), trace.Lookup(in.View.Query.Event))...)
}

// statistics renders the table that the line asks for so far, or returns nil.
func (in *invocation) statistics(ctx context.Context, s *view.Session) *view.Report {
	v := view.View{Subject: view.Table}
	v.Query.Table, v.Query.Event = in.View.Query.Table, in.View.Query.Event
	if in.Pair.Start != "" {
		v.Query.Pair = &in.Pair
	}
	if r, err := s.Render(ctx, v); err == nil && r.Result != nil {
		return r
	}
	return nil
}

func (in *invocation) keyNames(ctx context.Context, s *view.Session) []string {
	if r := in.statistics(ctx, s); r != nil {
		return r.Result.Names()
	}
	return in.fieldNames(ctx, s)
}

func (in *invocation) outerKeyNames(ctx context.Context, s *view.Session) []string {
	in.View.Query = query.Query{Table: in.View.Query.Within}
	in.Pair = query.Pair{}
	return in.keyNames(ctx, s)
}

func (in *invocation) columnNames(ctx context.Context, s *view.Session) (names []string) {
	if r := in.statistics(ctx, s); r != nil {
		for _, c := range r.Sheet.Columns {
			names = append(names, c.Name, "-"+c.Name)
		}
	}
	return names
}
