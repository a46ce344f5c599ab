package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tracetui/ui/internal/tui/keys"
)

// newManual makes the command that packages get their man page from.
func newManual() *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the man page", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), manual(cmd.Root()))
			return err
		},
	}
}

// roff escapes text. The zero-width \& keeps a line that starts with a dot or a quote from being a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "^", `\(ha`, "~", `\(ti`, "\n", "\n\\&").Replace(text)
}

// manual is one page for all commands, made from their help and the explorer's keys.
func manual(root *cobra.Command) string {
	var page strings.Builder
	item := func(name, meaning string) { fmt.Fprintf(&page, ".TP\n.B %s\n%s\n", roff(name), roff(meaning)) }
	verbatim := func(text string) {
		if text != "" {
			fmt.Fprintf(&page, ".PP\n.nf\n%s\n.fi\n", roff(text))
		}
	}
	options := func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if value, usage := pflag.UnquoteUsage(f); f.Name != "help" {
				name := strings.TrimSpace("--" + f.Name + " " + value)
				if f.Shorthand != "" {
					name = "-" + f.Shorthand + ", " + name
				}
				item(name, usage)
			}
		})
	}
	root.InitDefaultVersionFlag()
	fmt.Fprintf(&page, ".TH TRACETUI 1 \"\" \"tracetui %s\"\n.SH NAME\ntracetui \\- %s\n.SH SYNOPSIS\n", root.Version, root.Short)
	verbatim("tracetui [FILE] [OPTIONS]\ntracetui COMMAND FILE [OPTIONS]")
	page.WriteString(".SH DESCRIPTION\n" + strings.ReplaceAll(roff(root.Long), "\n\\&\n", "\n.PP\n") + "\n")
	verbatim(root.Example)
	page.WriteString(".SH OPTIONS\n")
	options(root)
	page.WriteString(".SH COMMANDS\n")
	for _, cmd := range root.Commands() {
		if cmd.Example != "" {
			fmt.Fprintf(&page, ".SS %s\n%s\n", roff(cmd.Use), roff(cmd.Short+"."))
			_, list, _ := strings.Cut(cmd.Long, "\n\n")
			verbatim(list)
			options(cmd)
			verbatim(cmd.Example)
		}
	}
	page.WriteString(".SH KEYS\n")
	for _, group := range keys.Groups() {
		fmt.Fprintf(&page, ".SS %s\n", roff(group.Title))
		for _, act := range group.Actions {
			item(act.Help().Key, act.Help().Desc)
		}
	}
	page.WriteString(".SH ENVIRONMENT\n")
	item("NO_COLOR", "if not empty, the explorer uses no colour")
	page.WriteString(".SH SEE ALSO\n.BR trace\\-cmd (1),\n.BR perf (1)\n")
	return page.String()
}
