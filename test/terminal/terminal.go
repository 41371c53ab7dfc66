// Package terminal runs a program in a pseudo-terminal and reads its screen.
package terminal

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Keys that are not text.
const (
	Enter    = "\r"
	Tab      = "\t"
	Up       = "\x1b[A"
	Down     = "\x1b[B"
	Right    = "\x1b[C"
	Left     = "\x1b[D"
	PageUp   = "\x1b[5~"
	PageDown = "\x1b[6~"
	// Escape is spelt as the kitty protocol does, so that it never merges with the next key.
	Escape    = "\x1b[27u"
	ClearLine = "\x15"
	Interrupt = "\x03"
)

// Terminal is a running program and its screen.
type Terminal struct {
	Command *exec.Cmd

	pty     *os.File
	exited  chan struct{}
	changed chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	output   []byte
}

// Start runs a command in a window of the given size.
func Start(command *exec.Cmd, width, height int) (*Terminal, error) {
	file, err := pty.StartWithSize(command, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		return nil, err
	}
	t := &Terminal{Command: command, pty: file, emulator: vt.NewEmulator(width, height), exited: make(chan struct{}), changed: make(chan struct{}, 1)}
	// The emulator answers the program's queries, as a real terminal would.
	go func() { _, _ = io.Copy(file, t.emulator) }()
	go func() {
		defer close(t.exited)
		_, _ = io.Copy(t, file)
		_ = command.Wait()
	}()
	return t, nil
}

// Write takes the program's output.
func (t *Terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output = append(t.output, data...)
	select {
	case t.changed <- struct{}{}:
	default:
	}
	return t.emulator.Write(data)
}

// Type sends keys.
func (t *Terminal) Type(keys ...string) error {
	_, err := t.pty.WriteString(strings.Join(keys, ""))
	return err
}

// Resize changes the window.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(width, height)
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Screen is the text that is showing.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String()
}

// Cell is what is at one place on the screen.
func (t *Terminal) Cell(x, y int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if cell := t.emulator.CellAt(x, y); cell != nil {
		return cell.Content
	}
	return ""
}

// Output is every byte that the program has written.
func (t *Terminal) Output() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output
}

// Await returns the first screen that passes a test.
func (t *Terminal) Await(timeout time.Duration, test func(screen string) bool) (string, error) {
	deadline := time.After(timeout)
	for over := ""; ; {
		screen := t.Screen()
		switch {
		case test(screen):
			return screen, nil
		case over != "":
			return screen, fmt.Errorf("%s; the screen is:\n%s", over, screen)
		}
		select {
		case <-t.changed:
		case <-t.exited:
			over = "the program ended"
		case <-deadline:
			over = "gave up after " + timeout.String()
		}
	}
}

// Wait returns the program's exit status, or an error if it is still running after the timeout.
func (t *Terminal) Wait(timeout time.Duration) (int, error) {
	select {
	case <-t.exited:
		return t.Command.ProcessState.ExitCode(), nil
	case <-time.After(timeout):
		return 0, fmt.Errorf("the program is still running; the screen is:\n%s", t.Screen())
	}
}

// Close kills the program.
func (t *Terminal) Close() {
	_ = t.Command.Process.Kill()
	<-t.exited
	_ = t.pty.Close()
}
