package test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/test/cluster"
	"kscout/test/terminal"
)

func TestTopicsFilterSortAndConfigs(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	stem := cluster.Name("s")
	c.NamedTopic(stem+"-a", 1).Values(0, noon, "x")
	busy := c.NamedTopic(stem+"-b", 4, "retention.ms=259200000000", "min.insync.replicas=1")
	busy.Values(2, noon, values(0, 1500)...)
	c.NamedTopic("_"+stem, 1)

	e := explore(t, c).see("2 Topics", "internal hidden").press("/", stem).see("╰ 2 (of [\\d,]+ )?topics")
	e.press("\r").see(stem + `-a +~1 .* forever +ok.*\n.*` + stem + `-b +~1.5k +[\d.]+ KiB +0/s +4 +1 +3000d +ok`)
	e.press("s").see("RECORDS▼", `▸`+stem+`-b .*\n.*`+stem+"-a")
	e.press("i").see("_" + stem + " +0 ")
	busy.Values(0, noon, values(0, 500)...)
	e.see(stem + `-b +~2.0k +[\d.]+ KiB +[1-9]\d*/s`)
	e.press("c").see("Configs · "+busy.Name, `retention.ms +259200000000 \(3000d\) +topic`)
	e.press(terminal.Escape, "\r").see("4 Messages · " + busy.Name).press(terminal.Escape).see("2 Topics")
}

func TestCountsAreMarkedAsEstimates(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	compacted := c.Topic(1, cluster.Compacted...)
	for range 9 {
		compacted.Produce(&kgo.Record{Key: []byte("k"), Value: []byte("v")})
	}
	compacted.Compact()
	transactional := c.Topic(1)
	transactional.Transactor().Produce(cluster.Record(0, "v", noon)).End(true)
	transactional.Settle()
	for _, topic := range []*cluster.Topic{compacted, transactional} {
		offsets := fmt.Sprint("~", topic.Ends()[0]-topic.Starts()[0])
		e := explore(t, c).press("/", topic.Name, "\r").see(topic.Name + " +" + offsets + " ")
		e.press("3").see("3 Partitions · "+topic.Name, " "+offsets+" +▇")
	}
}

func TestPartitionsShowSkewAndOpenAlone(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(20)
	topic.Values(1, noon, values(0, 7)...)
	topic.Values(4, noon, values(10, 17)...)
	topic.Values(9, noon, "v20")
	e := explore(t, c, "-t", topic.Name).press("3").see("20 partitions", `▸ 0 .* 0 +│`, `│  4 .* 0 +7 .* ~7 ▇{8,}│`, `│  9 .* ~1 ▇{1,4} `, "9.3x the mean")
	e.press("jjjj\r").see("partition 4").rows(values(10, 17)...)
	topic.DeleteBefore(4, 5)
	e.press(terminal.Escape).see(`▸ 4 .* 5 +7 .* ~2 ▇`)
}

func TestBrokers(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	numbered(c, 3, 3)
	e := explore(t, c).press("1").see("1 Brokers", "controller", `\d (B|KiB|MiB) `)
	for _, address := range c.Brokers {
		e.see(regexp.QuoteMeta(address))
	}
	e.press("\r").see("Configs · broker").press("/retention.ms\r").see("log.retention.ms")
}

func TestADeniedCallBlanksOnlyItsOwnCells(t *testing.T) {
	t.Parallel()
	c := cluster.StartFake(t)
	topic := numbered(c, 1, 3)
	c.Fake.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeLogDirs}, TopLevel: true, Err: kerr.ClusterAuthorizationFailed, Count: -1},
		kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1},
	)
	e := explore(t, c).see(topic.Name+` +~3 +\? +\S+ +1 +1 +\? +ok`, "access to the topic is denied")
	e.press("1").see("no disk figures: access to the cluster is denied", "controller")
}

func TestAnUnknownTopicIsNamedInPlaceAndShowsOnceItExists(t *testing.T) {
	t.Parallel()
	c := cluster.StartFake(t)
	c.NamedTopic("orders", 1)
	e := explore(t, c, "-t", "ordres").see(`topic "ordres" does not exist; did you mean orders\?`)
	c.NamedTopic("ordres", 1).Values(0, noon, "v1")
	e.see("v1|~1 new")
}

