package cart

import "shop/src/pay"

// Discounted takes basis points off a line, before tax.
func Discounted(line pay.Line, off int64) pay.Line {
	line.Net -= pay.Divide(line.Net*off, 10000)
	return line
}
