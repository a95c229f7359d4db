// Package cart turns a basket into totals.
package cart

import "shop/src/pay"

// Total returns what the customer pays.
func Total(lines []pay.Line, step int64) int64 {
	total := pay.Tax(lines)
	for _, line := range lines {
		total += line.Net
	}
	return pay.ToStep(total, step)
}
