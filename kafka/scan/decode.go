package scan

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sync"

	"kscout/kafka/record"
)

// hitOverhead is about the size of a Hit.
const hitOverhead = 64

// hitBuffer holds the hits of one segment, and the text that they point into.
type hitBuffer struct {
	hits []Hit
	text []byte
	size int
}

var hitBuffers = sync.Pool{New: func() any { return new(hitBuffer) }}

// seal points each hit into the final text, so that none pins an array that was outgrown.
func (b *hitBuffer) seal() {
	text := b.text
	for i := range b.hits {
		size := len(b.hits[i].Text)
		b.hits[i].Text, text = text[:size:size], text[size:]
	}
}

func (b *hitBuffer) release() {
	clear(b.hits)
	*b = hitBuffer{hits: b.hits[:0], text: b.text[:0]}
	if cap(b.text) <= maxPooledBytes {
		hitBuffers.Put(b)
	}
}

// decode is the work of turning one fetched segment into hits. It stops early
// when the hits grow large, however small the batches were on the wire.
type decode struct {
	scan *Scan
	tp   record.TopicPartition
	// lo and hi shrink to what was covered, and batches to what was not.
	lo, hi  int64
	batches []batch
	// most is the number of hits that can still be of use.
	most int

	buffer          *hitBuffer
	mark            int64
	records, hidden int64
	err             error
}

func (s *Scan) startDecodes() {
	// Nearest first: the first segment of every partition, then the second.
	for place := range s.limits.depth + 1 {
		for _, p := range s.partitions {
			if s.decodes >= s.limits.decoders || place > 0 && s.hitBytes >= hitBudget {
				return
			}
			for _, seg := range p.segmentsAt(place, s.limits.depth) {
				if seg.stage == fetched && s.decodes < s.limits.decoders {
					s.startDecode(p, seg)
				}
			}
		}
	}
}

// segmentsAt returns the segment at a place, or at the last place those that
// still pin a whole reply. They are decoded out of turn to let it go.
func (p *partition) segmentsAt(place, last int) []*segment {
	switch {
	case place >= len(p.segments):
		return nil
	case place < last:
		return p.segments[place : place+1]
	}
	return slices.DeleteFunc(slices.Clone(p.segments[place:]), func(seg *segment) bool { return seg.leftover })
}

func (s *Scan) startDecode(p *partition, seg *segment) {
	d := &decode{scan: s, tp: p.TopicPartition, lo: seg.lo, hi: seg.hi, batches: seg.batches, most: math.MaxInt, mark: math.MinInt64}
	if s.spec.Limit > 0 {
		d.most = s.spec.Limit - int(s.progress.Hits)
	}
	if s.spec.PerPartition > 0 {
		d.most = min(d.most, s.spec.PerPartition-p.hits)
	}
	seg.stage = decoding
	s.decodes++
	go func() {
		d.run()
		s.post(func() { s.finishDecode(p, seg, d) })
	}()
}

func (s *Scan) finishDecode(p *partition, seg *segment, d *decode) {
	s.decodes--
	s.release(seg.memory)
	if !slices.Contains(p.segments, seg) {
		return
	}
	s.hitBytes += d.buffer.size
	s.progress.Records += d.records
	s.progress.Hidden += d.hidden
	if d.err == nil {
		s.progress.Done += d.hi - d.lo
	}
	done := &segment{lo: d.lo, hi: d.hi, stage: ready, buffer: d.buffer, hits: d.buffer.hits, mark: d.mark, err: d.err}
	if s.spec.Direction == Backward {
		s.replace(p, seg, s.remainder(seg, seg.lo, d.lo, d.batches), done)
	} else {
		s.replace(p, seg, done, s.remainder(seg, d.hi, seg.hi, d.batches))
	}
}

