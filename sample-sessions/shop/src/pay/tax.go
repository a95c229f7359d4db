package pay

// Line is a net amount and its tax rate in basis points.
type Line struct{ Net, Rate int64 }

// Tax returns the tax on an order.
func Tax(lines []Line) (tax int64) {
	byRate := map[int64]int64{}
	for _, line := range lines {
		byRate[line.Rate] += line.Net
	}
	for rate, net := range byRate {
		tax += Divide(net*rate, 10000)
	}
	return tax
}