func TestASilentClusterIsNeverShownAsEmptyAndRecovers(t *testing.T) {
	t.Parallel()
	closed := closedPort(t)
	start(t, 80, 24, command(t, "-b", closed)).see("cannot reach "+closed+": connection refused", "not responding")

	c := cluster.StartFake(t)
	topic := numbered(c, 3, 3)
	e := explore(t, c, "-t", topic.Name).press("t").see("tailing")
	thaw := make(chan struct{})
	c.Fake.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		c.Fake.SleepControl(func() { <-thaw })
		return nil, nil, false
	})
	e.see("not responding for", "╰ .*not responding").rows(values(0, 3)...)
	e.press("2").see(`╰ \d+s old: not responding|loading`, topic.Name).press("4").see("not responding")
	close(thaw)
	topic.Values(0, noon.AddDate(0, 0, 1), "v3")
	e.gone("not responding").see("tailing").rows(values(0, 4)...)
}

func TestRebindingReachesFooterHelpAndPalette(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 1, 1)
	path := filepath.Join(t.TempDir(), "config.toml")
	cluster.Must(t, os.WriteFile(path, fmt.Appendf(nil, `default_context = "prod"
[context.prod]
brokers = [%q]
read_only = true
[[topic]]
value_format = "hex"
[keys]
tail = ["F"]
`, c.Address()), 0o600))
	e := start(t, 80, 24, command(t, "--config", path, "-t", topic.Name)).see("prod · read-only", "F tail", "7630")
	e.press("tF").see("tailing").press("F").gone("tailing")
	e.press("?/tail\r").see("Help", "F +Turn tail on or off").press("?").see("4 Messages")
	e.press(":tai").see("▸tail +F ").press("\r").see("tailing")
	e.press(":wrap\r").see("this pane has no use for wrap")
	e.press(":quit\r")
	if status, err := e.Wait(cluster.Patience); err != nil || status != 0 {
		t.Errorf("exit status %d, %v", status, err)
	}
}

func TestEveryScreenSurvivesEverySize(t *testing.T) {
	t.Parallel()
	e := start(t, 1, 1, command(t, "demo", "-t", "orders"))
	e.until("the first frame", func(string) bool { return strings.Contains(string(e.Output()), "\x1b[?1049h") })
	tour := []string{"1", "\r", "2", "c", "3", "5", "\r", "v", "4", "\r", "v", "G", "?", "4", "f", terminal.Escape, ":", terminal.Escape, "o", "x", terminal.Escape}
	for _, size := range [][2]int{{1, 1}, {2, 3}, {5, 5}, {200, 4}, {4, 60}, {30, 8}, {110, 22}, {160, 45}} {
		cluster.Must(t, e.Resize(size[0], size[1]))
		e.press(tour...).press("/", fmt.Sprint("size", size[0]), "\r")
		cluster.Must(t, e.Resize(120, 35))
		e.see(fmt.Sprint("no record matches size", size[0]), "1 Brokers", "2 Topics", "3 Partitions").press(terminal.Escape).see("order-")
	}
}

func TestASCIIAndNoColor(t *testing.T) {
	t.Parallel()
	command := command(t, "demo", "--ascii", "-t", "orders")
	command.Env = append(command.Env, "NO_COLOR=1")
	e := start(t, 160, 45, command).see("4 Messages", `>\d\d`).press("5").see("billing", "lag over").press("f").see("Offset mode")
	output := string(e.Output())
	if i := strings.IndexFunc(output, func(r rune) bool { return r > '~' && r != 'ã' }); i >= 0 {
		t.Errorf("not ASCII: %.20q", output[i:])
	}
	if color := regexp.MustCompile(`\x1b\[(\d*;)*[349][0-8](;\d*)*m`).FindString(output); color != "" {
		t.Errorf("a colour was sent: %q", color)
	}
}

func TestAHangUpEndsTheExplorer(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	e := explore(t, c, "-t", numbered(c, 1, 1).Name).press("t").see("tailing")
	cluster.Must(t, e.Command.Process.Signal(syscall.SIGHUP))
	if _, err := e.Wait(cluster.Patience); err != nil || !strings.Contains(string(e.Output()), "\x1b[?1049l") {
		t.Errorf("the terminal was not restored: %v", err)
	}
}
