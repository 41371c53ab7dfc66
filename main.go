// Command kscout explores Apache Kafka in a terminal and reads it in a pipe.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // A bastion may have no zone files.

	"kscout/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// After the first signal a second one kills, in case shutting down is stuck.
	context.AfterFunc(ctx, stop)
	// A closed pipe then comes as a write error, which ends a command quietly.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
