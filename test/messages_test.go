package test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"kscout/test/cluster"
	"kscout/test/terminal"
)

// page is how many records the messages pane shows at 80x24.
const page = 19

func TestMovingThroughATopicAsThroughAFile(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 3, 9000)
	e := explore(t, c, "-t", topic.Name).see("4 Messages", "▸.* v8999", "end of log").rows(values(9000-page, 9000)...)
	e.press(terminal.PageUp).rows(values(9000-2*page, 9000-page)...)
	// Far past what is loaded, and past what the window keeps.
	e.press(strings.Repeat(terminal.PageUp, 299)).rows(values(9000-301*page, 9000-300*page)...)
	e.press(strings.Repeat(terminal.PageDown, 300)).rows(values(9000-page, 9000)...)
	e.press("g").see("▸.* v0", "start of log").rows(values(0, page)...)
	e.press("jjk").see("▸.* v1 ")
	e.press("o0:1,000\r").see("partition 0", "▸.* 1,000 +v3000 ").press("G").see("partition 0", "▸.* v8997")
}

func TestLargeRecordsDoNotPushTheCursorOutOfTheWindow(t *testing.T) {
	t.Parallel()
	c := cluster.StartFake(t)
	topic := c.Topic(1)
	padded := values(0, 1500)
	for i := range padded {
		padded[i] += strings.Repeat(" ", 60_000)
	}
	topic.Values(0, noon, padded...)
	e := explore(t, c, "-t", topic.Name).see("end of log").press("f").field("Page size").press("2000\r").gone("Filter")
	e.press(strings.Repeat(terminal.PageUp, 70)).rows(values(1500-71*page, 1500-70*page)...)
	e.press(strings.Repeat(terminal.PageDown, 70)).rows(values(1500-page, 1500)...)
}

func TestPagingAcrossASeekWithAwkwardTimestamps(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	for name, second := range map[string]func(i int) int{
		"equal":     func(int) int { return 0 },
		"backwards": func(i int) int { return i%7*40 - i },
	} {
		t.Run(name, func(t *testing.T) {
			const pages = 6
			topic := c.Topic(3)
			var records []*kgo.Record
			for i := range pages * page {
				records = append(records, cluster.Record(int32(i%3), fmt.Sprintf("v%d.%d", i%3, i/3), noon.Add(time.Duration(second(i))*time.Second)))
			}
			topic.Produce(records...)
			e := explore(t, c, "-t", topic.Name).see("end of log")
			e.press("f").field("Page size").press("7\r").gone("Filter").press("o19\r").see("from 19")

			// The status counts the rows above the screen, which tells when a page has arrived.
			at := func(p int) []string {
				above := fmt.Sprintf("╰ ~?%d older", p*page)
				if p == 0 {
					above = "╰ start of log"
				}
				e.see(above)
				return value.FindAllString(e.until("a full page", func(screen string) bool { return len(value.FindAllString(screen, -1)) == page }), -1)
			}
			seen := at(3)
			for p := 2; p >= 0; p-- {
				e.press(terminal.PageUp)
				seen = append(at(p), seen...)
			}
			e.press(strings.Repeat(terminal.PageDown, 3))
			for p := 4; p < pages; p++ {
				e.press(terminal.PageDown)
				seen = append(seen, at(p)...)
			}
			for partition := range 3 {
				next := 0
				for _, v := range seen {
					if strings.HasPrefix(v, fmt.Sprint("v", partition)) {
						if v != fmt.Sprintf("v%d.%d", partition, next) {
							t.Fatalf("%s where offset %d was due, in %v", v, next, seen)
						}
						next++
					}
				}
			}
		})
	}
}

func TestABadSeekShowsInPlaceAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	e := explore(t, c, "-t", numbered(c, 2, 4).Name).rows(values(0, 4)...)
	e.press("osoon\r").see(`"soon" is not a position`, "seek: soon")
	e.press(terminal.ClearLine, "7:1\r").see("has no partition 7", "seek: 7:1").rows(values(0, 4)...)
	e.press(terminal.ClearLine, "group:nobody\r").see("has no commit", "seek: group:nobody")
	e.press(terminal.ClearLine, "other/0 @ 1\r").see(`that record is in topic "other"`)
	e.press(terminal.ClearLine, "1:1").see("→ offset 1 of partition 1").press("\r").gone("seek:").rows("v3")
	e.press("/v1\r").see("1 found").press(terminal.Escape).see("from 1:1").rows("v3")
}

