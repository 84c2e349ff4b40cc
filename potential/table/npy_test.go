package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// npyFile returns a version 1 file. The data is a slice of fixed-size numbers.
func npyFile(descr, order, shape string, data any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, order, shape)
	file := append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)
	var byteOrder binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		byteOrder = binary.BigEndian
	}
	file, err := binary.Append(file, byteOrder, data)
	if err != nil {
		panic(err)
	}
	return string(file)
}

// bothWays runs a test on a file as a stream and as an io.ReaderAt.
func bothWays(file string, options Options, test func(*Reader, *Table, error)) {
	for _, options.Size = range []int64{0, int64(len(file))} {
		test(load(file, options))
	}
}

func TestElementTypes(t *testing.T) {
	for _, c := range []struct {
		code string
		data any
		want []float64
	}{
		{"f8", []float64{0.1, -1e150}, []float64{0.1, -1e150}},
		{"f4", []float32{0.1, -2}, []float64{float64(float32(0.1)), -2}},
		{"f2", []uint16{0x3e00, 0xfbff, 0x8001, 0}, []float64{1.5, -65504, -0x1p-24, 0}},
		{"i1", []int8{-128, 127}, []float64{-128, 127}},
		{"i2", []int16{-300, 2}, []float64{-300, 2}},
		{"i4", []int32{-70000, 2}, []float64{-70000, 2}},
		{"i8", []int64{-1 << 40, 2}, []float64{-1 << 40, 2}},
		{"u1", []uint8{255, 2}, []float64{255, 2}},
		{"u2", []uint16{65535, 2}, []float64{65535, 2}},
		{"u4", []uint32{1 << 31, 2}, []float64{1 << 31, 2}},
		{"u8", []uint64{1 << 63, 2}, []float64{1 << 63, 2}},
		{"b1", []bool{true, false}, []float64{1, 0}},
	} {
		for _, descr := range []string{"<" + c.code, ">" + c.code} {
			bothWays(npyFile(descr, "False", fmt.Sprint(len(c.want), ","), c.data), Options{}, func(r *Reader, table *Table, err error) {
				if err != nil || r.Width != 1 || !slices.Equal(table.Values, c.want) {
					t.Errorf("%s: got %v, %v", descr, table, err)
				}
			})
		}
	}
}

func TestOtherNamesOfTypes(t *testing.T) {
	for name, code := range map[string]string{
		"<d": "<f8", ">d": ">f8", "float64": "<f8", "double": "<f8", "=f": "<f4", "float32": "<f4", "<e": "<f2",
		"|?": "|b1", "bool": "|b1", "b": "|i1", "B": "|u1", ">h": ">i2", "<i": "<i4", "<q": "<i8", "<l": "<i8", "uint16": "<u2",
	} {
		got, err := parseElement(name)
		if want, _ := parseElement(code); err != nil || got != want {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, want)
		}
	}
	for _, name := range []string{"", "<", "g", "<f16", "D", "complex128", "<U3", "<M8[s]"} {
		if _, err := parseElement(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
	if _, table := mustLoad(t, npyFile("|?", "False", "2,", []bool{true, false}), Options{}); !slices.Equal(table.Values, []float64{1, 0}) {
		t.Errorf("got %v", table.Values)
	}
}

func TestLaterVersions(t *testing.T) {
	file := npyFile("<f8", "False", "1L, 2L", []float64{1, 2})
	for _, version := range []string{"\x02", "\x03"} {
		if _, table := mustLoad(t, npyMagic+version+file[7:10]+"\x00\x00"+file[10:], Options{}); !slices.Equal(table.Values, []float64{1, 2}) {
			t.Errorf("version %q: got %v", version, table.Values)
		}
	}
}

func TestImagesInBothOrders(t *testing.T) {
	const n, height, width = 9000, 2, 3 // two chunks
	c, fortran := make([]float64, n*height*width), make([]float64, n*height*width)
	for k := range c {
		c[k] = float64(k)
		fortran[k/(height*width)+n*(k/width%height+height*(k%width))] = c[k]
	}
	for _, file := range []string{npyFile("<f8", "False", "9000, 2, 3", c), npyFile("<f8", "True", "9000, 2, 3", fortran)} {
		bothWays(file, Options{}, func(r *Reader, table *Table, err error) {
			if err != nil || r.Rows != n || !slices.Equal(r.Shape, []int{height, width}) || !slices.Equal(table.Values, c) {
				t.Errorf("wrong values or shape; error %v", err)
			}
		})
		bothWays(file, Options{Columns: []string{"5", "2"}, Weights: "3"}, func(r *Reader, table *Table, err error) {
			if err != nil || r.Shape != nil || !slices.Equal(table.Values[2*n-2:], []float64{6*n - 2, 6*n - 5}) || table.Weights[n-1] != 6*n-4 {
				t.Errorf("wrong choice of columns; error %v", err)
			}
		})
	}
}

func TestSkippingInNPY(t *testing.T) {
	data := make([]float64, 100000)
	for i := range data {
		data[i] = float64(i + 1)
	}
	data[0], data[50000], data[99999] = math.NaN(), math.Inf(-1), math.NaN()
	bothWays(npyFile("<f8", "False", "100000,", data), Options{SkipIncomplete: true}, func(_ *Reader, table *Table, err error) {
		if err != nil || table.Skipped != 3 || !slices.Equal(table.Values, slices.Concat(data[1:50000], data[50001:99999])) || table.Line(50000) != 50003 {
			t.Errorf("wrong rows; error %v", err)
		}
	})
}

func TestFaultyNPY(t *testing.T) {
	four := []float64{1, 2, 3, 4}
	for _, c := range []struct{ file, message string }{
		{npyFile("<f8", "False", "2, 2", []float64{1, 2, 3, math.NaN()}), "f, row 2, column 2: the value is NaN"},
		{npyFile("<f2", "False", "1,", []uint16{0x7c00}), "row 1, column 1: the value is +Inf"},
		{npyFile("<f8", "False", "2, 2", []float64{1, 2, 1e200, 4}), "row 2, column 1: 1e+200 is beyond"},
		{npyFile("<f8", "False", "3, 2", four), "cut short"},
		{npyFile("<f8", "True", "30000000, 2", four), "cut short"},
		{npyFile("<f8", "False", "60000000, 2", four), "cut short"},
		{npyFile("<f8", "False", "2, 2", four)[:30], "cut short"},
		{npyFile("<f8", "False", "99999999999999999999, 2", four), "too large"},
		{npyFile("<f8", "False", "1, 4294967296, 4294967296", four), "limit of 500000 columns"},
		{npyFile("<f8", "False", "-2, 2", four), "malformed"},
		{npyFile("<f8", "False", "0, 2", four), "empty"},
		{npyFile("<f8", "False", "", four), "single number"},
		{npyFile("|O", "False", "2,", four), "Python objects"},
		{npyFile("<c16", "False", "2,", four), `"<c16" is not supported`},
		{strings.Replace(npyFile("<f8", "False", "2,", four), "'<f8'", "[('a'", 1), "structured"},
		{npyMagic + "\x04\x00\x00\x00", "version 4.0"},
	} {
		bothWays(c.file, Options{}, func(_ *Reader, _ *Table, err error) { wantError(t, err, c.message) })
	}
}
