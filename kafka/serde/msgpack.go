package serde

import (
	"bytes"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// messagePackReader walks a document item by item, because decoding into a map
// would lose the order of its fields.
type messagePackReader struct {
	input   *bytes.Reader
	decoder *msgpack.Decoder
	out     jsonWriter
}

func messagePackToJSON(data []byte) ([]byte, error) {
	r := messagePackReader{input: bytes.NewReader(data)}
	r.decoder = msgpack.NewDecoder(r.input)
	if err := r.item(0); err != nil {
		return nil, err
	}
	if r.input.Len() > 0 {
		return nil, fmt.Errorf("%d bytes are left over", r.input.Len())
	}
	return r.out.Bytes(), nil
}

func (r *messagePackReader) item(depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	code, err := r.decoder.PeekCode()
	if err != nil {
		return io.ErrUnexpectedEOF
	}
	switch {
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return r.list(true, r.decoder.DecodeMapLen, depth)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return r.list(false, r.decoder.DecodeArrayLen, depth)
	case msgpcode.IsExt(code):
		return r.extension()
	case msgpcode.IsString(code):
		data, err := r.sized(r.decoder.DecodeBytesLen())
		if err != nil {
			return err
		}
		return r.out.text(string(data))
	case msgpcode.IsBin(code):
		data, err := r.sized(r.decoder.DecodeBytesLen())
		r.out.bytes(data)
		return err
	}
	scalar, err := r.decoder.DecodeInterface()
	switch scalar := scalar.(type) {
	case nil:
		r.out.WriteString("null")
	case float32:
		r.out.float(float64(scalar), 32)
	case float64:
		r.out.float(scalar, 64)
	default:
		fmt.Fprint(&r.out, scalar)
	}
	return err
}

func (r *messagePackReader) list(fields bool, length func() (int, error), depth int) error {
	n, err := length()
	if err != nil {
		return err
	}
	return r.out.list(fields, func(written int) bool { return written < n }, func() error { return r.item(depth + 1) })
}

// sized checks a claimed length against the input before it allocates.
func (r *messagePackReader) sized(size int, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	if size > r.input.Len() {
		return nil, io.ErrUnexpectedEOF
	}
	data := make([]byte, size)
	return data, r.decoder.ReadFull(data)
}

func (r *messagePackReader) extension() error {
	const timestamp = -1
	before := *r.input
	kind, size, err := r.decoder.DecodeExtHeader()
	if err == nil && kind == timestamp {
		*r.input = before
		at, err := r.decoder.DecodeTime()
		r.out.time(at)
		return err
	}
	data, err := r.sized(size, err)
	fmt.Fprintf(&r.out, `{"@%d":"%s"}`, kind, appendHex(nil, data))
	return err
}
