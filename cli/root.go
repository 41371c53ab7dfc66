// Package cli holds the flags and subcommands, and starts the explorer.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"kscout/kafka/format"
)

// Exit statuses other than success.
const (
	exitFailure     = 1
	exitInterrupted = 130
)

// Streams are the process's standard files.
type Streams struct{ In, Out, Err *os.File }

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

// Run runs one command line and returns its exit status.
func Run(ctx context.Context, args []string, streams Streams) int {
	root := newRoot(streams)
	root.SetArgs(args)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	switch err := root.ExecuteContext(ctx); {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return 0
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	default:
		fmt.Fprintln(streams.Err, "kscout:", format.Safe(err.Error()))
		return exitFailure
	}
}

func newRoot(streams Streams) *cobra.Command {
	global := &globalFlags{streams: streams}
	var read readFlags
	var pipe pipeFlags
	root := &cobra.Command{
		Use:   "kscout",
		Short: "Explore Apache Kafka in a terminal, or read it in a pipe",
		Example: `  kscout demo                                 try it on an embedded cluster
  kscout -b kafka-1:9092                      open the explorer
  kscout -b kafka-1:9092 -t orders            open it on a topic's newest records
  kscout -C -b kafka-1:9092 -t orders --newest 10
  kscout -C -b kafka-1:9092 -t orders --from -15m -e --where order-5530`,
		Version:       version(),
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			piped := !isTerminal(streams.Out)
			if !pipe.consume && piped && (!isTerminal(streams.In) || read.topic == "") {
				return errors.New("the explorer needs a terminal; to read a topic into a pipe or a file, pass -C -t TOPIC")
			}
			if !pipe.consume && !piped {
				if err := pipe.refuse(cmd.Flags()); err != nil {
					return err
				}
			}
			session, err := global.connect()
			if err != nil {
				return err
			}
			defer session.client.Close()
			if pipe.consume || piped {
				return consume(cmd.Context(), session, &read, &pipe)
			}
			return explore(cmd.Context(), session, &read)
		},
	}
	root.Flags().SortFlags = false
	root.PersistentFlags().SortFlags = false
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	pipe.register(root.Flags())
	read.register(root.Flags())
	root.Flags().BoolP("version", "V", false, "print the version")
	global.register(root.PersistentFlags())
	root.AddCommand(newDemo(global), newLag(global))
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}
