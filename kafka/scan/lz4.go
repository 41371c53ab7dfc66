package scan

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kgo"

	"kscout/kafka"
)

// The parts of an LZ4 frame.
const (
	lz4Magic         = 0x184d2204
	lz4HeaderSize    = 7
	lz4Independent   = 0x20
	lz4BlockChecksum = 0x10
	lz4ContentSize   = 0x08
	lz4StoredBlock   = 1 << 31
	lz4Window        = 64 << 10
	// lz4MaxRatio is the most that one byte of a block can inflate to.
	lz4MaxRatio = 255
)

var errBadLZ4 = errors.New("malformed lz4 frame")

// inflateLZ4 decodes a frame's blocks straight into dst. The library's stream
// reader copies each block twice and checks sums that the batch's CRC already
// covers, which together cost a quarter of a search.
func inflateLZ4(dst, src []byte) ([]byte, error) {
	if len(src) < lz4HeaderSize || binary.LittleEndian.Uint32(src) != lz4Magic {
		return nil, errBadLZ4
	}
	flags, maxBlock := src[4], 1<<(8+2*(src[5]>>4&7))
	skip, checksum := lz4HeaderSize, 0
	if flags&lz4ContentSize != 0 {
		skip += 8
	}
	if flags&lz4BlockChecksum != 0 {
		checksum = 4
	}
	for dst = dst[:0]; len(dst) <= kafka.MaxBatchBytes; {
		if len(src) < skip+4 {
			return nil, errBadLZ4
		}
		word := binary.LittleEndian.Uint32(src[skip:])
		size := int(word &^ lz4StoredBlock)
		if src = src[skip+4:]; word == 0 {
			return dst, nil
		}
		if size > len(src) {
			return nil, errBadLZ4
		}
		if skip = size + checksum; word&lz4StoredBlock != 0 {
			dst = append(dst, src[:size]...)
			continue
		}
		var dictionary []byte
		if flags&lz4Independent == 0 {
			dictionary = dst[max(len(dst)-lz4Window, 0):]
		}
		// Most blocks are far below their limit, so a little room gets a try first.
		dst = slices.Grow(dst, 4*size+1)
		n, err := lz4.UncompressBlockWithDict(src[:size], dst[len(dst):cap(dst)], dictionary)
		for most := min(maxBlock, lz4MaxRatio*size); err != nil && cap(dst)-len(dst) < most; {
			dst = slices.Grow(dst, 2*cap(dst)-len(dst))
			n, err = lz4.UncompressBlockWithDict(src[:size], dst[len(dst):cap(dst)], dictionary)
		}
		if err != nil {
			return nil, errBadLZ4
		}
		dst = dst[:len(dst)+n]
	}
	return nil, kgo.ErrMaxDecompress
}
