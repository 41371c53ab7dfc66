// Package tui is the explorer's root model: layout, focus and routing.
package tui

import (
	"context"
	"errors"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"kscout/config"
	"kscout/kafka"
	"kscout/kafka/browse"
	"kscout/kafka/worker"
	"kscout/keymap"
)

// Options is what the explorer starts with.
type Options struct {
	Client  *kafka.Client
	Config  *config.Config
	Context config.Context
	Keys    *keymap.Map
	Zone    *time.Location
	ASCII   bool
	// View is opened first, if it has a topic.
	View   browse.View
	Input  io.Reader
	Output io.Writer
}

// Run shows the explorer until the user quits or ctx ends.
func Run(ctx context.Context, options Options) error {
	jobs := worker.New(ctx)
	defer jobs.Close()
	program := tea.NewProgram(newApp(options, jobs),
		tea.WithContext(ctx), tea.WithInput(options.Input), tea.WithOutput(options.Output),
		tea.WithoutSignalHandler(), tea.WithFilter(keepWidthMethod))
	if _, err := program.Run(); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// keepWidthMethod stops the renderer from switching to another way of counting
// cells than the one that lines were laid out with.
func keepWidthMethod(_ tea.Model, msg tea.Msg) tea.Msg {
	if report, ok := msg.(tea.ModeReportMsg); ok && report.Mode == ansi.ModeUnicodeCore {
		return nil
	}
	return msg
}
