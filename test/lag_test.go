package test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kscout/test/cluster"
	"kscout/test/terminal"
)

type lagGroup struct {
	Group, State, Verdict, Type string
	Lag, Members                *int64
	Partitions                  []lagPartition
}

type lagPartition struct {
	Topic               string
	Partition           int32
	Committed, End, Lag *int64
	Expired             int64
	AgeMs               *int64 `json:"age_ms"`
	ClientID            string `json:"client_id"`
	Notes               []string
}

func number(n *int64) string {
	if n == nil {
		return "null"
	}
	return fmt.Sprint(*n)
}

func (p lagPartition) String() string {
	return fmt.Sprintf("committed %s, end %s, lag %s, expired %d %v", number(p.Committed), number(p.End), number(p.Lag), p.Expired, p.Notes)
}

func lagOf(t *testing.T, c *cluster.Cluster, group string) lagGroup {
	t.Helper()
	var groups []lagGroup
	cluster.Eventually(t, "group "+group, func() bool {
		r := run(t, "lag", group, "--json", "-b", c.Address())
		return r.status == 0 && json.Unmarshal([]byte(r.out), &groups) == nil && len(groups) == 1
	})
	return groups[0]
}

// member polls without end and commits nothing, until the test is over or leave is called.
func member(t *testing.T, c *cluster.Cluster, topic *cluster.Topic, id string, options ...kgo.Opt) (client *kgo.Client, leave func()) {
	client = c.Kgo(append(options, kgo.ClientID(id), kgo.ConsumeTopics(topic.Name), kgo.HeartbeatInterval(200*time.Millisecond))...)
	ctx, cancel := context.WithCancel(t.Context())
	var wait sync.WaitGroup
	wait.Go(func() {
		for ctx.Err() == nil {
			client.PollFetches(ctx)
		}
	})
	leave = func() {
		cancel()
		wait.Wait()
		client.Close()
	}
	t.Cleanup(leave)
	return client, leave
}

func TestLagIsNamedAndNeverNegativeOrInflated(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(6)
	hourAgo := time.Now().Add(-time.Hour)
	for partition := range int32(4) {
		topic.Values(partition, hourAgo, values(0, 10)...)
	}
	topic.DeleteBefore(2, 6)
	x := topic.Transactor()
	x.Produce(cluster.Record(4, "read", hourAgo)).End(true)
	x.Produce(cluster.Record(4, "aborted", hourAgo)).End(false)
	topic.Settle()
	x.Produce(cluster.Record(5, "open", hourAgo))
	group := cluster.Name("g")
	topic.Commit(group, map[int32]int64{0: 4, 2: 1, 3: 50, 4: 1, 5: 0})

	got := lagOf(t, c, group)
	for i, want := range []string{
		"committed 4, end 10, lag 6, expired 0 []",
		"committed null, end 10, lag null, expired 0 [no commit]",
		"committed 1, end 10, lag 4, expired 5 [5 expired unread]",
		"committed 50, end 10, lag 0, expired 0 [commit past the end]",
		"committed 1, end 4, lag 0, expired 0 [only transaction markers left]",
		"committed 0, end 1, lag 1, expired 0 [open transaction holds 1]",
	} {
		if got.Partitions[i].String() != want {
			t.Errorf("partition %d:\ngot  %s\nwant %s", i, got.Partitions[i], want)
		}
	}
	if age := got.Partitions[0].AgeMs; number(got.Lag) != "11" || got.Verdict != "losing data" || age == nil || *age/time.Hour.Milliseconds() != 1 && *age < 3_599_000 {
		t.Errorf("lag %s, verdict %q, age %s", number(got.Lag), got.Verdict, number(age))
	}
	if table := run(t, "lag", group, "-b", c.Address()).out; !regexp.MustCompile(`Empty +0 +11 +\S+ .* losing data: retention or a deletion took 5 offsets`).MatchString(table) {
		t.Errorf("the table is\n%s", table)
	}

	e := start(t, 120, 45, command(t, "-b", c.Address())).see("Topics").press("5/", group, "\r").see(group + " +losing data +11 ")
	e.press("\r").see("5 expired unread", "no commit", "commit past the end", "only transaction markers left", "open transaction holds 1")
	e.press("\r").see("partition 2", "▸.* 6 +v6 .*◂ "+group)
	e.press(terminal.Escape).see("Group " + group)
}

func TestLagFollowsProducersWhileNobodyConsumes(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(1, "retention.ms=3600000")
	topic.Values(0, time.Now().Add(-55*time.Minute), "v0")
	group := cluster.Name("g")
	topic.Commit(group, map[int32]int64{0: 0})

	e := explore(t, c, "-t", topic.Name).see("v0 .*◂ " + group).press("2").see("read by " + group)
	e.press("L").see("reading "+topic.Name, group+" +no members +1 +55m", `retention\s+(│\s+│\s+)?may`)
	topic.Values(0, time.Now(), values(1, 100)...)
	e.see("! "+group+" +no members +100 ", "while producers write")
}

func TestANewGroupAtLatestHasNoCommit(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 2, 10)
	group := cluster.Name("g")
	member(t, c, topic, "reader", kgo.ConsumerGroup(group), kgo.DisableAutoCommit(), kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()))
	explore(t, c).press("5/", group, "\r").see(group + " +ok +no commit").press("\r").see(`/1 +- +5 +- .*reader@.* no commit`)
	r := run(t, "lag", group, "-b", c.Address(), "--wait-below", "1", "--timeout", "1s", "--interval", "100ms")
	if r.wantNotice(t, "has no commit"); r.status != 1 {
		t.Errorf("exit status %d", r.status)
	}
}