func TestTheFilterForm(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 3, 60)
	group := cluster.Name("g")
	topic.Commit(group, map[int32]int64{1: 18})
	e := explore(t, c, "-t", topic.Name).see("end of log")
	mode := func(letter string) *explorer { return e.press("f").field("Offset mode").press(letter) }

	e.press("f").field("Partitions").press("0-x\r").see("not a partition list", "0-x")
	e.press(terminal.ClearLine, "1-9\r").see("has no partition 3", "1-9")
	e.press(terminal.ClearLine, "0-1").field("Count").press("3\r").see("partitions 0-1", "count reached").rows("v55", "v57", "v58")
	e.press("kkkkk").see("▸.* v55").rows("v55", "v57", "v58")
	mode("e").press("\r").rows("v0", "v1", "v3")
	mode("c").field("Offset").press("10\r").rows("v30", "v31", "v33")
	mode("d").field("Date").press("2025-06-01 12:00:40\r").rows("v40", "v42", "v43")
	mode("g").field("Group").press(group, "\r").see("partition 1").rows("v55", "v58")
	mode("l").field("N").press("2").field("Count").press(terminal.ClearLine, "\r").rows("v54", "v55", "v57", "v58")
	mode("n").field("Until").press("2\r").see("end of range").rows("v0", "v1", "v3", "v4")
	e.press("f").field("Value format").press("h\r").see("7630", "7634")

	mode("f").field("Until").press(terminal.ClearLine).field("Count").press("2").field("Value format").press("a\r").see("waiting for records")
	topic.Values(0, noon.Add(time.Hour), "v100", "v101", "v102")
	e.rows("v100", "v101").gone("tailing")
}

func TestSearchReadsTheWholeLog(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(2)
	topic.Produce(
		cluster.Record(0, `{"n":"v1","city":"\uc11c\uc6b8"}`, noon.Add(-time.Hour)),
		&kgo.Record{Partition: 1, Value: []byte("v2"), Timestamp: noon, Headers: []kgo.RecordHeader{{Key: "city", Value: []byte("서울")}}},
	)
	topic.Values(0, noon.Add(time.Minute), slices.Repeat([]string{"filler"}, 20_000)...)
	consume(t, c, topic, "-e", "--ordered", "--where", "서울", "-f", `%p `).wantLines(t, "0 1")

	e := explore(t, c, "-t", topic.Name).see("filler")
	e.press("/서울\r").see("2 found · search complete", `"city":"서울"`).rows("v1", "v2")
	e.press("/absent\r").see("no record matches absent", "0 found · search complete")
	e.press("/filler\r").see("200 found · partial: ", "scroll on for more")
	e.press(terminal.Escape).see("end of log").gone("/filler")
}

func TestASearchCanBeStoppedAndResumed(t *testing.T) {
	t.Parallel()
	c := cluster.StartFake(t)
	topic := numbered(c, 1, 100)
	e := explore(t, c, "-t", topic.Name).see("end of log")
	thaw := make(chan struct{})
	c.Fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		c.Fake.SleepControl(func() { <-thaw })
		return nil, nil, false
	})
	e.press("/v42\r").see("0% searched", "esc stops").see("is not responding")
	e.press(terminal.Escape).see("stopped, partial: 0% searched").gone("no record matches")
	close(thaw)
	e.press("r").see("1 found · search complete", "▸.* v42")
}

func TestTheListFollowsATopicThatIsGrownOrMadeAgain(t *testing.T) {
	t.Parallel()
	c := cluster.StartFake(t)
	topic := numbered(c, 1, 2)
	e := explore(t, c, "-t", topic.Name).rows("v0", "v1").press("k").see("▸.* v0")
	_, err := c.Admin.UpdatePartitions(c.Context(), 2, topic.Name)
	cluster.Must(t, err)
	topic.ProduceWith(c.Producer(), cluster.Record(1, "v2", noon.Add(time.Hour)))
	e.see("the topic has new partitions").press("r").rows("v0", "v1", "v2")

	cluster.Must(t, c.Fake.DeleteTopic(topic.Name))
	e.see("does not exist")
	c.NamedTopic(topic.Name, 1).ProduceWith(c.Producer(), cluster.Record(0, "v9", noon))
	e.gone("v0").see("v9|~1 new")
}

func TestTail(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := numbered(c, 2, 3)
	e := explore(t, c, "-t", topic.Name).see("end of log").press("t").see("tailing").rows(values(0, 3)...)
	topic.Values(1, noon.Add(time.Minute), values(3, 30)...)
	e.rows(values(30-page, 30)...).see("▸.* v29")

	e.press("k").see("tail paused", "G resumes", "▸.* v28")
	topic.Values(0, noon.Add(2*time.Minute), values(30, 35)...)
	e.see("~5 new").rows(values(30-page, 30)...)
	e.press("G").see("tailing").rows(values(35-page, 35)...)

	// The transaction makes them all arrive at once.
	burst := make([]*kgo.Record, 30_000)
	for i := range burst {
		burst[i] = cluster.Record(0, fmt.Sprint("v", 35+i), noon.Add(time.Hour))
	}
	topic.Transactor().Produce(burst...).End(true)
	e.see(`~[\d,]+ skipped`, "▸.* v30034")

	e.press("/needle\r").see("tailing", "0 found")
	topic.Values(1, noon.Add(2*time.Hour), "hay", "a needle", "hay")
	e.see("1 found", "a needle").gone("hay")
	e.press("t").gone("tailing")
}

