package serde

import (
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"
)

func unhex(t testing.TB, text string) string {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		as, chosen Format
		data, want string
	}{
		{Auto, String, "null", "null"},
		{Auto, String, "\x1b[31mred\x1b[0m", "\x1b[31mred\x1b[0m"},
		{Auto, String, `{"cut":`, `{"cut":`},
		{Auto, JSON, `{ "z": 9007199254740993, "a": 1.10, "z": 1E+2 }`, `{"z":9007199254740993,"a":1.10,"z":1E+2}`},
		{Auto, JSON, `["\uc11c\uc6b8 \ud83d\ude00 \/ \" \\ \n \u001b \ud800"]`, `["서울 😀 / \" \\ \n \u001b \ud800"]`},
		{Auto, Hex, "\x00\x00\x00\x2a", "42 (0x0000002a)"},
		{Auto, Hex, "\xff\xff\xff\xff\xff\xff\xff\xfe", "-2 (0xfffffffffffffffe)"},
		{Auto, Hex, "\x0a\x05hello\x10\x01", "0x0a0568656c6c6f1001"},
		{Auto, MessagePack, unhex(t, "83 a17a cfffffffffffffffff a161 92c0c3 a162 c4020102"), `{"z":18446744073709551615,"a":[null,true],"b":"0x0102"}`},
		{Auto, CBOR, unhex(t, "bf 617a c249010000000000000000 6161 9f20fa3dcccccdff ff"), `{"z":18446744073709551616,"a":[-1,0.1]}`},
		{MessagePack, MessagePack, unhex(t, "82 01 d6ff00000001 02 d40507"), `{"1":"1970-01-01T00:00:01Z","2":{"@5":"0x07"}}`},
		{CBOR, CBOR, unhex(t, "83 c11a514b67b0 d820 7f616161 62ff f97e00"), `["2013-03-21T20:04:00Z",{"@32":"ab"},"NaN"]`},
		{JSON, JSON, "1.10", "1.10"},
		{Hex, Hex, "hi", "6869"},
		{Base64, Base64, "hi", "aGk="},
		{Int16, Int16, "\xff\xfe", "-2"},
		{Int32, Int32, "\x00\x00\x01\x00", "256"},
		{Int64, Int64, unhex(t, "0020000000000001"), "9007199254740993"},
		{Float32, Float32, unhex(t, "3dcccccd"), "0.1"},
		{Float64, Float64, unhex(t, "400921fb54442d18"), "3.141592653589793"},
		{UUID, UUID, unhex(t, "123e4567e89b12d3a456426614174000"), "123e4567-e89b-12d3-a456-426614174000"},
		{UUID, UUID, "123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000"},
	} {
		if got := c.as.Decode([]byte(c.data)); got.Err != nil || got.Format != c.chosen || string(got.Line()) != c.want {
			t.Errorf("%s of %q: got %s %s, %v; want %s %s", c.as, c.data, got.Format, got.Line(), got.Err, c.chosen, c.want)
		}
	}
}

func TestNullEmptyAndTheTextNullDiffer(t *testing.T) {
	for i := range FormatNames {
		f := Format(i)
		if null, empty, text := f.Decode(nil), f.Decode([]byte{}), f.Decode([]byte("null")); null.Shape != Null || empty.Shape != Empty || text.Shape <= Empty {
			t.Errorf("%s: shapes %d, %d and %d", f, null.Shape, empty.Shape, text.Shape)
		}
	}
}

func TestWhatDoesNotFitKeepsItsBytesAndSaysWhy(t *testing.T) {
	for _, c := range []struct {
		as               Format
		data, text, want string
	}{
		{Int32, "abc", "abc", "not int32: 3 bytes, not 4"},
		{JSON, "{oops", "{oops", "not json: invalid character 'o'"},
		{MessagePack, "\x01\x00", "0x0100", "1 bytes are left over"},
		{MessagePack, "\xdb\xff\xff\xff\xff", "0xdbffffffff", "unexpected EOF"},
		{MessagePack, strings.Repeat("\x91", 300), "0x9191", "nested deeper"},
		{CBOR, "\x9a\x7f\xff\xff\xff", "0x9a7fffffff", "unexpected EOF"},
	} {
		got := c.as.Decode([]byte(c.data))
		if got.Err == nil || !strings.Contains(got.Err.Error(), c.want) || !strings.HasPrefix(string(got.Text), c.text) {
			t.Errorf("%s of %q: got %q, %v", c.as, c.data, got.Text, got.Err)
		}
	}
}

func TestIndentKeepsDigitsAndOrder(t *testing.T) {
	if got := string(Indent([]byte(`{"b":1.10,"a":["\uc11c"]}`))); got != "{\n  \"b\": 1.10,\n  \"a\": [\n    \"서\"\n  ]\n}" {
		t.Errorf("got %s", got)
	}
	if deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000); string(Indent([]byte(deep))) != deep {
		t.Error("a very deep document was indented")
	}
}

func FuzzEveryDocumentIsValidJSON(f *testing.F) {
	for _, seed := range []string{"81a16192c0c3", "bf61619f20ffff", "d9d9f7a1616101", "7b2261223a225c7564383030227d", "c7000181"} {
		f.Add([]byte(unhex(f, seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for i := range FormatNames {
			if value := Format(i).Decode(data); value.Shape == Document && !json.Valid(value.Line()) {
				t.Errorf("%s of %x gave %s", Format(i), data, value.Line())
			}
		}
	})
}
