package test

import (
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"kscout/test/cluster"
)

// Not parallel: it takes a broker away from the cluster that all tests share.
func TestStoppingABrokerMovesLeadersAndShrinksTheISR(t *testing.T) {
	c := cluster.StartReal(t)
	if len(c.Brokers) < 3 {
		t.Skip("needs three nodes")
	}
	replicated, single := c.Topic(3, "replicas=all"), numbered(c, 3, 6)
	partitions := explore(t, c, "-t", replicated.Name).press("3").see(`\d +3 +3,\d,\d +3/3`)
	brokers := explore(t, c).press("1").see("3 brokers", c.Brokers[2])
	tail := explore(t, c, "-t", replicated.Name).press("t").see("tailing")

	kafkaScript(t, "stop-node", "3")
	restarted := false
	restart := func() {
		if !restarted {
			restarted = true
			kafkaScript(t, "start-node", "3")
		}
	}
	t.Cleanup(restart)
	partitions.see(`\d +[12] +3!,\d,\d +2/3 .* under-rep`, "1 broker down")
	brokers.see("3 +" + c.Brokers[2] + " .* down")
	var records []*kgo.Record
	for i, text := range values(0, 3) {
		records = append(records, cluster.Record(int32(i), text, time.Now()))
	}
	replicated.Produce(records...)
	tail.until("a record from every partition", func(screen string) bool {
		return slices.Equal(slices.Sorted(slices.Values(value.FindAllString(screen, -1))), values(0, 3))
	})

	lacking := explore(t, c, "-t", single.Name).see(`partial read, missing partition \d: offline`)
	lacking.until("the other partitions", func(screen string) bool { return len(value.FindAllString(screen, -1)) == 4 })
	explore(t, c, "-t", single.Name).press("3").see(`none .* offline`)

	restart()
	lacking.rows(values(0, 6)...).gone("partial")
	partitions.gone("under-rep|down")
}
