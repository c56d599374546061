package storage

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// PostgreSQL's fixed ids for its types.
const (
	inferred    uint32 = 0
	boolType    uint32 = 16
	byteaType   uint32 = 17
	int8Type    uint32 = 20
	int2Type    uint32 = 21
	int4Type    uint32 = 23
	textType    uint32 = 25
	float4Type  uint32 = 700
	float8Type  uint32 = 701
	numericType uint32 = 1700
)

// ownType leaves strings and NULL to inference, so that they suit dates, JSON and the like.
func ownType(arg any) uint32 {
	switch arg.(type) {
	case int64:
		return int8Type
	case float64:
		return float8Type
	case []byte:
		return byteaType
	}
	return inferred
}

func isNumber(oid uint32) bool { return oid == int8Type || oid == float8Type }

// encodeParameters sends values as text, except to bytea, whose text form would give backslashes a meaning.
func encodeParameters(args []any, types []uint32) (values [][]byte, formats []int16) {
	values, formats = make([][]byte, len(args)), make([]int16, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int64:
			values[i] = strconv.AppendInt(nil, arg, 10)
		case float64:
			values[i] = strconv.AppendFloat(nil, arg, 'g', -1, 64)
		case string:
			values[i] = append([]byte{}, arg...)
		case []byte:
			values[i] = arg
		}
		if types[i] == byteaType {
			formats[i] = 1
		}
	}
	return values, formats
}

func decodeRow(fields []pgconn.FieldDescription, texts [][]byte) ([]any, error) {
	row := make([]any, len(texts))
	for i, text := range texts {
		if text == nil {
			continue
		}
		var err error
		if row[i], err = decode(fields[i].DataTypeOID, text); err != nil {
			return nil, fmt.Errorf("column %s: integer overflow or unreadable value; cast it to TEXT", fields[i].Name)
		}
	}
	return row, nil
}

func decode(oid uint32, text []byte) (any, error) {
	switch oid {
	case boolType:
		return fromBool(string(text) == "t"), nil
	case int2Type, int4Type, int8Type:
		return strconv.ParseInt(string(text), 10, 64)
	case float4Type, float8Type:
		return strconv.ParseFloat(string(text), 64)
	case numericType: // The sum of integers is a whole numeric, and their average has a point.
		if len(bytes.Trim(text, "-0123456789")) == 0 {
			return strconv.ParseInt(string(text), 10, 64)
		}
		return strconv.ParseFloat(string(text), 64)
	case byteaType:
		digits, ok := bytes.CutPrefix(text, []byte(`\x`))
		if !ok {
			return nil, strconv.ErrSyntax
		}
		return hex.AppendDecode([]byte{}, digits)
	}
	return string(text), nil
}
