package test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/test/cluster"
)

func TestPipeRanges(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 3, 9)
	group := cluster.Name("g")
	topic.Commit(group, map[int32]int64{0: 2, 2: 1})
	for args, want := range map[string]string{
		"-e":                                   "v0 v1 v2 v3 v4 v5 v6 v7 v8",
		"-c 2":                                 "v0 v1",
		"-e -p 1":                              "v1 v4 v7",
		"-e -p 0,2 --from 1":                   "v3 v5 v6 v8",
		"-e --from -1":                         "v6 v7 v8",
		"-e --from 0:2,1:1":                    "v4 v6 v7",
		"-e --from latest":                     "",
		"-e --from 99":                         "",
		"--to 1":                               "v0 v1 v2",
		"--from 1 --to 1:99":                   "v4 v7",
		"-e --from group:" + group:             "v5 v6 v8",
		"--to group:" + group:                  "v0 v2 v3",
		"--newest 4":                           "v5 v6 v7 v8",
		"--newest 4 -c 1":                      "v5",
		"--newest 2 --to 2":                    "v4 v5",
		"--newest 99 --from 2":                 "v6 v7 v8",
		"-e --where v4":                        "v4",
		`-c 1 -f %p/%o/%K/%S/%T/%t`:            fmt.Sprintf("0/0/-1/2/%d/%s", noon.UnixMilli(), topic.Name),
		"-c 1 --value-format hex":              "7630",
		"-e --value-format hex --where 7638":   "7638",
		"--newest 1 --value-format int16 -p 0": "30262",
	} {
		t.Run(args, func(t *testing.T) {
			consume(t, c, topic, append(strings.Fields(args), "--ordered")...).wantLines(t, want)
		})
	}
}

func TestEndOfLog(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	t.Run("the last offset is a marker", func(t *testing.T) {
		topic := c.Topic(1)
		x := topic.Transactor()
		x.Produce(cluster.Record(0, "v1", noon)).End(true)
		x.Produce(cluster.Record(0, "v2", noon)).End(false)
		topic.Settle()
		r := consume(t, c, topic, "-e")
		r.wantLines(t, "v1")
		r.wantNotice(t, "transaction markers and aborted records took 3 offsets")
		consume(t, c, topic, "--newest", "1").wantLines(t, "v1")
		consume(t, c, topic, "-e", "--uncommitted").wantLines(t, "v1 v2")
		explore(t, c, "-t", topic.Name).see("end of log").rows("v1")
	})
	t.Run("a transaction is open", func(t *testing.T) {
		topic := c.Topic(1)
		topic.Values(0, noon, "v1")
		topic.Transactor().Produce(cluster.Record(0, "v2", noon))
		topic.Values(0, noon, "v3")
		const why = "an open transaction holds back 2 offsets in partition 0"
		r := consume(t, c, topic, "-e")
		r.wantLines(t, "v1")
		r.wantNotice(t, why)
		explore(t, c, "-t", topic.Name).see(why).rows("v1").press("f").field("Uncommitted").press(" \r").rows("v1", "v2", "v3")
	})
	t.Run("retention emptied the partition", func(t *testing.T) {
		topic := c.Topic(1, "retention.ms=1000")
		topic.Values(0, noon, "v1", "v2")
		if c.Fake != nil {
			c.Fake.ApplyRetention()
		}
		cluster.Eventually(t, "retention", func() bool { return topic.Starts()[0] == 2 })
		const why = "retention or a deletion removed every record"
		r := consume(t, c, topic, "-e")
		r.wantLines(t, "")
		r.wantNotice(t, why)
		explore(t, c, "-t", topic.Name).see("no records: " + why)
	})
	t.Run("producers keep writing", func(t *testing.T) {
		topic := c.Topic(1)
		padding := strings.Repeat("x", 1000)
		topic.Values(0, noon, slices.Repeat([]string{padding}, 2000)...)
		command := command(t, "-C", "-b", c.Address(), "-t", topic.Name, "-e")
		out, err := command.StdoutPipe()
		cluster.Must(t, err)
		cluster.Must(t, command.Start())
		// The pipe holds the command up in mid-read, while more is written.
		lines, count := bufio.NewScanner(out), 0
		for ; lines.Scan(); count++ {
			if count%500 == 0 {
				topic.Values(0, noon, "later")
			}
		}
		if err := command.Wait(); err != nil || count != 2000 {
			t.Errorf("%d lines, %v", count, err)
		}
		e := explore(t, c, "-t", topic.Name).see("end of log")
		topic.Values(0, noon.Add(time.Hour), "v1")
		e.see("~1 new").rows().press("j").see("end of log").rows("v1")
	})
	t.Run("nothing was ever written", func(t *testing.T) {
		topic := c.Topic(2)
		consume(t, c, topic, "-e").wantLines(t, "")
		explore(t, c, "-t", topic.Name).see("the topic is empty")
	})
}

