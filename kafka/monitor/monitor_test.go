package monitor

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"kscout/kafka"
	"kscout/kafka/lag"
	"kscout/test/cluster"
)

func sample(t *testing.T, m *Monitor, focus Focus) *lag.Snapshot {
	t.Helper()
	snapshot, err := m.Sample(t.Context(), focus)
	cluster.Must(t, err)
	return snapshot
}

func countRequests(fake *kfake.Cluster, keys ...kmsg.Key) *atomic.Int64 {
	var count atomic.Int64
	fake.Fault(kfake.Fault{Keys: keys, Count: -1, Observe: true, TopLevel: true, When: func(kmsg.Request) bool {
		count.Add(1)
		return false
	}})
	return &count
}

func TestEveryLagIsRightInACrowdAndRequestsDoNotGrowWithIt(t *testing.T) {
	requests := map[int]int64{}
	for _, groups := range []int{100, 2000} {
		fake, want, err := cluster.Crowd(t.Context(), groups)
		cluster.Must(t, err)
		defer fake.Close()
		client, err := kafka.Connect(kafka.Config{Brokers: fake.ListenAddrs()})
		cluster.Must(t, err)
		defer client.Close()

		var count atomic.Int64
		fake.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
			count.Add(1)
			return nil, nil, false
		})
		m := New(client)
		focus := Focus{Groups: []string{"group-0000", "group-0001", "group-0002"}}
		snapshot := sample(t, m, Focus{Everything: true})
		for name, lag := range want {
			if r := snapshot.Report(name); r == nil || r.Lag != lag || r.Err != nil || r.Failed > 0 {
				t.Fatalf("%s: got %+v, want a lag of %d", name, r, lag)
			}
		}
		count.Store(0)
		sample(t, m, focus)
		requests[groups] = count.Load()
	}
	t.Logf("requests for one refresh, by number of groups: %v", requests)
	if requests[100] == 0 || requests[2000] > requests[100]+5 {
		t.Errorf("requests grow with the groups: %v", requests)
	}
}

func TestAgesAreCachedByOffset(t *testing.T) {
	c := cluster.StartFake(t)
	topic := c.Topic(1)
	topic.Values(0, time.Now().Add(-2*time.Hour), "older")
	topic.Values(0, time.Now().Add(-time.Hour), "newer")
	topic.Commit("g", map[int32]int64{0: 0})
	fetches := countRequests(c.Fake, kmsg.Fetch)
	m := New(c.Client())
	hours := func() time.Duration {
		return sample(t, m, Focus{Detail: "g"}).Report("g").Age.Round(time.Hour) / time.Hour
	}
	if first, second := hours(), hours(); first != 2 || second != 2 || fetches.Load() != 1 {
		t.Errorf("ages of %d and %d hours took %d fetches", first, second, fetches.Load())
	}
	if topic.Commit("g", map[int32]int64{0: 1}); hours() != 1 {
		t.Error("the age did not follow the commit")
	}
}

func TestADeniedGroupOrADeadCoordinatorMarksOnlyItsOwnRows(t *testing.T) {
	c := cluster.StartFake(t)
	topic := c.Topic(1)
	topic.Values(0, time.Now(), "a", "b", "c")
	names := strings.Fields("a b c d e f g h i j k l")
	for _, name := range names {
		topic.Commit(name, map[int32]int64{0: 1})
	}
	m := New(c.Client())
	sample(t, m, Focus{})

	dead := (c.Fake.CoordinatorFor("a") + 1) % 3
	c.Fake.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Group: "a", Err: kerr.GroupAuthorizationFailed, Count: -1},
		kfake.Fault{Keys: []kmsg.Key{kmsg.ListGroups}, Nodes: []int32{dead}, TopLevel: true, Err: kerr.CoordinatorNotAvailable, Count: -1},
	)
	snapshot := sample(t, m, Focus{Everything: true})
	for _, name := range names {
		want := "no consumer is connected"
		if name == "a" {
			want = "access to the group is denied"
		} else if c.Fake.CoordinatorFor(name) == dead {
			want = "COORDINATOR_NOT_AVAILABLE"
		}
		if r := snapshot.Report(name); r == nil || r.Lag != 2 || !strings.Contains(r.Evidence, want) {
			t.Errorf("%s: got %+v, want %q", name, r, want)
		}
	}
	if snapshot.Err == nil {
		t.Error("the list is not marked as incomplete")
	}
}

func TestAFrozenBrokerIsNamedAndHoldsUpNoOtherGroup(t *testing.T) {
	c := cluster.StartFake(t)
	topic := c.Topic(3)
	for partition := range topic.Partitions {
		cluster.Must(t, c.Fake.MoveTopicPartition(topic.Name, partition, partition))
		topic.Values(partition, time.Now(), "a", "b")
	}
	topic.Commit("g", map[int32]int64{0: 0, 1: 0, 2: 0})
	frozen := (c.Fake.CoordinatorFor("g") + 1) % 3
	thaw := make(chan struct{})
	defer close(thaw)
	c.Fake.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		if c.Fake.CurrentNode() == frozen {
			c.Fake.SleepControl(func() { <-thaw })
		}
		return nil, nil, false
	})
	r := sample(t, New(c.Client()), Focus{Everything: true}).Report("g")
	if r == nil || r.Lag != 4 || r.Failed != 1 || !strings.Contains(r.Explanation(), fmt.Sprint("broker ", frozen)) {
		t.Errorf("got %+v", r)
	}
}

func TestABrokerThatTakesOneGroupAtATime(t *testing.T) {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.OffsetFetch.Int16(), 7)
	c := cluster.StartFake(t, kfake.MaxVersions(versions))
	topic := c.Topic(1)
	topic.Values(0, time.Now(), strings.Fields("a b c d e f g h")...)
	for commit := range int64(8) {
		topic.Commit(fmt.Sprint(commit), map[int32]int64{0: commit})
	}
	snapshot := sample(t, New(c.Client()), Focus{})
	for commit := range int64(8) {
		if r := snapshot.Report(fmt.Sprint(commit)); r == nil || r.Lag != 8-commit {
			t.Errorf("got %+v", r)
		}
	}
}

func TestAGroupOfAnUnknownTypeIsStillListed(t *testing.T) {
	c := cluster.StartFake(t)
	topic := c.Topic(1)
	topic.Values(0, time.Now(), "a", "b")
	topic.Commit("odd", map[int32]int64{0: 1})
	coordinator := c.Fake.CoordinatorFor("odd")
	c.Fake.ControlKey(kmsg.ListGroups.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		c.Fake.KeepControl()
		response := req.ResponseKind().(*kmsg.ListGroupsResponse)
		response.Groups = []kmsg.ListGroupsResponseGroup{{Group: "odd", GroupType: "Quantum", GroupState: "Entangled"}}
		return response, nil, c.Fake.CurrentNode() == coordinator
	})
	r := sample(t, New(c.Client()), Focus{Everything: true}).Report("odd")
	if r == nil || r.Type != "quantum" || r.State != "Entangled" || r.Lag != 1 || r.Description.Err == nil {
		t.Errorf("got %+v", r)
	}
}