// remainder is what a decode left. In a merge it may wait long, so it gets
// memory of its own, or is fetched again later if there is none to spare.
func (s *Scan) remainder(of *segment, lo, hi int64, batches []batch) *segment {
	rest := &segment{lo: lo, hi: hi, stage: fetched, batches: batches, memory: of.memory, leftover: true}
	size := rawSize(batches)
	mustCopy := s.spec.Ordered && !of.leftover
	if lo >= hi || mustCopy && s.rawBytes+size > rawBudget {
		return &segment{lo: lo, hi: hi}
	}
	if mustCopy {
		rest.batches, rest.memory = slices.Clone(batches), &rawMemory{bytes: size}
		for i := range batches {
			rest.batches[i].raw = bytes.Clone(batches[i].raw)
		}
	}
	s.retain(rest.memory)
	return rest
}

func (d *decode) run() {
	d.buffer = hitBuffers.Get().(*hitBuffer)
	defer d.buffer.seal()
	parser := takeParser(d.scan.spec.Filter)
	defer parser.release()
	for first := true; len(d.batches) > 0; first, d.batches = false, d.batches[1:] {
		b := &d.batches[0]
		if !first && (d.full(d.scan.limits.softBytes) || d.scan.ctx.Err() != nil) {
			d.stopBefore(b.first, b.last)
			return
		}
		if b.hidden {
			d.hidden += min(b.last+1, d.hi) - max(b.first, d.lo)
			continue
		}
		finished, err := d.batch(parser, b)
		switch {
		case err != nil && first:
			// A segment of its own, so that the gap is exactly this batch.
			d.stopBefore(b.last+1, b.first-1)
			d.err, d.batches = err, d.batches[1:]
			return
		case err != nil:
			d.stopBefore(b.first, b.last)
			return
		case !finished:
			return
		}
	}
}

func (d *decode) full(limit int) bool { return d.buffer.size >= limit || len(d.buffer.hits) >= d.most }

// stopBefore ends the decode short of an offset: ahead going forwards, behind going backwards.
func (d *decode) stopBefore(ahead, behind int64) {
	if d.scan.spec.Direction == Backward {
		d.lo = max(d.lo, behind+1)
	} else {
		d.hi = min(d.hi, ahead)
	}
}

func (d *decode) batch(parser *parser, b *batch) (finished bool, err error) {
	spec := &d.scan.spec
	records, err := parser.parse(d.tp, b, d.lo)
	if err != nil {
		return false, err
	}
	whole := b.first >= d.lo && b.last < d.hi
	if records == nil {
		d.records += min(int64(b.records), min(b.last+1, d.hi)-max(b.first, d.lo))
	}
	if spec.Direction == Backward {
		slices.Reverse(records)
	}
	for _, raw := range records {
		if raw.Offset >= d.hi {
			continue
		}
		if d.full(d.scan.limits.hardBytes) {
			d.stopBefore(raw.Offset, raw.Offset)
			return false, nil
		}
		d.records++
		if r := parser.viewOf(d.tp, raw); (spec.Within == nil || spec.Within(r)) && (spec.Filter == nil || spec.Filter.Match(r)) {
			d.keep(r)
		}
	}
	// This lets the merge pass a partition that has no hits. It comes from the
	// header so that it is the same whether or not the batch was parsed.
	if whole && b.timed {
		d.mark = max(d.mark, d.scan.rank(b.maxTime))
	}
	return true, nil
}

func (d *decode) keep(r *record.Record) {
	spec, buffer := &d.scan.spec, d.buffer
	d.mark = max(d.mark, d.scan.rank(r.Timestamp))
	hit := Hit{offset: r.Offset, rank: d.mark}
	if spec.Render != nil {
		start := len(buffer.text)
		buffer.text, hit.Err = spec.Render(buffer.text, r)
		hit.Text = buffer.text[start:]
		buffer.size += hitOverhead + len(hit.Text)
	} else {
		hit.Record = r.Clip(cmp.Or(spec.Clip, math.MaxInt))
		buffer.size += hitOverhead + hit.Record.Footprint()
	}
	buffer.hits = append(buffer.hits, hit)
}