func TestNewestN(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	const n = 5
	check := func(t *testing.T, topic *cluster.Topic) {
		all := cluster.Sorted(topic.Read())
		var want []string
		for _, r := range all[len(all)-n:] {
			want = append(want, string(r.Value))
		}
		for range 3 {
			consume(t, c, topic, "--newest", fmt.Sprint(n)).wantLines(t, strings.Join(want, " "))
		}
		explore(t, c, "-t", topic.Name, "--newest", fmt.Sprint(n)).see("count reached").rows(slices.DeleteFunc(want, func(v string) bool { return v == "roll" })...)
	}
	t.Run("one partition holds them all", func(t *testing.T) {
		topic := numbered(c, 4, 400)
		topic.Values(2, noon.Add(time.Hour), values(1000, 1300)...)
		check(t, topic)
	})
	t.Run("partitions of 0, 1, N and N+1 with equal timestamps", func(t *testing.T) {
		topic := c.Topic(4)
		for partition, count := range []int{0, 1, n, n + 1} {
			for i := range count {
				topic.Produce(cluster.Record(int32(partition), fmt.Sprintf("v%d.%d", partition, i), noon.Add(time.Duration(min(i, 3))*time.Second)))
			}
		}
		check(t, topic)
	})
	t.Run("compaction left wide gaps", func(t *testing.T) {
		topic := c.Topic(2, cluster.Compacted...)
		var records []*kgo.Record
		for i, text := range values(0, 20_000) {
			r := cluster.Record(int32(i%2), text, time.Now().Add(time.Duration(i-30_000)*time.Millisecond))
			if r.Key = []byte("same"); i < 6 || i == 9001 {
				r.Key = r.Value
			}
			records = append(records, r)
		}
		topic.Produce(records...)
		topic.Compact()
		check := consume(t, c, topic, "--newest", "7")
		check.wantLines(t, "v4 v5 v9001 v19998 v19999 roll roll")
		explore(t, c, "-t", topic.Name).see("start of log", "v0 +v0", "v9001 +v9001", "same +v19999")
	})
	t.Run("more than fits in memory", func(t *testing.T) {
		topic := c.Topic(2)
		var records []*kgo.Record
		for i := range 100 {
			records = append(records, cluster.Record(int32(i%2), fmt.Sprint(i, strings.Repeat(" ", 500_000)), noon.Add(time.Duration(i)*time.Second)))
		}
		topic.Produce(records...)
		consume(t, c, topic, "--newest", "90").wantLines(t, strings.ReplaceAll(strings.Join(values(10, 100), " "), "v", ""))
	})
}

