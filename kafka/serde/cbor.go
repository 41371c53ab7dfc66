package serde

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// cborMagic is the tag by which a document may announce itself.
var cborMagic = []byte{0xd9, 0xd9, 0xf7}

var cborMode = sync.OnceValues(func() (cbor.DecMode, error) {
	return cbor.DecOptions{MaxNestedLevels: maxDepth, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32}.DecMode()
})

// The parts of an item's first byte that the reader looks at itself.
const (
	cborText       = 3
	cborArray      = 4
	cborMap        = 5
	cborTag        = 6
	cborIndefinite = 31
	cborBreak      = 0xff
	cborFloat32    = 0xfa
	// Tags up to this one are times and big integers, which the library reads.
	cborLastScalarTag = 3
)

// cborReader steps into containers itself, to keep the order of fields, and
// leaves scalars to the library. Its input is known to be well formed.
type cborReader struct {
	mode cbor.DecMode
	rest []byte
	// chunks allows text in pieces, which a search cannot see in the raw bytes.
	chunks bool
	out    jsonWriter
}

func cborToJSON(data []byte, chunks bool) ([]byte, error) {
	mode, err := cborMode()
	if err != nil {
		return nil, err
	}
	if err := mode.Wellformed(data); err != nil {
		return nil, err
	}
	r := cborReader{mode: mode, rest: bytes.TrimPrefix(data, cborMagic), chunks: chunks}
	err = r.item()
	return r.out.Bytes(), err
}

func (r *cborReader) item() error {
	major, info := r.rest[0]>>5, r.rest[0]&31
	switch {
	case major == cborText && info == cborIndefinite && !r.chunks:
		return errors.New("text comes in chunks")
	case (major == cborArray || major == cborMap) && info == cborIndefinite:
		r.rest = r.rest[1:]
		if err := r.out.list(major == cborMap, func(int) bool { return r.rest[0] != cborBreak }, r.item); err != nil {
			return err
		}
		r.rest = r.rest[1:]
		return nil
	case major == cborArray || major == cborMap:
		n := r.argument()
		return r.out.list(major == cborMap, func(written int) bool { return uint64(written) < n }, r.item)
	case major == cborTag && info > cborLastScalarTag:
		fmt.Fprintf(&r.out, `{"@%d":`, r.argument())
		err := r.item()
		r.out.WriteByte('}')
		return err
	}
	return r.scalar()
}

// argument consumes an item's head and returns its length or tag number.
func (r *cborReader) argument() uint64 {
	const oneByte = 24
	info := r.rest[0] & 31
	r.rest = r.rest[1:]
	if info < oneByte {
		return uint64(info)
	}
	var n uint64
	for range 1 << (info - oneByte) {
		n, r.rest = n<<8|uint64(r.rest[0]), r.rest[1:]
	}
	return n
}

func (r *cborReader) scalar() (err error) {
	bits := 64
	if r.rest[0] == cborFloat32 {
		bits = 32
	}
	var scalar any
	if r.rest, err = r.mode.UnmarshalFirst(r.rest, &scalar); err != nil {
		return err
	}
	switch scalar := scalar.(type) {
	case nil:
		r.out.WriteString("null")
	case string:
		return r.out.text(scalar)
	case []byte:
		r.out.bytes(scalar)
	case float64:
		r.out.float(scalar, bits)
	case time.Time:
		r.out.time(scalar)
	case big.Int:
		r.out.WriteString(scalar.String())
	case bool, int64, uint64, cbor.SimpleValue:
		fmt.Fprint(&r.out, scalar)
	default:
		return fmt.Errorf("unexpected %T", scalar)
	}
	return nil
}
