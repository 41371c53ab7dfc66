package test

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"kscout/test/cluster"
)

func TestTheDemoOpensAndItsVerdictsLeadToTheBlockingRecord(t *testing.T) {
	t.Parallel()
	e := start(t, 80, 24, command(t, "demo")).see("demo +3 brokers", "app-logs", "customers .* compact", "payments", "reviews-ko")
	e.press("5").see("▸! billing +stalled", "log-indexer +falling behind", "sensor-archiver +catching up", "review-digest +no members", "shipping +ok")
	// With the 5, that is three keys from launch.
	e.press("\r").see("stalled: no commit in orders/", "lag over the last", "billing-1")
	e.press("\r").see("▸.* order-28000 .*◂ billing")
	e.press("\r").see(`"amount": "N/A"`)
	e.press("q")
	if status, err := e.Wait(cluster.Patience); err != nil || status != 0 {
		t.Errorf("exit status %d, %v", status, err)
	}
}

func TestTheDemoServesOtherClients(t *testing.T) {
	t.Parallel()
	server := command(t, "demo", "--serve")
	out, err := server.StdoutPipe()
	cluster.Must(t, err)
	cluster.Must(t, server.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	cluster.Must(t, err)
	brokers := strings.TrimSpace(line)
	if list := strings.Split(brokers, ","); len(list) != 3 || !cluster.OnLoopback(list) {
		t.Fatalf("the first line is %q", line)
	}
	if r := run(t, "-C", "-b", brokers, "-t", "reviews-ko", "-e", "--where", "배송"); !strings.Contains(r.out, "배송") || !strings.Contains(r.out, `\ubc30\uc1a1`) {
		t.Errorf("Korean text, plain and escaped: got %.200q, %s", r.out, r.err)
	}
	if r := run(t, "-C", "-b", brokers, "-t", "payments", "--from", "latest", "-c", "2"); strings.Count(r.out, "payment_id") != 2 {
		t.Errorf("live transactions: got %q, %s", r.out, r.err)
	}
	cluster.Must(t, server.Process.Signal(os.Interrupt))
	cluster.Must(t, server.Wait())
}
