package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// completionPatience is how long a shell is kept waiting for a trace to load.
const completionPatience = 3 * time.Second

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

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	// This fails only for a flag that is missing or already has its function.
	_ = cmd.RegisterFlagCompletionFunc(name, complete)
}

// completeArguments completes a file, and then perhaps the name of one of its tables.
func (in *invocation) completeArguments(takesName bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		switch {
		case len(args) == 0:
			return nil, cobra.ShellCompDirectiveDefault
		case takesName && !slices.Contains(tableNames(), args[len(args)-1]):
			// What is no table's name may be another file.
			if tables, directive := in.fromTrace(view.TableNames)(cmd, args, word); tables != nil || word == "" {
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
func (in *invocation) fromTrace(list view.Lister) cobra.CompletionFunc {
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