func TestTime(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 2, 6)
	for _, k := range []struct {
		args []string
		want string
	}{
		{[]string{"--from", "1969-01-01"}, "v0 v1 v2 v3 v4 v5"},
		{[]string{"--from", "2999-01-01"}, ""},
		{[]string{"--to", "2999-01-01"}, "v0 v1 v2 v3 v4 v5"},
		{[]string{"--from", "2025-06-01 12:00:02", "--to", "2025-06-01 12:00:04"}, "v2 v3"},
		{[]string{"--tz", "Asia/Seoul", "--from", "2025-06-01 21:00:04"}, "v4 v5"},
		{[]string{"--tz", "-03:00", "--from", "2025-06-01T12:00:04Z"}, "v4 v5"},
		{[]string{"--from", fmt.Sprint("@", noon.UnixMilli()+4001)}, "v5"},
	} {
		consume(t, c, topic, append(k.args, "-e", "--ordered")...).wantLines(t, k.want)
	}

	e := explore(t, c, "-t", topic.Name, "--tz", "Asia/Seoul").see(`2025-06-01 21:00:05.000 .* v5`, "KST")
	e.press("o2025-06-01 21:00:04.000").see("→ 2025-06-01 21:00:04.000 KST").press("\r").rows("v4", "v5")
	e.press("o2001-01-01\r").see("▸.* v0", "start of log")
	e.press("o2999-01-01\r").see("▸.* v5", "no record at or after that position")

	t.Run("timestamps that run backwards", func(t *testing.T) {
		topic := c.Topic(1)
		for i, second := range []int{1, 5, 2, 9, 6, 3} {
			topic.Produce(cluster.Record(0, fmt.Sprint("v", i), noon.Add(time.Duration(second)*time.Second)))
		}
		between := []string{"--from", "2025-06-01 12:00:03", "--to", "2025-06-01 12:00:07"}
		consume(t, c, topic, between...).wantLines(t, "v1 v4 v5")
		consume(t, c, topic, append(between, "--trust-timestamps")...).wantLines(t, "v1")
	})
	t.Run("a deletion hid the first segment that is late enough", func(t *testing.T) {
		topic := c.Topic(1, "segment.ms=500")
		for i := range 3 {
			topic.Produce(cluster.Record(0, fmt.Sprint("v", i), noon.Add(time.Duration(i)*time.Minute)))
		}
		topic.DeleteBefore(0, 1)
		consume(t, c, topic, "-e", "--from", "2025-01-01").wantLines(t, "v1 v2")
	})
}

func TestThePipeKeepsEveryByte(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(1)
	topic.Produce(
		&kgo.Record{Headers: []kgo.RecordHeader{{Key: "h"}, {Key: "h", Value: []byte{}}, {Key: "h", Value: []byte("null")}}},
		&kgo.Record{Key: []byte{}, Value: []byte{}},
		&kgo.Record{Key: []byte("null"), Value: []byte("\x1b[2J\xff\r")},
	)
	if got := consume(t, c, topic, "-e", "-f", `%K %S [%s] %h\n`).out; got != "-1 -1 [] h=NULL,h=,h=null\n0 0 [] \n4 6 [\x1b[2J\xff\r] \n" {
		t.Errorf("got %q", got)
	}
	e := start(t, 80, 24, command(t, "-C", "-b", c.Address(), "-t", topic.Name, "-e")).see(`\\x1b\[2J\\xff\\r`, "end of")
	if bytes.Contains(e.Output(), []byte("\x1b[2J")) {
		t.Error("a record's escape sequence reached the terminal")
	}
}

