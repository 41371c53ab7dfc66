package demo

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/vmihailenco/msgpack/v5"
)

const (
	firstOrder = 5000
	// poisonOrder is the one that billing cannot read, about seven minutes before the demo starts.
	poisonOrder = 28_000
	poisonMark  = `"amount":"N/A"`
)

var cities = []string{"Seoul", "Busan", "Lisbon", "Berlin", "Osaka", "Nairobi", "Toronto", "São Paulo"}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func header(key, value string) kgo.RecordHeader {
	return kgo.RecordHeader{Key: key, Value: []byte(value)}
}

func order(random *rand.Rand, n int, at time.Time) *kgo.Record {
	id := firstOrder + n
	var items []string
	total := 0
	for range 1 + random.IntN(3) {
		quantity, price := 1+random.IntN(3), 490+10*random.IntN(2000)
		total += quantity * price
		items = append(items, fmt.Sprintf(`{"sku":"SKU-%04d","quantity":%d,"price":%s}`, random.IntN(10_000), quantity, money(price)))
	}
	amount := `"amount":` + money(total)
	if id == poisonOrder {
		amount = poisonMark
	}
	return &kgo.Record{
		Key: fmt.Appendf(nil, "order-%d", id),
		Value: fmt.Appendf(nil, `{"id":%d,"status":%q,%s,"currency":"EUR","customer":{"id":"cust-%04d","city":%q},"items":[%s],"created":%q}`,
			id, pick(random, "NEW", "NEW", "PAID", "PAID", "PAID", "SHIPPED", "CANCELLED"), amount,
			random.IntN(500), pick(random, cities...), strings.Join(items, ","), at.UTC().Format(time.RFC3339)),
		Headers: []kgo.RecordHeader{header("source", pick(random, "web", "web", "ios", "android")), header("trace-id", fmt.Sprintf("%016x", random.Uint64()))},
	}
}

func payment(random *rand.Rand, n int, _ time.Time) *kgo.Record {
	id := firstOrder + n*7
	return &kgo.Record{
		Key: fmt.Appendf(nil, "order-%d", id),
		// An id above 2^53, which tools that parse JSON into floats get wrong.
		Value: fmt.Appendf(nil, `{"order":%d,"result":%q,"amount":%s,"method":%q,"payment_id":%d}`, id,
			pick(random, "approved", "approved", "approved", "approved", "card declined"), money(500+10*random.IntN(9000)),
			pick(random, "card", "card", "wallet", "transfer"), 9007199254740993+2*int64(n)),
		Headers: []kgo.RecordHeader{{Key: "attempt", Value: binary.BigEndian.AppendUint32(nil, 1+random.Uint32N(3))}},
	}
}

// logLine is keyed by service, and one service does most of the talking, so the topic is skewed.
func logLine(random *rand.Rand, n int, _ time.Time) *kgo.Record {
	service := pick(random, "gateway", "gateway", "gateway", "gateway", "gateway", "gateway", "checkout", "search", "mailer", "auth", "catalog")
	line := fmt.Sprintf("INFO  %s %s 200 in %d ms", pick(random, "GET", "GET", "POST"), pick(random, "/api/orders", "/api/cart", "/api/search?q=tea", "/healthz"), 2+random.IntN(180))
	switch random.IntN(60) {
	case 0:
		line = fmt.Sprintf("ERROR timeout calling inventory for order-%d\n\tat InventoryClient.reserve(InventoryClient.java:88)\n\tat Checkout.submit(Checkout.java:41)", firstOrder+n)
	case 1, 2:
		line = fmt.Sprintf("WARN  slow query took %d ms", 900+random.IntN(4000))
	}
	return &kgo.Record{Key: []byte(service), Value: []byte(line)}
}

func customer(random *rand.Rand, n int, _ time.Time) *kgo.Record {
	key := fmt.Appendf(nil, "cust-%04d", random.IntN(500))
	if random.IntN(15) == 0 {
		return &kgo.Record{Key: key}
	}
	return &kgo.Record{Key: key, Value: fmt.Appendf(nil, `{"id":%q,"tier":%q,"city":%q,"points":%d,"version":%d}`,
		key, pick(random, "basic", "basic", "silver", "gold"), pick(random, cities...), random.IntN(9000), n)}
}

// review escapes its text half of the time, as Python's json.dumps does.
func review(random *rand.Rand, _ int, _ time.Time) *kgo.Record {
	quote := pick(random, strconv.Quote, strconv.QuoteToASCII)
	return &kgo.Record{Value: fmt.Appendf(nil, `{"stars": %d, "text": %s, "city": %s, "sku": "SKU-%04d"}`, 1+random.IntN(5),
		quote(pick(random, "배송이 정말 빨라요", "포장이 꼼꼼해서 좋았습니다", "사이즈가 생각보다 작아요", "가격 대비 만족합니다", "색상이 사진과 달라요", "또 주문할게요")),
		quote(pick(random, "서울", "부산", "대구", "제주")), random.IntN(10_000))}
}

func reading(random *rand.Rand, _ int, _ time.Time) *kgo.Record {
	type payload struct {
		Room     string  `msgpack:"room"`
		Celsius  float64 `msgpack:"celsius"`
		Humidity int     `msgpack:"humidity"`
		DoorOpen bool    `msgpack:"door_open"`
	}
	// A struct of plain fields always encodes.
	value, _ := msgpack.Marshal(payload{pick(random, "dock", "freezer", "aisle-3"), float64(random.IntN(400)-180) / 10, 30 + random.IntN(50), random.IntN(9) == 0})
	return &kgo.Record{Key: binary.BigEndian.AppendUint64(nil, 100+random.Uint64N(40)), Value: value}
}

func deadLetter(random *rand.Rand, n int, at time.Time) *kgo.Record {
	r := order(random, 37*n, at)
	reason := "unknown currency"
	if n%3 == 0 {
		r.Value, reason = r.Value[:len(r.Value)/2], "unexpected end of JSON input"
	}
	r.Headers = append(r.Headers, header("error", reason), header("retried-at", "billing-1"), header("retried-at", "billing-2"))
	return r
}