func TestWaitBelowAndWatch(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 1, 10)
	group := cluster.Name("g")
	topic.Commit(group, map[int32]int64{0: 5})
	lagOf(t, c, group)
	args := []string{"lag", group, "-b", c.Address(), "--interval", "100ms", "--wait-below", "5"}
	r := run(t, append(args, "--timeout", "2s")...)
	if r.wantNotice(t, fmt.Sprintf("timed out after 2s: the lag of group %q is 5", group)); r.status != 1 {
		t.Errorf("exit status %d", r.status)
	}

	half := numbered(c, 2, 2)
	other := cluster.Name("g")
	half.Commit(other, map[int32]int64{0: 1})
	lagOf(t, c, other)
	run(t, "lag", other, "-b", c.Address(), "--wait-below", "5", "--timeout", "2s").wantNotice(t, "has no commit in "+half.Name+"/1, which holds records")

	watch := command(t, append(args, "--watch", "--json")...)
	out, err := watch.StdoutPipe()
	cluster.Must(t, err)
	cluster.Must(t, watch.Start())
	var lags []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var groups []lagGroup
		cluster.Must(t, json.Unmarshal(lines.Bytes(), &groups))
		if lags = append(lags, number(groups[0].Lag)); len(lags) == 2 {
			topic.Commit(group, map[int32]int64{0: 6})
		}
	}
	if err := watch.Wait(); err != nil || !slices.Equal(slices.Compact(lags), []string{"5", "4"}) {
		t.Errorf("lags %v, %v", lags, err)
	}
}

var protocols = map[string][]kgo.Opt{"classic": nil, "consumer": {kgo.ServerSideBalancer()}}

func TestAddingAConsumerShowsTheRebalanceAndTheNewAssignment(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	for kind, protocol := range protocols {
		t.Run(kind, func(t *testing.T) {
			topic := numbered(c, 2, 2)
			group := cluster.Name("g")
			topic.Commit(group, map[int32]int64{0: 1, 1: 1})
			options := append([]kgo.Opt{kgo.ConsumerGroup(group), kgo.DisableAutoCommit()}, protocol...)
			member(t, c, topic, "first", options...)
			e := start(t, 120, 45, command(t, "-b", c.Address())).see("Topics").press("5/", group, "\r").see(group + " +ok").press("\r")
			e.see("Stable · "+kind, "first .* "+topic.Name+" 0-1")
			_, leave := member(t, c, topic, "second", options...)
			e.see("second@127.0.0.1 joined", "rebalanced: 1 partition moved, 2 members", `/\d .* second@127.0.0.1`, "first .* "+topic.Name+` \d `)
			leave()
			e.see("second@127.0.0.1 left", "first .* "+topic.Name+" 0-1")
		})
	}
}

func kafkaScript(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("broker/kafka.sh", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("kafka.sh %v: %v: %s", args, err, out)
	}
	return string(out)
}

func TestOffsetsAgreeWithKafkasOwnTool(t *testing.T) {
	t.Parallel()
	c := cluster.StartReal(t)
	topic := numbered(c, 3, 100)
	for kind, protocol := range protocols {
		group := cluster.Name("g")
		options := append([]kgo.Opt{kgo.ConsumerGroup(group), kgo.DisableAutoCommit()}, protocol...)
		client, _ := member(t, c, topic, "live", options...)
		var ours lagGroup
		cluster.Eventually(t, "an assignment", func() bool {
			ours = lagOf(t, c, group)
			return ours.State == "Stable" && len(ours.Partitions) == 3 && ours.Partitions[2].ClientID != ""
		})
		cluster.Must(t, client.CommitRecords(c.Context(), &kgo.Record{Topic: topic.Name, Offset: 9, LeaderEpoch: -1}, &kgo.Record{Topic: topic.Name, Partition: 2, Offset: 32, LeaderEpoch: -1}))
		ours = lagOf(t, c, group)
		theirs := kafkaScript(t, "tool", "consumer.group.ConsumerGroupCommand", "--bootstrap-server", c.Address(), "--describe", "--group", group)
		for _, p := range ours.Partitions {
			row := strings.ReplaceAll(fmt.Sprintf(`%s +%s +%d +%s +%s +%s +\S+ +\S+ +%s`,
				group, p.Topic, p.Partition, number(p.Committed), number(p.End), number(p.Lag), p.ClientID), "null", "-")
			if !regexp.MustCompile(row).MatchString(theirs) {
				t.Errorf("%s: no row %s in\n%s", kind, row, theirs)
			}
		}
		if ours.Type != kind || number(ours.Lag) != "24" || number(ours.Members) != "1" {
			t.Errorf("%s: got type %s, lag %s, %s members", kind, ours.Type, number(ours.Lag), number(ours.Members))
		}
	}
}

func TestAShareGroup(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(1)
	group := cluster.Name("share")
	_, leave := member(t, c, topic, "sharer", kgo.ShareGroup(group))
	cluster.Eventually(t, "the share group to read", func() bool {
		topic.Values(0, time.Now(), "read")
		got := lagOf(t, c, group)
		return got.Type == "share" && number(got.Members) == "1" && len(got.Partitions) == 1 && got.Partitions[0].ClientID == "sharer" && got.Partitions[0].Committed != nil
	})
	leave()
	topic.Values(0, time.Now(), values(0, 7)...)
	cluster.Eventually(t, "its lag", func() bool {
		got := lagOf(t, c, group)
		p := got.Partitions[0]
		// Less than the offsets suggest, if a record was finished out of order.
		return got.Verdict == "no members" && *got.Lag >= 7 && *got.Lag <= *p.End-*p.Committed
	})
}