func TestNullAndHeaders(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(1)
	topic.Produce(
		&kgo.Record{},
		&kgo.Record{Key: []byte{}, Value: []byte{}},
		&kgo.Record{Key: []byte("null"), Value: []byte("null"), Headers: []kgo.RecordHeader{
			{Key: "twice", Value: []byte("b")}, {Key: "n", Value: []byte{0, 0, 1, 44}}, {Key: "twice", Value: []byte("a")},
			{Key: "x"}, {Key: "y", Value: []byte{}}, {Key: "z", Value: []byte("null")},
		}},
	)
	e := explore(t, c, "-t", topic.Name).see(`0 +<null> +<null> `, `1 +<empty> +<empty> `, `2 +null +null `).gone("twice")
	e.press("H").see("HEADERS", `twice=b n=300 \(0x0000012c\) twice=`)
	e.press("\r").see("6 headers", `key +null `,
		`twice: b .*\n.*n: 300 \(0x0000012c\).*\n.*twice: a .*\n.*x: <null> .*\n.*y: <empty> .*\n.*z: null `)
	e.press("[").see("@ 1 ", `key +<empty>`, `value +<empty>`)
	e.press("[").see("@ 0 ", "tombstone", `key +<null>`, `value +<null>`)
}

func TestRecordDetail(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(1, "max.message.bytes=5000000")
	long := strings.Repeat("word ", 40) + "last"
	large := `{"pad":[` + strings.Repeat(`"filler",`, 200_000) + `"the end"]}`
	topic.ProduceWith(c.Producer(kgo.ProducerBatchMaxBytes(5_000_000)), cluster.Record(0, large, noon))
	topic.Values(0, noon, `{"z": 9007199254740993, "a": 1.10, "k": "\uc11c", "long": "`+long+`"}`)

	e := explore(t, c, "-t", topic.Name).see(`\[1.7 MiB\] \{"pad":\["filler"`, `\{"z":9007199254740993,"a":1.10,"k":"서"`)
	e.press("\r").see(topic.Name+"/0 @ 1 · json", "2025-06-01 12:00:00.000 UTC", `"z": 9007199254740993,.*\n.*"a": 1.10,.*\n.*"k": "서"`, "last")
	e.press("w").see("no wrap").gone("last").press("/last\r").see(`word last"`)
	e.press("wv").see("raw view", `"k": "\\uc11c"`)
	e.press("v").see("hex view", `00000000  7b 22 7a 22 3a 20 39 30 .*\{"z": 90`)
	e.press("v[").see("@ 0 · json · 1.7 MiB", "line 1 of 200,009").press("/the end\r").see(`"the end"`)
	e.press("/nowhere\r").see("no match for nowhere")
	e.press(terminal.Escape).see("4 Messages", "▸.*1.7 MiB")
	explore(t, c, "-t", topic.Name, "--where", "the end").see("1 found").press("\r").see(`"the end"`)
}

func TestNothingFromARecordReachesTheTerminalAsACommand(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t)
	topic := c.Topic(1)
	awkward := []string{
		"\x1b]0;pwned\x07 and a title", "\x1b[31;9mstruck", "carriage\rreturn\n", "\u009b2J \u202e reversed", `["\u001b]52;c;cHduZWQ=\u0007"]`,
		"주문이 접수되었습니다 " + strings.Repeat("漢", 60), "👨\u200d👩\u200d👧\u200d👦 👍🏽 🇰🇷 \u2764\ufe0f e\u0301", "\xff\xfe\x00",
	}
	for _, text := range awkward {
		topic.Produce(&kgo.Record{Key: []byte(text), Value: []byte(text), Headers: []kgo.RecordHeader{{Key: text, Value: []byte(text)}}})
	}
	topic.Commit(cluster.Name("\x1b]0;pwned\x07"), map[int32]int64{0: 0})

	e := explore(t, c, "-t", topic.Name).see("end of log", `\\x1b\]0;pwned\\x07`, `carriage\\rreturn\\n`, "주문이", "◂")
	straight := func() {
		t.Helper()
		e.until("straight borders", func(string) bool {
			for y := 2; y < 22; y++ {
				if e.Cell(0, y) != "│" || e.Cell(79, y) != "│" {
					return false
				}
			}
			return true
		})
	}
	straight()
	e.press("H").see("HEADERS")
	straight()
	e.press("\r")
	for offset := range slices.Backward(awkward) {
		for _, view := range []string{"decoded", "raw", "hex"} {
			e.see(fmt.Sprint("@ ", offset, " "), view+" view")
			straight()
			e.press("v")
		}
		e.press("[")
	}
	e.press("5/pwned\r").see(`\\x1b\]0;pwned`).press("\r").see("Group .*pwned")
	for _, command := range []string{"\x1b]0;pwned", "\x1b[31;9m", "\u009b", "\u202e", "\x1b]52;c;cHdu", "carriage\r", "\u200d"} {
		if bytes.Contains(e.Output(), []byte(command)) {
			t.Errorf("%q reached the terminal", command)
		}
	}
}
