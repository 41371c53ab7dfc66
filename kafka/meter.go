package kafka

import "time"

// meterSpan is how far back a Meter looks.
const meterSpan = 10 * time.Second

// Meter turns readings of a growing total, such as an end offset, into a rate.
type Meter struct{ readings []reading }

type reading struct {
	total int64
	at    time.Time
}

// Add takes a reading. A total that fell, or a long pause, starts the meter again.
func (m *Meter) Add(total int64, at time.Time) {
	if n := len(m.readings); n > 0 && (total < m.readings[n-1].total || at.Sub(m.readings[n-1].at) > 6*meterSpan) {
		m.readings = nil
	}
	m.readings = append(m.readings, reading{total, at})
	for len(m.readings) > 2 && at.Sub(m.readings[0].at) > meterSpan {
		m.readings = m.readings[1:]
	}
}

// Rate is the growth each second. It is not known until there are two readings.
func (m *Meter) Rate() (perSecond float64, known bool) {
	if len(m.readings) < 2 {
		return 0, false
	}
	first, last := m.readings[0], m.readings[len(m.readings)-1]
	if !last.at.After(first.at) {
		return 0, false
	}
	return float64(last.total-first.total) / last.at.Sub(first.at).Seconds(), true
}
