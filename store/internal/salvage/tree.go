package salvage

import (
	"encoding/binary"
	"math"
)

// A Row is a record of a table or of an index.
type Row struct {
	// Rowid is 0 in an index, and in a table that has none.
	Rowid int64
	// Values are nil, int64, float64, string or []byte.
	Values []any
}

// A Page is what could be read of one page of a tree.
type Page struct {
	// HasRowids is set in a table that has them.
	HasRowids bool
	Rows      []Row

	children []uint32
	damaged  bool
}

// The kinds of page.
const (
	innerIndex = 2
	innerTable = 5
	leafIndex  = 10
	leafTable  = 13
)

// Walk visits the pages of a tree, and reports whether all of it could be read.
func (f *File) Walk(root uint32, visit func(Page)) (whole bool) {
	whole = true
	for stack := []uint32{root}; len(stack) > 0; {
		number := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !f.has(number) || f.seen[number] {
			whole = false
			continue
		}
		f.seen[number] = true
		page := f.parse(number)
		whole = whole && !page.damaged
		visit(page)
		stack = append(stack, page.children...)
	}
	return whole
}

// Rewind lets the trees be walked again.
func (f *File) Rewind() { clear(f.seen) }

// Strays visits the pages with rows that no walk has reached. Free pages are not among
// them only because the store has SQLite overwrite what it frees.
func (f *File) Strays(visit func(Page)) {
	for number := uint32(1); f.has(number); number++ {
		if f.seen[number] {
			continue
		}
		if page := f.parse(number); len(page.Rows) > 0 {
			visit(page)
		}
	}
}

func (f *File) parse(number uint32) Page {
	data := f.page(number)
	header := data
	if number == 1 {
		header = data[headerSize:]
	}
	kind := header[0]
	count := int(binary.BigEndian.Uint16(header[3:]))
	pointers := header[8:]
	page := Page{HasRowids: kind == innerTable || kind == leafTable}
	inner := kind == innerIndex || kind == innerTable
	if inner {
		page.children, pointers = []uint32{binary.BigEndian.Uint32(header[8:])}, header[12:]
	}
	if !inner && kind != leafIndex && kind != leafTable || 2*count > len(pointers) {
		return Page{damaged: true}
	}
	for i := range count {
		at := int(binary.BigEndian.Uint16(pointers[2*i:]))
		if at < 8+2*count || at+4 > len(data) {
			page.damaged = true
			continue
		}
		cell := data[at:]
		if inner {
			page.children, cell = append(page.children, binary.BigEndian.Uint32(cell)), cell[4:]
		}
		if kind == innerTable {
			continue
		}
		if row, ok := f.row(cell, page.HasRowids); ok {
			page.Rows = append(page.Rows, row)
		} else {
			page.damaged = true
		}
	}
	return page
}

func (f *File) row(cell []byte, hasRowid bool) (row Row, ok bool) {
	size, cell := varint(cell)
	if hasRowid {
		row.Rowid, cell = varint(cell)
	}
	if size <= 0 || size > int64(f.pages)*int64(f.PageSize) {
		return row, false
	}
	payload, ok := f.payload(cell, int(size), hasRowid)
	if ok {
		row.Values, ok = decode(payload)
	}
	return row, ok
}

// payload joins the part in the cell with that on overflow pages.
func (f *File) payload(cell []byte, size int, hasRowid bool) ([]byte, bool) {
	most, least := (f.PageSize-12)*64/255-23, (f.PageSize-12)*32/255-23
	if hasRowid {
		most = f.PageSize - 35
	}
	if size <= most {
		return cell[:min(size, len(cell))], size <= len(cell)
	}
	local := least + (size-least)%(f.PageSize-4)
	if local > most {
		local = least
	}
	if local+4 > len(cell) {
		return nil, false
	}
	payload, next := cell[:local:local], binary.BigEndian.Uint32(cell[local:])
	for len(payload) < size {
		if !f.has(next) {
			return nil, false
		}
		page := f.page(next)
		next = binary.BigEndian.Uint32(page)
		payload = append(payload, page[4:min(len(page), 4+size-len(payload))]...)
	}
	return payload, next == 0
}

func varint(data []byte) (value int64, rest []byte) {
	for i, c := range data {
		if i == 8 {
			return value<<8 | int64(c), data[9:]
		}
		value = value<<7 | int64(c&0x7f)
		if c < 0x80 {
			return value, data[i+1:]
		}
	}
	return -1, nil
}

// decode reads a record: the length of its header, a type for each value, and the values.
func decode(record []byte) (values []any, ok bool) {
	end, types := varint(record)
	start := len(record) - len(types)
	if end <= int64(start) || end > int64(len(record)) {
		return nil, false
	}
	types, body := record[start:end], record[end:]
	for len(types) > 0 {
		var kind int64
		kind, types = varint(types)
		size := sizeOf(kind)
		if size < 0 || size > int64(len(body)) {
			return nil, false
		}
		values, body = append(values, valueOf(kind, body[:size])), body[size:]
	}
	return values, len(body) == 0
}

// sizeOf is negative for a type that does not exist.
func sizeOf(kind int64) int64 {
	switch {
	case kind < 0:
		return -1
	case kind >= 12:
		return (kind - 12) / 2
	}
	return [...]int64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, -1, -1}[kind]
}

func valueOf(kind int64, data []byte) any {
	switch {
	case kind == 0:
		return nil
	case kind == 7:
		return math.Float64frombits(binary.BigEndian.Uint64(data))
	case kind == 8 || kind == 9:
		return kind - 8
	case kind >= 12 && kind%2 == 0:
		return data
	case kind >= 13:
		return string(data)
	}
	number := int64(int8(data[0])) //nolint:gosec // The first byte has the sign.
	for _, c := range data[1:] {
		number = number<<8 | int64(c)
	}
	return number
}