func TestAFollowPrintsPromptlyAndEndsCleanly(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(2)
	topic.Values(0, noon, "before")
	for name, end := range map[string]func(*os.Process, func() error) error{
		"an interrupt":  func(p *os.Process, _ func() error) error { return p.Signal(os.Interrupt) },
		"a closed pipe": func(_ *os.Process, closePipe func() error) error { return closePipe() },
	} {
		command := command(t, "-C", "-b", c.Address(), "-t", topic.Name)
		var errOut bytes.Buffer
		command.Stderr = &errOut
		out, err := command.StdoutPipe()
		cluster.Must(t, err)
		cluster.Must(t, command.Start())
		lines := bufio.NewScanner(out)
		lines.Scan()
		for topic.Values(1, noon, name); lines.Text() != name; {
			if !lines.Scan() {
				t.Fatalf("the output ended: %s", &errOut)
			}
		}
		cluster.Must(t, end(command.Process, out.Close))
		topic.Values(1, noon, "after")
		if err := command.Wait(); err != nil || errOut.Len() > 0 {
			t.Errorf("after %s: %v, %q", name, err, &errOut)
		}
	}
}

// closedPort is a loopback address that this test held and then let go.
func closedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	cluster.Must(t, err)
	cluster.Must(t, listener.Close())
	return listener.Addr().String()
}

func TestBadInputGetsOneClearLine(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 2, 2)
	closed := closedPort(t)
	read := "-C -b " + c.Address() + " -e -t " + topic.Name
	for args, want := range map[string]string{
		"-C -t x -b " + closed:             "cannot reach " + closed + ": connection refused",
		"lag -b " + closed:                 "cannot reach " + closed,
		read + "x":                         "does not exist; did you mean " + topic.Name,
		read + " --from soon":              `--from: "soon" is not a position`,
		read + " --from 14:30":             "has no partition 14: it has 2 partitions, counted from 0; for a time write @14:30",
		read + " --from 5 --to 2":          "--from is after --to",
		read + " --from group:nobody":      `group "nobody" has no commit`,
		read + " -p 0 --from 1:0":          "names none of the chosen partitions",
		read + " -p 7":                     "has no partition 7",
		read + " --newest 0":               "--newest: 0 is less than 1",
		read + " --value-format yaml":      `unknown format "yaml"`,
		read + " --value-format int64":     "2 records did not fit the format",
		read + " --where size>9":           "conditions on fields are not supported",
		read + " --tz Mars/Olympus":        "unknown zone",
		read + " -f %z":                    `unknown format token "%z"`,
		read + " --config /no/such/file":   "cannot read the config",
		read + " --bogus":                  "unknown flag: --bogus",
		"-C -b " + c.Address():             "-C needs a topic",
		"-C -t x":                          "pass -b HOST:PORT",
		"-t x -b " + c.Address():           "pass -C",
		"lag nobody -b " + c.Address():     `group "nobody" does not exist`,
		"lag --wait-below 0 -b " + closed:  "no lag is below that",
		"lag --timeout 1s -b " + closed:    "--timeout needs --wait-below",
		"-C -t x -b 127.0.0.1:notanumber ": "bad broker address",
	} {
		r := run(t, append(strings.Fields(args), "--read-only")...)
		if lines := strings.Split(strings.TrimSpace(r.err), "\n"); r.status != 1 || !strings.Contains(lines[len(lines)-1], want) || strings.Count(r.err, "kscout:") != 1 {
			t.Errorf("%s: exit status %d and %q, want %q", args, r.status, r.err, want)
		}
	}
	if topics, err := c.Admin.ListTopics(c.Context()); err != nil || topics.Has(topic.Name+"x") {
		t.Errorf("reading a misspelt topic created it (%v)", err)
	}
}

func TestAPartialReadPrintsTheRestAndFails(t *testing.T) {
	t.Parallel()
	c := cluster.StartFake(t)
	topic := numbered(c, 2, 4)
	c.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Partitions: []int32{1}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	r := run(t, "-C", "-b", c.Address(), "-t", topic.Name, "-e")
	r.wantLines(t, "v0 v2")
	if r.wantNotice(t, "partial read, missing offsets 0 to 1 of partition 1: access to the topic is denied"); r.status != 1 {
		t.Errorf("exit status %d", r.status)
	}
	explore(t, c, "-t", topic.Name).see("partial read").rows("v0", "v2").press("/v\r").see("2 found", "partial read").gone("complete")
}
